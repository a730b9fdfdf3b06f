// The record of one pass through a transformer, from which its gradients are taken.
//
// The pass works on typed arrays, and hands the back end only its matrix products. So the steps between them are
// fused loops, a weight's gradient is freed as soon as it is added, and WebAssembly's small heap never holds a model.
import type { Random } from '../../kernels/random.js';

/** `batch` products of [rows, inner] and [inner, columns]. A transposed operand is stored the other way round. */
export interface Product {
  batch?: number;
  rows: number;
  inner: number;
  columns: number;
  transposeA?: boolean;
  transposeB?: boolean;
}

export type Multiply = (a: Float32Array, b: Float32Array, product: Product) => Float32Array;

/** One row a subword, window after window, with no padding. */
export interface Rows {
  data: Float32Array;
  width: number;
  /** Whether trained weights lie below, so that a gradient is wanted. */
  tracked: boolean;
  gradient?: Float32Array;
}

export interface Run {
  multiply: Multiply;
  /** Subwords in each window. */
  lengths: number[];
  /** The backward steps so far; undefined where nothing is trained. */
  tape?: (() => void)[];
  /** Undefined where there is no dropout. */
  random?: Random;
}

/** The result of a step. `backward` may overwrite the gradient that it is given. */
export function record(run: Run, data: Float32Array, width: number, backward: (gradient: Float32Array) => void): Rows {
  const result: Rows = { data, width, tracked: run.tape !== undefined };
  run.tape?.push(() => {
    const { gradient } = result;
    result.gradient = undefined;
    if (gradient) backward(gradient);
  });
  return result;
}

/** Takes over `gradient`, which the caller must not use again. */
export function passBack(rows: Rows, gradient: Float32Array): void {
  if (!rows.tracked) return;
  if (rows.gradient) addInto(rows.gradient, gradient);
  else rows.gradient = gradient;
}

export function addInto(total: Float32Array, values: Float32Array): void {
  for (let i = 0; i < total.length; i++) total[i] += values[i];
}
