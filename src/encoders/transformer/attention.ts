// Multi-head attention. Each window is taken alone, so there is neither padding nor a mask.
import { drawMask } from './dropout.js';
import { passBack, type Rows, type Run, record } from './tape.js';

/** `count` rows from `first` on, as [heads, count, width / heads]. */
function splitHeads(data: Float32Array, width: number, heads: number, first: number, count: number): Float32Array {
  const size = width / heads;
  const split = new Float32Array(count * width);
  for (let head = 0, to = 0; head < heads; head++) {
    for (let row = first; row < first + count; row++) {
      for (let from = row * width + head * size, end = from + size; from < end; ) split[to++] = data[from++];
    }
  }
  return split;
}

/** Undoes `splitHeads`, adding to `data`. */
function joinHeads(data: Float32Array, width: number, heads: number, first: number, split: Float32Array): void {
  const size = width / heads;
  const count = split.length / width;
  for (let head = 0, from = 0; head < heads; head++) {
    for (let row = first; row < first + count; row++) {
      for (let to = row * width + head * size, end = to + size; to < end; ) data[to++] += split[from++];
    }
  }
}

function addHeadGradients(rows: Rows, heads: number, first: number, split: Float32Array): void {
  rows.gradient ??= new Float32Array(rows.data.length);
  joinHeads(rows.gradient, rows.width, heads, first, split);
}

/** The product of each query with `count` keys from `firstKey` on, head by head: [heads, length, count]. */
export function dotProducts(
  run: Run,
  heads: number,
  [queries, first, length]: [rows: Rows, first: number, length: number],
  [keys, firstKey, count]: [rows: Rows, first: number, count: number],
): Rows {
  const { multiply } = run;
  const { width } = queries;
  const size = width / heads;
  const query = splitHeads(queries.data, width, heads, first, length);
  const key = splitHeads(keys.data, width, heads, firstKey, count);
  const data = multiply(query, key, { batch: heads, rows: length, inner: size, columns: count, transposeB: true });
  return record(run, data, count, (gradient) => {
    const shape = { batch: heads, columns: size };
    addHeadGradients(queries, heads, first, multiply(gradient, key, { ...shape, rows: length, inner: count }));
    const byKey = multiply(gradient, query, { ...shape, rows: count, inner: length, transposeA: true });
    addHeadGradients(keys, heads, firstKey, byKey);
  });
}

function softmax(scores: Float32Array, length: number, scale: number): void {
  for (let at = 0; at < scores.length; at += length) {
    let best = -Infinity;
    for (let i = at; i < at + length; i++) if (scores[i] > best) best = scores[i];
    let sum = 0;
    for (let i = at; i < at + length; i++) {
      scores[i] = Math.exp((scores[i] - best) * scale);
      sum += scores[i];
    }
    const share = 1 / sum;
    for (let i = at; i < at + length; i++) scores[i] *= share;
  }
}

function softmaxBackward(gradient: Float32Array, weights: Float32Array, length: number, scale: number): Float32Array {
  for (let at = 0; at < weights.length; at += length) {
    let mean = 0;
    for (let i = at; i < at + length; i++) mean += gradient[i] * weights[i];
    for (let i = at; i < at + length; i++) gradient[i] = scale * weights[i] * (gradient[i] - mean);
  }
  return gradient;
}

/** The unscaled scores of the window of `length` rows from `first` on: [heads, length, length]. */
export type Scorer = (first: number, length: number) => Rows;

export function attend(run: Run, heads: number, score: Scorer, values: Rows, rate: number): Rows {
  const { multiply } = run;
  const { width } = values;
  const size = width / heads;
  const scale = 1 / Math.sqrt(size);
  const data = new Float32Array(values.data.length);
  let byResult: Float32Array | undefined;
  let next = 0;
  for (const length of run.lengths) {
    const first = next;
    next += length;
    const scores = score(first, length);
    const weights = scores.data;
    softmax(weights, length, scale);
    const mask = drawMask(run, weights.length, rate);
    const dropped = (): Float32Array => mask?.(weights.slice()) ?? weights;
    const value = splitHeads(values.data, width, heads, first, length);
    const shape = { batch: heads, rows: length, inner: length, columns: size };
    joinHeads(data, width, heads, first, multiply(dropped(), value, shape));
    run.tape?.push(() => {
      if (!byResult) return;
      const gradient = splitHeads(byResult, width, heads, first, length);
      addHeadGradients(values, heads, first, multiply(dropped(), gradient, { ...shape, transposeA: true }));
      const byWeight = multiply(gradient, value, { ...shape, inner: size, columns: length, transposeB: true });
      passBack(scores, softmaxBackward(mask?.(byWeight) ?? byWeight, weights, length, scale));
    });
  }
  return record(run, data, width, (gradient) => {
    byResult = gradient;
  });
}
