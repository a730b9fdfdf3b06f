// The plain twins of the kernels in assembly/matrices.ts. Each takes arrays where its kernel takes addresses.
import { logistic } from './logistic.js';
import { matmul } from './matmul.js';

type Values = Float32Array;

const each =
  (apply: (x: number) => number) =>
  (out: Values, x: Values, size: number): void => {
    for (let i = 0; i < size; i++) out[i] = apply(x[i]);
  };

/** Formula 26.2.17 of Abramowitz and Stegun, which is right to 1e-7. */
function normalCdf(x: number): number {
  const t = 1 / (1 + 0.2316419 * Math.abs(x));
  const series = t * (0.127414796 + t * (-0.142248368 + t * (0.7107068705 + t * (-0.7265760135 + t * 0.5307027145))));
  const tail = series * Math.exp(-0.5 * x * x);
  return x < 0 ? tail : 1 - tail;
}

function softmax(out: Values, x: Values, rows: number, width: number): void {
  for (let start = 0; start < rows * width; start += width) {
    const row = x.subarray(start, start + width);
    const top = row.reduce((a, b) => Math.max(a, b));
    const odds = row.map((value) => Math.exp(value - top));
    const total = odds.reduce((a, b) => a + b);
    for (let i = 0; i < width; i++) out[start + i] = odds[i] / total;
  }
}

export const TWINS = {
  /** `batches` products, one after another in each array. */
  product(
    out: Values,
    a: Values,
    b: Values,
    bias: Values | undefined,
    _packed: unknown,
    _work: unknown,
    ...sizes: number[]
  ): void {
    const [batches, rows, inner, columns, transposeA, transposeB, aWidth] = sizes;
    const shape = { rows, inner, columns, transposeA: transposeA > 0, transposeB: transposeB > 0 };
    const part = (all: Values, size: number, i: number): Values => all.subarray(i * size, (i + 1) * size);
    const some = transposeA && aWidth > rows;
    const left = some
      ? new Float32Array(inner * rows).map((_, at) => a[Math.floor(at / rows) * aWidth + (at % rows)])
      : a;
    for (let i = 0; i < batches; i++)
      out.set(matmul(part(left, rows * inner, i), part(b, inner * columns, i), shape), i * rows * columns);
    for (let i = 0; bias && i < rows * columns; i++) out[i] += bias[i % columns];
  },
  /** The sum or, with `times`, the product of a and b, which is one row or, with `column`, one column. */
  combine(out: Values, a: Values, b: Values, rows: number, width: number, column: number, times: number): void {
    for (let row = 0, at = 0; row < rows; row++) {
      for (let i = 0; i < width; i++, at++) out[at] = times ? a[at] * b[column ? row : i] : a[at] + b[column ? row : i];
    }
  },
  sum(out: Values, x: Values, rows: number, width: number, axis: number): void {
    out.fill(0);
    for (let row = 0, at = 0; row < rows; row++) for (let i = 0; i < width; i++) out[axis ? row : i] += x[at++];
  },
  exp: each(Math.exp),
  logistic: each(logistic),
  normalCdf: each(normalCdf),
  rsqrt: each((x) => 1 / Math.sqrt(x)),
  step: each((x) => (x > 0 ? 1 : 0)),
  gelu: each((x) => x * normalCdf(x)),
  softmax,
  normalize(out: Values, x: Values, gain: Values, bias: Values | undefined, ...[rows, width, epsilon]: number[]): void {
    for (let start = 0; start < rows * width; start += width) {
      const row = x.subarray(start, start + width);
      const mean = row.reduce((a, b) => a + b) / width;
      const deviation = Math.sqrt(row.reduce((sum, value) => sum + (value - mean) ** 2, 0) / width + epsilon);
      for (let i = 0; i < width; i++) out[start + i] = ((row[i] - mean) / deviation) * gain[i] + (bias?.[i] ?? 0);
    }
  },
  /** Scaled dot-product attention within one window, for the first `heads` runs of `size` columns. */
  attention(out: Values, queries: Values, keys: Values, values: Values, _work: unknown, ...sizes: number[]): void {
    const [length, width, size, heads] = sizes;
    const placeOf = (head: number, at: number): number => Math.floor(at / size) * width + head * size + (at % size);
    for (let head = 0; head < heads; head++) {
      const [q, k, v] = [queries, keys, values].map((all) =>
        new Float32Array(length * size).map((_, at) => all[placeOf(head, at)]),
      );
      const weights = matmul(q, k, { rows: length, inner: size, columns: length, transposeB: true });
      softmax(
        weights,
        weights.map((score) => score / Math.sqrt(size)),
        length,
        length,
      );
      matmul(weights, v, { rows: length, inner: length, columns: size }).forEach((sum, at) => {
        out[placeOf(head, at)] = sum;
      });
    }
  },
  /** Row i becomes row picks[i] of x, or zeros for -1. The picks are 32-bit integers. */
  gather(out: Values, x: Values, picks: Values, count: number, width: number): void {
    new Int32Array(picks.buffer, picks.byteOffset, count).forEach((pick, i) => {
      if (pick < 0) out.fill(0, i * width, (i + 1) * width);
      else out.set(x.subarray(pick * width, (pick + 1) * width), i * width);
    });
  },
  /** Adds row i of x to row picks[i] of zeros, unless that is -1. */
  scatter(out: Values, x: Values, picks: Values, count: number, width: number): void {
    out.fill(0);
    new Int32Array(picks.buffer, picks.byteOffset, count).forEach((pick, i) => {
      for (let k = 0; pick >= 0 && k < width; k++) out[pick * width + k] += x[i * width + k];
    });
  },
  /** Copies a block of [rows, width] between two places in matrices of other widths. */
  copy(out: Values, x: Values, ...[rows, width, to, outWidth, from, xWidth]: number[]): void {
    for (let row = 0; row < rows; row++)
      out.set(x.subarray(from + row * xWidth, from + row * xWidth + width), to + row * outWidth);
  },
};
