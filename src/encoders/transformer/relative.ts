// XLNet's attention scores, which add terms for the distance between two subwords and for whether they share a segment.
import type { Parameter } from '../../steps/parameter.js';
import { dotProducts, type Scorer } from './attention.js';
import { addBias, type Dense, dense } from './dense.js';
import { passBack, type Rows, type Run, record } from './tape.js';

export interface Relative {
  distances: Dense;
  /** [2, width]: the same segment, and another. */
  segments: Parameter;
  contentBias: Parameter;
  distanceBias: Parameter;
  segmentBias: Parameter;
}

/** Sinusoids for the distances from 1 - longest up to longest - 1, those past `clamp` counting as that. */
export function distanceRows(longest: number, width: number, clamp: number): Rows {
  const data = new Float32Array((2 * longest - 1) * width);
  for (let i = 0; i < width / 2; i++) {
    const frequency = 10_000 ** ((-2 * i) / width);
    for (let row = 0; row < 2 * longest - 1; row++) {
      const angle = frequency * Math.max(-clamp, Math.min(clamp, row + 1 - longest));
      data[row * width + i] = Math.sin(angle);
      data[row * width + width / 2 + i] = Math.cos(angle);
    }
  }
  return { data, width, tracked: false };
}

/** Adds to each [head, i, j] of `scores` the column `columns[i, j]` of `terms`. Overwrites `scores`. */
function addPicked(run: Run, scores: Rows, terms: Rows, columns: Int32Array): Rows {
  const { data, width: length } = scores;
  const { width } = terms;
  const each = (visit: (score: number, term: number) => void): void => {
    for (let row = 0; row < data.length / length; row++) {
      const at = (row % length) * length;
      for (let j = 0; j < length; j++) visit(row * length + j, row * width + columns[at + j]);
    }
  };
  each((score, term) => {
    data[score] += terms.data[term];
  });
  return record(run, data, length, (gradient) => {
    const byTerm = new Float32Array(terms.data.length);
    each((score, term) => {
      byTerm[term] += gradient[score];
    });
    passBack(terms, byTerm);
    passBack(scores, gradient);
  });
}

export function relativeScorer(
  run: Run,
  heads: number,
  weights: Relative,
  { queries, keys, sinusoids, typeIds }: { queries: Rows; keys: Rows; sinusoids: Rows; typeIds: Int32Array },
): Scorer {
  const [byContent, byDistance, bySegment] = [weights.contentBias, weights.distanceBias, weights.segmentBias].map(
    (bias) => addBias(run, queries, bias),
  );
  const distances = dense(run, sinusoids, weights.distances);
  const segments = record(run, weights.segments.data, keys.width, (gradient) => weights.segments.addGradient(gradient));
  const longest = (distances.data.length / distances.width + 1) / 2;
  return (first, length) => {
    const pairs = (column: (i: number, j: number) => number): Int32Array =>
      new Int32Array(length * length).map((_, at) => column(Math.floor(at / length), at % length));
    const content = dotProducts(run, heads, [byContent, first, length], [keys, first, length]);
    const distance = dotProducts(
      run,
      heads,
      [byDistance, first, length],
      [distances, longest - length, 2 * length - 1],
    );
    const segment = dotProducts(run, heads, [bySegment, first, length], [segments, 0, 2]);
    const apart = pairs((i, j) => i - j + length - 1);
    const differ = pairs((i, j) => Number(typeIds[first + i] !== typeIds[first + j]));
    return addPicked(run, addPicked(run, content, distance, apart), segment, differ);
  };
}
