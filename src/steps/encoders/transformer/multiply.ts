// A transformer's matrix products, done by whatever is quickest on the current TensorFlow.js back end.
import * as tf from '@tensorflow/tfjs';
import type { Floats } from '../../../backends/backend.js';
import { floats, multipliesOnHost } from '../../../backends/tfjs-ops.js';
import { matmul } from '../../../kernels/matmul.js';

/** Weights stay in ordinary memory until a product needs them elsewhere. */
type Operand = tf.Tensor | Floats;

/** Multiplies over the last two axes. Any axes before those must be equal. */
export function multiply(a: Operand, b: Operand, transposeA = false, transposeB = false): tf.Tensor {
  if (!multipliesOnHost()) {
    const [left, right] = [a, b].map((x) => (x instanceof tf.Tensor ? x : tf.tensor(x.data, x.shape)));
    return tf.matMul(left, right, transposeA, transposeB);
  }
  const [left, right] = [a, b].map((x) => (x instanceof tf.Tensor ? floats(x) : x.data));
  const [rows, inner] = transposeA ? a.shape.slice(-2).reverse() : a.shape.slice(-2);
  const columns = b.shape[b.shape.length - (transposeB ? 2 : 1)];
  const product = { rows, inner, columns, transposeA, transposeB };
  const shape = [...a.shape.slice(0, -2), rows, columns];
  const count = left.length / (rows * inner);
  if (count === 1) return tf.tensor(matmul(left, right, product), shape);
  const result = new Float32Array(count * rows * columns);
  const part = (data: Float32Array, index: number): Float32Array =>
    data.subarray((index * data.length) / count, ((index + 1) * data.length) / count);
  for (let i = 0; i < count; i++) part(result, i).set(matmul(part(left, i), part(right, i), product));
  return tf.tensor(result, shape);
}
