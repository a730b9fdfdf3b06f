// Opens, in a thread, the detector that its pool has read.
import { locate } from '../../common/errors.js';
import { hasTransformer, loadDetectorModel } from '../../detector/format.js';
import type { SavedDetector } from '../../detector/model.js';
import type { Network } from '../../detector/networks/outputs.js';
import type { SharedDetector } from './files.js';

export async function openShared({ files, folder }: SharedDetector, _seat: number): Promise<[SavedDetector, Network]> {
  const engine = hasTransformer(files) ? await import('../../detector/any.js') : undefined;
  return locate(folder ?? 'the detector', () => {
    const model = loadDetectorModel(files, folder === undefined);
    return [model, engine?.networkOf(model) ?? model.network()];
  });
}
