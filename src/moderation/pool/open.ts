// Opens, in a thread, the detector that its pool has read.
import { locate } from '../../common/errors.js';
import { loadDetectorModel } from '../../detector/format.js';
import type { SavedDetector } from '../../detector/model.js';
import type { Network } from '../../detector/networks/outputs.js';
import { joinFiles } from '../../kernels/shared-files.js';
import type { DetectorFiles, SharedDetector } from './files.js';

/** Only the package's own files skip their checksums. */
export const modelOf = ({ files, folder }: DetectorFiles): SavedDetector =>
  folder === undefined ? loadDetectorModel(files, true) : locate(folder, () => loadDetectorModel(files));

export async function openShared({ shared, folder }: SharedDetector, seat: number): Promise<[SavedDetector, Network]> {
  const model = modelOf({ files: joinFiles(shared, seat), folder });
  if (!model.transformer) return [model, model.network()];
  const { networkOf } = await import('../../detector/any.js');
  return [model, locate(folder ?? 'accurate', () => networkOf(model))];
}
