// What a new run of toxspan train changes in its preset to suit the data.
import { locate } from '../common/errors.js';
import type { JsonObject } from '../common/schema.js';
import type { PresetName } from '../pipeline/presets.js';
import type { Example } from '../spans/types.js';

/** Overrides of the preset. A run that is resumed keeps what its checkpoint saved, whichever release chose that. */
export async function dataDefaults(
  { preset, resume, out }: { preset: PresetName; resume?: boolean; out?: string },
  examples: readonly Example[],
): Promise<JsonObject> {
  if (preset !== 'tagger' || !examples.some(({ spans }) => spans.some(({ label }) => label))) return {};
  const { checkpointFolder } = await import('../storage/checkpoint-folder.js');
  const { readManifest } = await import('../pipeline/format.js');
  const files = resume && out ? await checkpointFolder(out).read() : undefined;
  const saved = files && locate('cannot resume the checkpoint', () => readManifest(files).head.config.scheme);
  // IO would merge two entities of one kind that stand side by side.
  return { head: { scheme: saved ?? 'BIO' } };
}
