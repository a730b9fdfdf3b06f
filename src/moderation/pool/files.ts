// Reads a detector's files once, for all of a pool's threads.
import type { Files } from '../../common/bytes.js';
import { shippedFiles } from '../../common/shipped.js';
import { type SharedFiles, shareFiles } from '../../kernels/shared-files.js';
import { holdsDetector, readDetectorFiles } from '../../storage/detector-folder.js';
import type { SystemChoice } from '../../storage/open.js';

export type DetectorSource = 'fast' | 'accurate' | { folder: string };

export interface DetectorFiles {
  files: Files;
  /** Where they are from, unless it is the package. */
  folder?: string;
}

export interface SharedDetector extends Pick<DetectorFiles, 'folder'> {
  shared: SharedFiles;
}

/** The detector that a command's options name, if it is alone. One on a back end is not, as that holds its own weights. */
export function loneDetector({ accurate, model = [], backend, threads }: SystemChoice): DetectorSource | undefined {
  if (backend || threads) return undefined;
  if (model.length === 0) return accurate ? 'accurate' : 'fast';
  return !accurate && model.length === 1 && holdsDetector(model[0]) ? { folder: model[0] } : undefined;
}

export async function readDetector(source: DetectorSource): Promise<DetectorFiles> {
  if (source === 'accurate') return { files: await shippedFiles() };
  if (source === 'fast') return { files: (await import('../../detector/embedded.js')).embeddedFiles() };
  return { files: await readDetectorFiles(source.folder), folder: source.folder };
}

export const shareDetector = ({ files, folder }: DetectorFiles, seats: number): SharedDetector => ({
  shared: shareFiles(files, seats),
  folder,
});
