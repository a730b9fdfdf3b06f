// The kernels on TensorFlow.js tensors.
import * as tf from '@tensorflow/tfjs';
import { ToxspanError } from '../common/errors.js';
import { Device } from './device.js';
import type { Axis, ElementFunction, Matrix, Product } from './kernels.js';

/** A device whose matrices can be made from tensors, and into them, without a copy. */
export interface TensorDevice<M extends Matrix = Matrix> extends Device<M> {
  /** A matrix with the tensor's values. Its last axis is the width. */
  borrow(tensor: tf.Tensor): M;
  lend(x: M, shape: number[]): tf.Tensor;
  open(): TensorDevice<M>;
}

export interface Boxed extends Matrix {
  tensor: tf.Tensor;
}

export const asFloats = (values: ArrayLike<number>): Float32Array =>
  values instanceof Float32Array ? values : Float32Array.from(values);

/** A tensor's values. The cpu back end returns its own storage, so never write to them. */
export function floats(tensor: tf.Tensor): Float32Array {
  try {
    return asFloats(tensor.dataSync());
  } catch (cause) {
    if (tf.getBackend() !== 'webgpu' || tensor.isDisposed) throw cause;
    throw new ToxspanError('This work needs its values at once, which WebGPU cannot give here; use another back end', {
      cause,
    });
  }
}

/** Runs `work` on a back end that has been started, and leaves the host's choice as it was. */
export function onBackend<T>(name: string, work: () => T): T {
  const host = tf.getBackend();
  if (host === name) return work();
  // Switching to a back end that has been started takes effect at once.
  void tf.setBackend(name);
  try {
    return work();
  } finally {
    void tf.setBackend(host);
  }
}

const FUNCTIONS: Record<ElementFunction, (x: tf.Tensor) => tf.Tensor> = {
  exp: (x) => tf.exp(x),
  logistic: (x) => tf.sigmoid(x),
  normalCdf: (x) => tf.add(tf.mul(tf.erf(tf.mul(x, Math.SQRT1_2)), 0.5), 0.5),
  rsqrt: (x) => tf.rsqrt(x),
  step: (x) => tf.step(x),
};

export class TensorKernels extends Device<Boxed> implements TensorDevice<Boxed> {
  readonly #backend = tf.getBackend();

  open(): TensorKernels {
    return new TensorKernels(this.home);
  }

  override within<T>(work: (kernels: Device<Boxed>) => T): T {
    return onBackend(this.#backend, () => super.within(work));
  }

  /** Our tape frees its tensors, so TensorFlow.js's scopes leave them alone. */
  protected box(compute: () => tf.Tensor): Boxed {
    const tensor = tf.tidy(() => tf.keep(compute()));
    return this.made({ tensor, rows: tensor.shape[0] ?? 1, width: tensor.shape[1] ?? 1 });
  }

  #operand(x: Boxed | number): tf.Tensor {
    return (typeof x === 'number' ? this.constant(x, () => this.box(() => tf.scalar(x))) : x).tensor;
  }

  /** With `none` in place of -1. */
  #picks(picks: Int32Array, none: number): tf.Tensor {
    const rows = this.constant(picks, () => this.box(() => tf.tensor1d(picks, 'int32'))).tensor;
    return picks.includes(-1) ? tf.where(tf.less(rows, 0), tf.scalar(none, 'int32'), rows) : rows;
  }

  borrow(tensor: tf.Tensor): Boxed {
    return this.box(() => tf.reshape(tensor, [-1, tensor.shape.at(-1) ?? 1]));
  }

  lend(x: Boxed, shape: number[]): tf.Tensor {
    return x.tensor.reshape(shape);
  }

  load(rows: number, width: number, values: Float32Array | ((target: Float32Array) => void)): Boxed {
    const data = typeof values === 'function' ? new Float32Array(rows * width) : values;
    if (typeof values === 'function') values(data);
    return this.box(() => tf.tensor(data, [rows, width]));
  }

  zeros(rows: number, width: number): Boxed {
    return this.box(() => tf.fill([rows, width], 0));
  }

  read(x: Boxed): Float32Array {
    return floats(x.tensor);
  }

  free(x: Boxed): void {
    x.tensor.dispose();
  }

  reshape(x: Boxed, rows: number, width: number): Boxed {
    // A tensor that only shares its values is quicker to make than a reshaped one.
    return this.box(() => (x.rows === rows && x.width === width ? x.tensor.clone() : x.tensor.reshape([rows, width])));
  }

  product(a: Boxed, b: Boxed, { transposeA, transposeB, batches = 1, bias }: Product<Boxed>): Boxed {
    return this.box(() => {
      const [left, right] = [a, b].map(({ tensor, width }) =>
        batches > 1 ? tensor.reshape([batches, -1, width]) : tensor,
      );
      const result = tf.matMul(left, right, transposeA, transposeB);
      if (batches > 1) return result.reshape([-1, result.shape[2] as number]);
      return bias ? tf.add(result, bias.tensor) : result;
    });
  }

  add(a: Boxed, b: Boxed | number): Boxed {
    return this.box(() => tf.add(a.tensor, this.#operand(b)));
  }

  multiply(a: Boxed, b: Boxed | number): Boxed {
    return this.box(() => tf.mul(a.tensor, this.#operand(b)));
  }

  divideByRoot(a: Boxed, b: Boxed, epsilon: number): Boxed {
    return this.box(() => tf.div(a.tensor, tf.add(tf.sqrt(b.tensor), this.#operand(epsilon))));
  }

  sum(x: Boxed, axis: Axis): Boxed {
    return this.box(() => tf.sum(x.tensor, axis, true));
  }

  map(x: Boxed, name: ElementFunction): Boxed {
    return this.box(() => FUNCTIONS[name](x.tensor));
  }

  softmax(x: Boxed): Boxed {
    return this.box(() => tf.softmax(x.tensor));
  }

  gather({ tensor, rows, width }: Boxed, picks: Int32Array): Boxed {
    return this.box(() => {
      const source = picks.includes(-1) ? tf.concat([tensor, tf.fill([1, width], 0)]) : tensor;
      return tf.gather(source, this.#picks(picks, rows));
    });
  }

  scatter(x: Boxed, picks: Int32Array, rows: number): Boxed {
    return this.box(() =>
      tf.scatterND(this.#picks(picks, rows).reshape([-1, 1]), x.tensor, [rows + 1, x.width]).slice(0, rows),
    );
  }

  place(table: Boxed, picks: Int32Array, x: Boxed): Boxed {
    return this.box(() => tf.tensorScatterUpdate(table.tensor, this.#picks(picks, 0).reshape([-1, 1]), x.tensor));
  }

  concat(parts: Boxed[], axis: Axis): Boxed {
    return this.box(() =>
      tf.concat(
        parts.map(({ tensor }) => tensor),
        axis,
      ),
    );
  }

  slice(x: Boxed, axis: Axis, from: number, size: number): Boxed {
    return this.box(() => x.tensor.slice(axis ? [0, from] : [from, 0], axis ? [-1, size] : [size, -1]));
  }
}
