// Lets a loss that is worked out on typed arrays stand among TensorFlow.js's ops.
import * as tf from '@tensorflow/tfjs';
import { withGradient } from '../backends/tfjs-bridge.js';
import { floats } from '../backends/tfjs-kernels.js';
import type { Fused } from '../kernels/scores.js';

export function hostOp(inputs: tf.Tensor[], compute: (arrays: Float32Array[]) => Fused): tf.Tensor {
  return withGradient(inputs, () => {
    const { data, shape, backward } = compute(inputs.map(floats));
    return {
      value: tf.tensor(data, shape),
      backward: (gradient) => backward(floats(gradient)).map((values, i) => tf.tensor(values, inputs[i].shape)),
    };
  });
}
