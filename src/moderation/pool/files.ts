// Reads a detector's files once, for all of a pool's threads.
import type { Files } from '../../common/bytes.js';
import { mapValues } from '../../common/records.js';
import { shippedFiles } from '../../common/shipped.js';
import { readDetectorFiles } from '../../storage/detector-folder.js';

export type DetectorSource = 'fast' | 'accurate' | { folder: string };

export interface SharedDetector {
  files: Files;
  /** Where they are from, unless it is the package. */
  folder?: string;
}

async function filesOf(source: DetectorSource): Promise<Files> {
  if (source === 'accurate') return shippedFiles();
  return source === 'fast'
    ? (await import('../../detector/embedded.js')).embeddedFiles()
    : readDetectorFiles(source.folder);
}

export async function shareDetector(source: DetectorSource, _seats: number): Promise<SharedDetector> {
  const files = mapValues(await filesOf(source), (bytes) => {
    const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
    shared.set(bytes);
    return shared;
  });
  return { files, folder: typeof source === 'string' ? undefined : source.folder };
}
