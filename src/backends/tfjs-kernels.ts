// The kernels on TensorFlow.js tensors.
import * as tf from '@tensorflow/tfjs';
import { type Axis, type ElementFunction, Kernels, type Matrix, type Product } from './kernels.js';

export interface Boxed extends Matrix {
  tensor: tf.Tensor;
}

/** A tensor's values. The cpu back end returns its own storage, so never write to them. */
export function floats(tensor: tf.Tensor): Float32Array {
  const values = tensor.dataSync();
  return values instanceof Float32Array ? values : Float32Array.from(values);
}

const FUNCTIONS: Record<ElementFunction, (x: tf.Tensor) => tf.Tensor> = {
  exp: (x) => tf.exp(x),
  logistic: (x) => tf.sigmoid(x),
  normalCdf: (x) => tf.add(tf.mul(tf.erf(tf.mul(x, Math.SQRT1_2)), 0.5), 0.5),
  rsqrt: (x) => tf.rsqrt(x),
  step: (x) => tf.step(x),
};

const operand = (x: Boxed | number): tf.Tensor | number => (typeof x === 'number' ? x : x.tensor);

export class TensorKernels extends Kernels<Boxed> {
  #box(compute: () => tf.Tensor): Boxed {
    const tensor = tf.tidy(compute);
    return this.made({ tensor, rows: tensor.shape[0], width: tensor.shape[1] as number });
  }

  /** The matrices that have not been freed. */
  get live(): Boxed[] {
    return this.kept.filter(({ tensor }) => !tensor.isDisposed);
  }

  /** A matrix with the tensor's values. Its last axis is the width. */
  borrow(tensor: tf.Tensor): Boxed {
    return this.#box(() => tf.reshape(tensor, [-1, tensor.shape.at(-1) ?? 1]));
  }

  load(rows: number, width: number, values: Float32Array | ((target: Float32Array) => void)): Boxed {
    const data = typeof values === 'function' ? new Float32Array(rows * width) : values;
    if (typeof values === 'function') values(data);
    return this.#box(() => tf.tensor(data, [rows, width]));
  }

  read(x: Boxed): Float32Array {
    return floats(x.tensor);
  }

  free(x: Boxed): void {
    x.tensor.dispose();
  }

  reshape(x: Boxed, rows: number, width: number): Boxed {
    // A tensor that only shares its values is quicker to make than a reshaped one.
    return this.#box(() => (x.rows === rows && x.width === width ? x.tensor.clone() : x.tensor.reshape([rows, width])));
  }

  product(a: Boxed, b: Boxed, { transposeA, transposeB, batches = 1, bias }: Product<Boxed>): Boxed {
    return this.#box(() => {
      const [left, right] = [a, b].map(({ tensor, width }) =>
        batches > 1 ? tensor.reshape([batches, -1, width]) : tensor,
      );
      const result = tf.matMul(left, right, transposeA, transposeB);
      if (batches > 1) return result.reshape([-1, result.shape[2] as number]);
      return bias ? tf.add(result, bias.tensor) : result;
    });
  }

  add(a: Boxed, b: Boxed | number): Boxed {
    return this.#box(() => tf.add(a.tensor, operand(b)));
  }

  multiply(a: Boxed, b: Boxed | number): Boxed {
    return this.#box(() => tf.mul(a.tensor, operand(b)));
  }

  sum(x: Boxed, axis: Axis): Boxed {
    return this.#box(() => tf.sum(x.tensor, axis, true));
  }

  map(x: Boxed, name: ElementFunction): Boxed {
    return this.#box(() => FUNCTIONS[name](x.tensor));
  }

  softmax(x: Boxed): Boxed {
    return this.#box(() => tf.softmax(x.tensor));
  }

  gather({ tensor, rows, width }: Boxed, picks: Int32Array): Boxed {
    return this.#box(() => {
      const source = picks.includes(-1) ? tf.concat([tensor, tf.zeros([1, width])]) : tensor;
      return tf.gather(source, tf.tensor(picks.map((row) => (row < 0 ? rows : row))));
    });
  }

  scatter(x: Boxed, picks: Int32Array, rows: number): Boxed {
    // Where no row is picked twice, as in attention, this is a gather, which is many times quicker.
    const sources = new Int32Array(rows).fill(-1);
    for (const [source, row] of picks.entries()) if (row >= 0) sources[row] = source;
    if (picks.every((row, source) => row < 0 || sources[row] === source)) return this.gather(x, sources);
    return this.#box(() => {
      const places = tf.tensor2d(
        picks.map((row) => (row < 0 ? rows : row)),
        [picks.length, 1],
      );
      return tf.scatterND(places, x.tensor, [rows + 1, x.width]).slice(0, rows);
    });
  }

  concat(parts: Boxed[], axis: Axis): Boxed {
    return this.#box(() => tf.concat(parts.map(operand), axis));
  }

  slice(x: Boxed, axis: Axis, from: number, size: number): Boxed {
    return this.#box(() => x.tensor.slice(axis ? [0, from] : [from, 0], axis ? [-1, size] : [size, -1]));
  }
}
