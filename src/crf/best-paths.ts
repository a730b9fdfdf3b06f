// The best path and the n best, in plain TypeScript.
import type { Chain, ScoredPath } from '../kernels/chain.js';
import { checkReached, type Sequence, tokenScores } from './sequences.js';

/** [length, tags]: the score of the best path that ends in each tag of each token. */
function prefixScores(chain: Chain, sequence: Sequence): Float64Array {
  const { size, transitions } = chain;
  const scores = tokenScores(chain, sequence);
  for (let t = 0, row = 0; t < sequence.length; t++, row += size) {
    let top = -Infinity;
    for (let to = 0; to < size; to++) {
      if (t > 0) {
        let best = -Infinity;
        for (let from = 0; from < size; from++) {
          const score = scores[row - size + from] + transitions[from * size + to];
          if (score > best) best = score;
        }
        scores[row + to] += best;
      }
      if (scores[row + to] > top) top = scores[row + to];
    }
    checkReached(sequence, t, top);
  }
  return scores;
}

/** A path that follows `parent` after `token`, has `tag` there, and is the best such path. */
interface Detour {
  score: number;
  parent: number[];
  token: number;
  tag: number;
}

/**
 * The `count` best paths, best first; ties go to the lower tag. Every path but the best is one detour from a better
 * one, so each path found offers its detours to a queue, which keeps only as many as are still wanted.
 */
export function bestPaths(chain: Chain, sequence: Sequence, count: number): ScoredPath[] {
  const { size, transitions } = chain;
  const { length } = sequence;
  if (length === 0) return [{ path: [], score: 0 }];
  const scores = prefixScores(chain, sequence);
  const through = (path: number[], token: number, tag: number): number =>
    scores[token * size + tag] + (token + 1 < length ? transitions[tag * size + path[token + 1]] : 0);
  const completed = (path: number[], known: number): number[] => {
    for (let token = known - 1; token >= 0; token--) {
      let best = -Infinity;
      for (let tag = 0; tag < size; tag++) {
        const score = through(path, token, tag);
        if (score <= best) continue;
        best = score;
        path[token] = tag;
      }
    }
    return path;
  };

  const first = completed(new Array(length).fill(0), length);
  const found = [{ path: first, score: through(first, length - 1, first[length - 1]) }];
  const queue: Detour[] = [];
  for (let free = length; found.length < count; ) {
    const { path: parent, score: parentScore } = found[found.length - 1];
    const wanted = count - found.length;
    for (let token = 0; token < free; token++) {
      const taken = through(parent, token, parent[token]);
      for (let tag = 0; tag < size; tag++) {
        const score = parentScore - (taken - through(parent, token, tag));
        if (tag === parent[token] || score <= (queue[wanted - 1]?.score ?? -Infinity)) continue;
        let place = Math.min(queue.length, wanted - 1);
        for (; place > 0 && queue[place - 1].score < score; place--) queue[place] = queue[place - 1];
        queue[place] = { score, parent, token, tag };
      }
    }
    const next = queue.shift();
    if (!next) break;
    const path = [...next.parent];
    path[next.token] = next.tag;
    free = next.token;
    found.push({ path: completed(path, free), score: next.score });
  }
  return found;
}
