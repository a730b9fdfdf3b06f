// Detectors as folders.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Backend } from '../backends/backend.js';
import type { BackendName } from '../backends/load.js';
import type { Files } from '../common/bytes.js';
import { checkPath, noOptions } from '../common/choices.js';
import { locate, ToxspanError } from '../common/errors.js';
import { createDetector } from '../detector/create.js';
import type { AsyncDetector, Detector } from '../detector/detector.js';
import { DETECTOR, detectorFileNames, hasTransformer } from '../detector/format.js';

export const holdsDetector = (folder: string): boolean => existsSync(join(folder, DETECTOR));

export async function readDetectorFiles(folder: string): Promise<Files> {
  if (!holdsDetector(folder)) throw new ToxspanError(`${folder} is not a detector's folder: it has no ${DETECTOR}`);
  const files: Files = {};
  for (const name of await readFile(join(folder, DETECTOR)).then((bytes) =>
    locate(folder, () => detectorFileNames(bytes)),
  ))
    if (existsSync(join(folder, name))) files[name] = await readFile(join(folder, name));
  return files;
}

/** Opens a folder that `toxspan train-detector` wrote. */
export async function loadDetector(folder: string): Promise<Detector> {
  noOptions('loadDetector', arguments[1]);
  checkPath('loadDetector: the folder', folder);
  const files = await readDetectorFiles(folder);
  const open = hasTransformer(files) ? (await import('../detector/any.js')).detectorFromFiles : createDetector;
  return locate(folder, () => open(files));
}

/** The same, with its transformer on a back end. A fast detector has none, and needs no back end. */
export async function loadDetectorOn(folder: string, choice: Backend | BackendName): Promise<Detector | AsyncDetector> {
  const files = await readDetectorFiles(folder);
  if (!hasTransformer(files)) return loadDetector(folder);
  const backend = await (await import('./steps.js')).startBackend(choice);
  const { detectorOn } = await import('../detector/any.js');
  return locate(folder, () => detectorOn(backend, files));
}
