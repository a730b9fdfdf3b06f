// Runs the search for candidate spans in WebAssembly. Its plain twin is in src/biaffine.

import { heapFor } from './heap.js';
import type { FloatArray } from './scores.js';
import { binary } from './span-scan.generated.js';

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

/** Spans in text order, with the raw score of each one's best label. The lists may be longer than `count`. */
export interface Candidates {
  count: number;
  firsts: Int32Array | number[];
  lasts: Int32Array | number[];
  scores: Float32Array | number[];
}

const openHeap = /* @__PURE__ */ heapFor<'scan'>(binary);

/**
 * The spans whose best label leads class 0 by more than `lead` and, with `recordsOnly`, outscores each shorter one
 * from the same token. The lists last until the next call. Undefined for float64, NaN and +Infinity.
 */
export function vectorScan(matrix: SpanMatrix, lead: number, recordsOnly: boolean): Candidates | undefined {
  const { data, length, classes, rowStep, width } = matrix;
  if (data.BYTES_PER_ELEMENT !== 4) return undefined;
  // A piece stays in the cache. Long rows are copied singly, to skip the unused cells between them.
  const rows = rowStep > 512 ? 1 : Math.min(length, Math.floor(8192 / rowStep));
  const widest = Math.min(width, length);
  const list = 4 * widest * (length - (widest - 1) / 2);
  const heap = openHeap();
  const at = heap.borrow(4 * (rows * rowStep + 4 * classes), list, list, list);
  const { exports, f32 } = heap;
  if (!at || !exports) return undefined;
  const [piece, firsts, lasts, scores] = at;
  let count = 0;
  for (let first = 0; first < length; first += rows) {
    const end = Math.min(length, first + rows);
    f32.set(
      data.subarray(first * rowStep, (end - 1) * rowStep + Math.min(width, length - end + 1) * classes),
      piece / 4,
    );
    count = exports.scan(
      piece,
      first,
      end,
      length,
      width,
      classes,
      rowStep,
      lead,
      +recordsOnly,
      firsts,
      lasts,
      scores,
      count,
    );
    if (count < 0) return undefined;
  }
  const { buffer } = f32;
  return {
    count,
    firsts: new Int32Array(buffer, firsts, count),
    lasts: new Int32Array(buffer, lasts, count),
    scores: new Float32Array(buffer, scores, count),
  };
}
