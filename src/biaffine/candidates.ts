// Finds the cells of a score matrix that may become spans.
import { badScore, type FloatArray } from '../kernels/scores.js';

/** The span of the tokens `first` to `last` has its classes at `first * rowStep + (last - first) * classes`. */
export interface SpanMatrix {
  data: FloatArray;
  length: number;
  classes: number;
  rowStep: number;
  /** The most tokens in a span. */
  width: number;
  banded: boolean;
}

/** Spans, at first in text order, with the raw score of each one's best label. */
export class Candidates {
  count = 0;
  firsts: number[] = [];
  lasts: number[] = [];
  scores: number[] = [];
}

export function cellOf({ rowStep, classes }: SpanMatrix, first: number, last: number): number {
  return first * rowStep + (last - first) * classes;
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

/**
 * With `recordsOnly`, a span must outscore every shorter candidate with its first token. Flat greedy decoding never
 * takes any other, since the shorter one would rank first and fit wherever the longer one does.
 */
export function findCandidates(matrix: SpanMatrix, threshold: number | undefined, recordsOnly: boolean): Candidates {
  const { data, length, classes, rowStep, width } = matrix;
  const found = new Candidates();
  // A label cannot reach the threshold unless it leads class 0 by this much, which spares most cells a softmax.
  const lead = threshold === undefined ? 0 : Math.min(10, Math.log(threshold / (1 - threshold))) - 1e-6;
  for (let first = 0; first < length; first++) {
    const end = Math.min(length, first + width);
    let record = -Infinity;
    for (let last = first, cell = first * rowStep; last < end; last++, cell += classes) {
      const none = data[cell];
      let best = data[cell + 1];
      for (let label = 2; label < classes; label++) best = Math.max(best, data[cell + label]);
      if (!(none < Infinity && best < Infinity)) refuse(matrix, first, last, cell);
      if (best <= record || best <= none + lead) continue;
      if (threshold !== undefined && probabilityOf(matrix, cell, best) < threshold) continue;
      if (recordsOnly) record = best;
      found.firsts.push(first);
      found.lasts.push(last);
      found.scores.push(best);
      found.count++;
    }
  }
  return found;
}
