// Finds the cells of a score matrix that may become spans.
import type { Kept } from '../kernels/padding.js';
import { badScore } from '../kernels/scores.js';
import { type Candidates, type SpanMatrix, vectorScan } from '../kernels/span-scan.js';

export function cellOf({ rowStep, classes }: SpanMatrix, first: number, last: number): number {
  return first * rowStep + (last - first) * classes;
}

/** Ends the matrix at the last real token. Where a mask has holes, a copy rules out the spans that begin or end there. */
export function withoutPadding(matrix: SpanMatrix, { length, positions = [] }: Kept): SpanMatrix {
  const end = (positions.at(-1) ?? length - 1) + 1;
  if (end === length) return { ...matrix, length };
  const { classes, width } = matrix;
  const data = matrix.data.slice();
  const real = new Set(positions);
  for (let first = 0; first < end; first++) {
    for (let last = first; last < Math.min(end, first + width); last++) {
      if (real.has(first) && real.has(last)) continue;
      const cell = cellOf(matrix, first, last);
      data.fill(-Infinity, cell + 1, cell + classes)[cell] = 0;
    }
  }
  return { ...matrix, data, length: end };
}

/** The best class from 1 up; ties go to the lower. */
export function bestLabel({ data, classes }: SpanMatrix, cell: number): number {
  let best = 1;
  for (let label = 2; label < classes; label++) if (data[cell + label] > data[cell + best]) best = label;
  return best;
}

/** The softmax probability of a class whose raw score is the finite `score`. */
export function probabilityOf({ data, classes }: SpanMatrix, cell: number, score: number): number {
  let total = 0;
  for (let at = cell; at < cell + classes; at++) total += Math.exp(data[at] - score);
  return 1 / total;
}

function refuse({ data, classes, banded }: SpanMatrix, first: number, last: number, cell: number): never {
  const bad = data.subarray(cell, cell + classes).findIndex((score) => !(score < Infinity));
  throw badScore('BiaffineSpanDecoder.decode: scores', [first, banded ? last - first : last, bad], data[cell + bad]);
}

/** The plain twin of `vectorScan`. */
function scan(matrix: SpanMatrix, lead: number, recordsOnly: boolean): Candidates {
  const { data, length, classes, rowStep, width } = matrix;
  const [firsts, lasts, scores]: number[][] = [[], [], []];
  for (let first = 0; first < length; first++) {
    const end = Math.min(length, first + width);
    let record = -Infinity;
    for (let last = first, cell = first * rowStep; last < end; last++, cell += classes) {
      const none = data[cell];
      let best = data[cell + 1];
      for (let label = 2; label < classes; label++) best = Math.max(best, data[cell + label]);
      if (!(none < Infinity && best < Infinity)) refuse(matrix, first, last, cell);
      if (best <= record || best - none <= lead) continue;
      if (recordsOnly) record = best;
      firsts.push(first);
      lasts.push(last);
      scores.push(best);
    }
  }
  return { count: scores.length, firsts, lasts, scores };
}

/**
 * Flat greedy decoding takes no span that fails to outscore a shorter candidate with its first token, since that one
 * ranks first and fits wherever the longer one does. With `flatGreedy`, such spans may be left out.
 */
export function findCandidates(matrix: SpanMatrix, threshold: number | undefined, flatGreedy: boolean): Candidates {
  if (threshold === undefined) return vectorScan(matrix, 0, flatGreedy) ?? scan(matrix, 0, flatGreedy);
  // A label cannot reach the threshold unless it leads class 0 by this much, which spares most cells a softmax.
  const lead = Math.min(10, Math.log(threshold / (1 - threshold))) - 1e-3;
  const { count, firsts, lasts, scores } = vectorScan(matrix, lead, false) ?? scan(matrix, lead, false);
  let kept = 0;
  for (let index = 0; index < count; index++) {
    if (probabilityOf(matrix, cellOf(matrix, firsts[index], lasts[index]), scores[index]) < threshold) continue;
    firsts[kept] = firsts[index];
    lasts[kept] = lasts[index];
    scores[kept++] = scores[index];
  }
  return { count: kept, firsts, lasts, scores };
}
