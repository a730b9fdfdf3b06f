// A transformer's matrix products, done by whatever is quickest on the current TensorFlow.js back end.
import * as tf from '@tensorflow/tfjs';
import { matmul } from '../../kernels/matmul.js';
import type { Multiply } from './tape.js';

const onHost: Multiply = (a, b, { batch = 1, ...product }) => {
  if (batch === 1) return matmul(a, b, product);
  const result = new Float32Array(batch * product.rows * product.columns);
  const part = (data: Float32Array, index: number): Float32Array =>
    data.subarray((index * data.length) / batch, ((index + 1) * data.length) / batch);
  for (let index = 0; index < batch; index++) part(result, index).set(matmul(part(a, index), part(b, index), product));
  return result;
};

const onBackend: Multiply = (a, b, { batch = 1, rows, inner, columns, transposeA = false, transposeB = false }) => {
  let result: Float32Array = new Float32Array(0);
  // Inside a custom gradient, an enclosing tape records nothing, and so does not hold on to the operands.
  tf.tidy(() => {
    tf.customGrad(() => {
      const left = tf.tensor(a, transposeA ? [batch, inner, rows] : [batch, rows, inner]);
      const right = tf.tensor(b, transposeB ? [batch, columns, inner] : [batch, inner, columns]);
      const value = tf.matMul(left, right, transposeA, transposeB);
      result = value.dataSync<'float32'>();
      return { value, gradFunc: () => [] };
    })();
  });
  return result;
};

export function currentMultiply(): Multiply {
  return ['cpu', 'wasm'].includes(tf.getBackend()) ? onHost : onBackend;
}
