// Names a model by its content, so that machines can tell whether they would give the same results.
import { version } from '../../../package.json';
import { sha256 } from '../../common/sha256.js';
import { idOf } from '../../storage/find.js';
import { membersOf, type SystemChoice } from '../../storage/open.js';
import { loneDetector, readDetector } from './files.js';
import { modelOf } from './open.js';

/** Reads like `3f9c2a71b0de4c55 on toxspan 0.1.0`. A folder's name and place do not count. */
export async function modelId(choice: SystemChoice): Promise<string> {
  const lone = loneDetector(choice);
  // A detector's id needs no network, which would be one more copy of the weights.
  const ids = lone ? [modelOf(await readDetector(lone)).id] : await Promise.all((await membersOf(choice)).map(idOf));
  return `${sha256(String(ids)).slice(0, 16)} on toxspan ${version}`;
}
