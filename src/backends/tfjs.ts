// Runs a pipeline's passes on TensorFlow.js.
import * as tf from '@tensorflow/tfjs';
import { type Backend, type Floats, lendOps, type Work } from './backend.js';
import { linear } from './ops.js';
import { computeOnTensors, withGradient } from './tfjs-bridge.js';
import { floats } from './tfjs-kernels.js';

/** Weights enter our ops without being tensors, so one more input makes TensorFlow.js ask for the ops' gradient. */
function compute(this: Backend<tf.Tensor>, inputs: tf.Tensor[], work: Work): tf.Tensor {
  const hook = this.input({ data: new Float32Array(1), shape: [1] }, () => {});
  return computeOnTensors([...inputs, hook], (tape, nodes) => work(tape, nodes.slice(0, -1)));
}

// A user's back end that provides tensors has only the five methods, and gets our ops from here.
lendOps('tfjs', compute);

/**
 * A back end on the TensorFlow.js back end that is active now. It keeps to that one, so models on different back
 * ends can live in one process. Await `tf.setBackend` or `tf.ready` first.
 */
export function tfjsBackend(): Backend<tf.Tensor> {
  tf.backend(); // Picks one if the host has not.
  const name = tf.getBackend();
  // Weights are not tensors between passes. Each enters as a function of this scalar, and the pass is
  // differentiated by the scalar, which makes TensorFlow.js compute every weight's gradient on the way.
  let anchor: tf.Tensor | undefined;

  function differentiate(forward: () => tf.Tensor, backward: (result: Floats) => Float32Array): Floats {
    let outcome: { result: Floats } | { error: unknown } | undefined;
    const pass = (): tf.Tensor => {
      try {
        const output = forward();
        const result = read(output);
        const gradient = backward(result);
        outcome = { result };
        return withGradient([output], () => ({
          value: tf.scalar(0),
          backward: () => [tf.tensor(gradient, output.shape)],
        }));
      } catch (error) {
        // Thrown through the tape, it would leak every tensor saved so far.
        outcome = { error };
        return tf.scalar(0);
      }
    };
    anchor = tf.scalar(0);
    tf.engine().gradients(pass, [anchor], undefined, true);
    if (outcome && 'result' in outcome) return outcome.result;
    throw outcome?.error;
  }

  return {
    name,
    provides: ['tfjs'],
    run(forward, backward) {
      const hostBackend = tf.getBackend();
      // Switching to a back end that has been started takes effect at once.
      if (hostBackend !== name) void tf.setBackend(name);
      tf.engine().startScope();
      try {
        return backward ? differentiate(forward, backward) : read(forward());
      } finally {
        anchor = undefined;
        tf.engine().endScope();
        if (hostBackend !== name) void tf.setBackend(hostBackend);
      }
    },
    input({ data, shape }, onGradient) {
      if (!anchor || !onGradient) return tf.tensor(data, shape);
      return withGradient([anchor], () => ({
        value: tf.tensor(data, shape),
        backward(gradient) {
          onGradient(floats(gradient));
          return [tf.scalar(0)];
        },
      }));
    },
    concat: (values) => tf.concat(values, 1),
    linear: (...inputs) => computeOnTensors(inputs, (_, [x, weight, bias]) => linear(x, weight, bias)),
    scale: (x, factors) => tf.mul(x, tf.tensor(factors, x.shape)),
    compute,
  };
}

function read(tensor: tf.Tensor): Floats {
  return { data: floats(tensor).slice(), shape: [...tensor.shape] };
}
