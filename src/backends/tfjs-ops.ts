// Differentiable ops that train on every TensorFlow.js back end, where the stock ones are slow or missing.
import * as tf from '@tensorflow/tfjs';
import { type DropoutRates, dropoutFactors } from '../kernels/dropout.js';
import { matmul } from '../kernels/matmul.js';
import type { Pass } from '../steps/types.js';
import type { Floats } from './backend.js';

/** A tensor's values. The cpu back end returns its own storage, so never write to them. */
export function floats(tensor: tf.Tensor): Float32Array {
  const values = tensor.dataSync();
  return values instanceof Float32Array ? values : Float32Array.from(values);
}

/** `tf.customGrad`, applied at once, with the backward pass's temporary tensors freed as it goes. */
export function withGradient(
  inputs: tf.Tensor[],
  forward: () => { value: tf.Tensor; backward(gradient: tf.Tensor): tf.Tensor[] },
): tf.Tensor {
  return tf.customGrad(() => {
    const { value, backward } = forward();
    return { value, gradFunc: (gradient: tf.Tensor) => tf.tidy(() => backward(gradient)) };
  })(...inputs);
}

export interface HostResult extends Floats {
  /** From the gradient by this result, the gradient by each input. */
  backward(gradient: Float32Array): Float32Array[];
}

/** Makes one differentiable op of a computation on typed arrays. */
export function hostOp(inputs: tf.Tensor[], compute: (arrays: Float32Array[]) => HostResult): tf.Tensor {
  return withGradient(inputs, () => {
    const { data, shape, backward } = compute(inputs.map(floats));
    return {
      value: tf.tensor(data, shape),
      backward: (gradient) => backward(floats(gradient)).map((values, i) => tf.tensor(values, inputs[i].shape)),
    };
  });
}

// The cpu back end has no SIMD, and wasm has none for a transposed product, which every backward pass needs.
export function multipliesOnHost(): boolean {
  return tf.getBackend() === 'cpu' || tf.getBackend() === 'wasm';
}

/** The gradient by the weights of `inputs x weights`, from the gradient by that product. It is not differentiable. */
export function weightGradient(inputs: tf.Tensor, gradient: tf.Tensor): tf.Tensor {
  if (!multipliesOnHost()) return tf.matMul(inputs, gradient, true);
  const [inner, rows] = inputs.shape;
  const [, columns] = gradient.shape;
  const data = matmul(floats(inputs), floats(gradient), { rows, inner, columns, transposeA: true });
  return tf.tensor(data, [rows, columns]);
}

/** x: [rows, inputs]; weight: [inputs, outputs]; bias: [outputs]. */
export function linear(x: tf.Tensor, weight: tf.Tensor, bias: tf.Tensor): tf.Tensor {
  if (!multipliesOnHost()) return tf.add(tf.matMul(x, weight), bias);
  const [rows, inputs] = x.shape;
  const outputs = bias.size;
  return hostOp([x, weight, bias], ([values, weights, biases]) => {
    const data = matmul(values, weights, { rows, inner: inputs, columns: outputs });
    for (let at = 0; at < data.length; at += outputs) {
      for (let i = 0; i < outputs; i++) data[at + i] += biases[i];
    }
    return {
      data,
      shape: [rows, outputs],
      backward: (dy) => [
        matmul(dy, weights, { rows, inner: outputs, columns: inputs, transposeB: true }),
        matmul(values, dy, { rows: inputs, inner: rows, columns: outputs, transposeA: true }),
        matmul(new Float32Array(rows).fill(1), dy, { rows: 1, inner: rows, columns: outputs }),
      ],
    };
  });
}

/** Picks rows of x: [rows, width]. Index -1 picks `padding`, which is zeros if left out. */
export function gatherRows(x: tf.Tensor, indices: ArrayLike<number>, padding?: Float32Array): tf.Tensor {
  const [rows, width] = x.shape;
  const picks = new Int32Array(indices).map((row) => (row < 0 ? rows : row));
  if (picks.length === rows && picks.every((row, pick) => row === pick)) return x;
  return withGradient([x], () => {
    const source = picks.includes(rows) ? tf.concat([x, tf.tensor(padding ?? new Float32Array(width), [1, width])]) : x;
    return {
      value: tf.gather(source, tf.tensor1d(picks, 'int32')),
      // The stock gradient needs UnsortedSegmentSum, which wasm lacks.
      backward(gradient) {
        const dy = floats(gradient);
        const sums = new Float32Array(rows * width);
        for (let pick = 0; pick < picks.length; pick++) {
          const [to, from] = [picks[pick] * width, pick * width];
          if (to < sums.length) for (let i = 0; i < width; i++) sums[to + i] += dy[from + i];
        }
        return [tf.tensor(sums, x.shape)];
      },
    };
  });
}

/** The product, element by element, of x and constant factors. */
export function scale(x: tf.Tensor, factors: Float32Array): tf.Tensor {
  return tf.mul(x, tf.tensor(factors, x.shape));
}

/** Dropout on x: [tokens, width], while training. */
export function drop(x: tf.Tensor, { lengths, training, random }: Pass, rates: DropoutRates): tf.Tensor {
  if (!training || !Object.values(rates).some(Boolean)) return x;
  return scale(x, dropoutFactors(lengths, x.shape[1] as number, rates, random));
}
