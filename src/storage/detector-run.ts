// The folder that a detector is trained in: what may be there before, what a stopped run leaves, and the result.
import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFolderAtomic } from '../common/atomic.js';
import { OptionError } from '../common/errors.js';
import { isFolder } from '../common/file-access.js';
import type { JsonObject } from '../common/schema.js';
import { saveDetector } from '../detector/format.js';
import type { DetectorModel } from '../detector/model.js';
import { holdsDetector } from './detector-folder.js';

/** It stays until the detector is saved. The same command takes the training up from there. */
export const checkpointsIn = (folder: string): string => join(folder, '.checkpoints');
/** The teachers' outputs stay for good, since they take long and serve every later run. */
export const outputsIn = (folder: string): string => join(folder, '.outputs');

const DETECTOR_FILE =
  /^(?:detector\.json|words\.txt|weights\.safetensors|model\.(?:toxspan\.json|weights\.safetensors|encoders\..*))$/i;

/** Refuses to replace any file, unless that is asked for. `both` is a run that makes a fast detector beside an accurate one. */
export function checkDetectorFolder(folder: string, { overwrite = false, both = false }): void {
  if (existsSync(join(folder, 'toxspan.json')))
    throw new OptionError(`${folder} holds a pipeline's model; choose another folder`);
  const fast = join(folder, 'fast');
  if (both && existsSync(fast) && !isFolder(fast))
    throw new OptionError(`${fast} is in the way; choose another folder`);
  // The fast one is saved first, so a run that was stopped may have left it.
  const isLeft = holdsDetector(fast) && existsSync(checkpointsIn(folder));
  for (const each of overwrite ? [] : [folder, ...(both && !isLeft ? [fast] : [])].filter(isFolder)) {
    const taken = readdirSync(each).find((name) => DETECTOR_FILE.test(name));
    if (!taken) continue;
    const what = holdsDetector(each) ? 'a detector' : `a ${taken}`;
    throw new OptionError(`${each} holds ${what}; choose another folder, or replace it by --overwrite`);
  }
}

/** With both, the accurate one is the folder's own, and the fast one is in its subfolder. */
export async function saveDetectors(
  folder: string,
  { fast, accurate }: { fast: DetectorModel; accurate?: DetectorModel },
  notes: JsonObject,
): Promise<void> {
  if (accurate) await writeFolderAtomic(join(folder, 'fast'), saveDetector(fast, notes));
  await writeFolderAtomic(folder, saveDetector(accurate ?? fast, notes));
  // A detector that goes on from another keeps no checkpoints, so any that are here are another run's.
  if (notes.init === undefined) await rm(checkpointsIn(folder), { recursive: true, force: true });
}
