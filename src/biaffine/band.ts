// Span scores of packed texts, and their loss. Each text has a band [length, width, classes], where cell [first, k]
// is the span of tokens first to first + k, and width is the lesser of the length and the width limit.

import { ToxspanError } from '../common/errors.js';
import { MAX_SPAN_SCORES } from '../common/limits.js';
import { matmul } from '../kernels/matmul.js';
import type { Fused } from '../kernels/scores.js';

export interface Band {
  firstToken: number;
  firstCell: number;
  length: number;
  width: number;
}

/** Where each text's band lies, and the cells in all. */
export function layOutBands(lengths: number[], classes: number, maxWidth = Infinity): { bands: Band[]; cells: number } {
  let tokens = 0;
  let cells = 0;
  const bands = lengths.map((length) => {
    const band = { firstToken: tokens, firstCell: cells, length, width: Math.min(length, maxWidth) };
    if (length * band.width * classes > MAX_SPAN_SCORES) {
      throw new ToxspanError(
        `A text of ${length} tokens needs ${length * band.width * classes} span scores, past the limit of ` +
          `${MAX_SPAN_SCORES}; set a lower maxWidth, or split the text`,
      );
    }
    tokens += length;
    cells += length * band.width;
    return band;
  });
  return { bands, cells };
}

/** Start tokens scored in one matrix product. More would waste work outside the band. */
const BLOCK = 16;

/**
 * The dot product of starts[first, class] and ends[last] for every cell, as [cells, classes].
 * starts: [tokens, classes, depth]; ends: [tokens, depth]. Cells past a text's end are 0.
 */
export function scoreBands(
  starts: Float32Array,
  ends: Float32Array,
  { bands, cells }: ReturnType<typeof layOutBands>,
  classes: number,
  depth: number,
): Fused {
  const blocks = bands.flatMap(({ firstToken, firstCell, length, width }) =>
    Array.from({ length: Math.ceil(length / BLOCK) }, (_, block) => {
      const first = block * BLOCK;
      const tokens = Math.min(BLOCK, length - first);
      const columns = Math.min(length - first, tokens + width - 1);
      const [startsAt, endsAt] = [(firstToken + first) * classes * depth, (firstToken + first) * depth];
      /** Copies between the block's product [tokens, classes, columns] and its cells in the band. */
      const copy = (product: Float32Array, band: Float32Array, toBand: boolean): void => {
        for (let token = 0; token < tokens; token++) {
          const reach = Math.min(width, columns - token);
          for (let label = 0; label < classes; label++) {
            const row = (token * classes + label) * columns + token;
            const cell = (firstCell + (first + token) * width) * classes + label;
            if (toBand) for (let k = 0; k < reach; k++) band[cell + k * classes] = product[row + k];
            else for (let k = 0; k < reach; k++) product[row + k] = band[cell + k * classes];
          }
        }
      };
      const left = starts.subarray(startsAt, startsAt + tokens * classes * depth);
      const right = ends.subarray(endsAt, endsAt + columns * depth);
      return { rows: tokens * classes, columns, startsAt, endsAt, left, right, copy };
    }),
  );
  const data = new Float32Array(cells * classes);
  for (const { rows, columns, left, right, copy } of blocks) {
    copy(matmul(left, right, { rows, inner: depth, columns, transposeB: true }), data, true);
  }
  return {
    data,
    shape: [cells, classes],
    backward(gradient) {
      const byStarts = new Float32Array(starts.length);
      const byEnds = new Float32Array(ends.length);
      for (const { rows, columns, startsAt, endsAt, left, right, copy } of blocks) {
        const dy = new Float32Array(rows * columns);
        copy(dy, gradient, false);
        byStarts.set(matmul(dy, right, { rows, inner: columns, columns: depth }), startsAt);
        const part = matmul(dy, left, { rows: columns, inner: rows, columns: depth, transposeA: true });
        for (let i = 0; i < part.length; i++) byEnds[endsAt + i] += part[i];
      }
      return [byStarts, byEnds];
    },
  };
}

/** The share of one cell's target that goes to a class other than 0. */
export interface GoldCell {
  cell: number;
  label: number;
  weight: number;
}

/**
 * Softmax cross-entropy, summed over the cells of scores: [cells, classes] that `counts` accepts. Whatever share of
 * a cell's target `gold` does not claim goes to class 0. Writes the loss's gradient into `gradient`.
 */
export function spanLoss(
  scores: Float32Array,
  classes: number,
  counts: (cell: number) => boolean,
  gold: readonly GoldCell[],
  gradient: Float32Array,
): number {
  let loss = 0;
  for (let cell = 0, at = 0; at < scores.length; cell++, at += classes) {
    if (!counts(cell)) continue;
    let best = scores[at];
    for (let i = 1; i < classes; i++) best = Math.max(best, scores[at + i]);
    let total = 0;
    for (let i = 0; i < classes; i++) {
      const share = Math.exp(scores[at + i] - best);
      gradient[at + i] = share;
      total += share;
    }
    for (let i = 0; i < classes; i++) gradient[at + i] /= total;
    gradient[at] -= 1;
    loss += Math.log(total) + best - scores[at];
  }
  for (const { cell, label, weight } of gold) {
    const at = cell * classes;
    loss -= weight * (scores[at + label] - scores[at]);
    gradient[at + label] -= weight;
    gradient[at] += weight;
  }
  return loss;
}
