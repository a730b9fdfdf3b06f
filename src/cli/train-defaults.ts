// What toxspan train changes in its preset to suit the data.
import { locate } from '../common/errors.js';
import type { JsonObject } from '../common/schema.js';
import { dataDefaults as newDefaults } from '../pipeline/data-defaults.js';
import type { PresetName } from '../pipeline/presets.js';
import type { Example } from '../spans/types.js';

/** The saved value of each key, or the `null` that removes it. */
const asSaved = (defaults: unknown, saved: JsonObject): JsonObject =>
  Object.fromEntries(Object.keys(defaults as JsonObject).map((key) => [key, saved[key] ?? null]));

/** Overrides of the preset. A run that is resumed keeps what its checkpoint saved, whichever release chose that. */
export async function dataDefaults(
  { preset, resume, out }: { preset: PresetName; resume?: boolean; out?: string },
  examples: readonly Example[],
): Promise<JsonObject> {
  const defaults = newDefaults(preset, examples);
  if (!defaults.training || !resume || !out) return defaults;
  const { checkpointFolder } = await import('../storage/checkpoint-folder.js');
  const { readManifest } = await import('../pipeline/format.js');
  const files = await checkpointFolder(out).read();
  if (!files) return defaults;
  const { head, training } = locate('cannot resume the checkpoint', () => readManifest(files));
  return { head: asSaved(defaults.head, head.config), training: asSaved(defaults.training, training) };
}
