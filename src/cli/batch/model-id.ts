// Names a model by its content, so that machines can tell whether they would give the same results.
import { version } from '../../../package.json';
import type { Files } from '../../common/bytes.js';
import { fileAccess } from '../../common/file-access.js';
import { sha256 } from '../../common/sha256.js';
import { readGraph } from '../../steps/encoders/transformer/onnx-graph.js';
import { readPretrained } from '../../steps/encoders/transformer/pretrained.js';
import { holdsDetector, readDetectorFiles } from '../../storage/detector-folder.js';
import { holdsTokenClassifier, readModelFiles } from '../../storage/model-folder.js';
import type { SystemChoice } from '../../storage/open.js';

/** The files that `openSystem` reads. Logs and notes beside them do not count. */
async function filesOf(folder: string): Promise<Files> {
  if (holdsDetector(folder)) return readDetectorFiles(folder);
  if (!holdsTokenClassifier(folder)) return readModelFiles(folder);
  return {
    ...(await readPretrained(fileAccess, folder)),
    ...(await readGraph(fileAccess, folder, undefined, 'token-classification')),
  };
}

/** Reads like `3f9c2a71b0de4c55 on toxspan 0.1.0`. A folder's name and place do not count. */
export async function modelId({ model: folders = [] }: SystemChoice): Promise<string> {
  const parts: unknown[] = folders.length > 0 ? [] : [(await import('../../detector/embedded.js')).analyze('').model];
  for (const folder of folders) {
    parts.push(Object.entries(await filesOf(folder)).map(([name, bytes]) => [name, sha256(bytes)]));
  }
  return `${sha256(JSON.stringify(parts)).slice(0, 16)} on toxspan ${version}`;
}
