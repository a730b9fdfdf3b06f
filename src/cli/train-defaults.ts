// What toxspan train changes in its preset to suit the data.
import { locate } from '../common/errors.js';
import type { JsonObject } from '../common/schema.js';
import { dataDefaults as newDefaults } from '../pipeline/data-defaults.js';
import type { PresetName } from '../pipeline/presets.js';
import type { Example } from '../spans/types.js';

/** Overrides of the preset. A run that is resumed has them from its checkpoint. */
export async function dataDefaults(
  { preset, resume, out }: { preset: PresetName; resume?: boolean; out?: string },
  examples: readonly Example[],
): Promise<JsonObject> {
  const defaults = newDefaults(preset, examples);
  if (!defaults.training || !resume || !out) return defaults;
  const { checkpointFolder } = await import('../storage/checkpoint-folder.js');
  const { readManifest } = await import('../pipeline/saving/format.js');
  const files = await checkpointFolder(out).read();
  return newDefaults(preset, examples, files && locate('cannot resume the checkpoint', () => readManifest(files)));
}
