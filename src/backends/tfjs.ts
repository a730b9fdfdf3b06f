// Runs a pipeline's passes on TensorFlow.js.

import * as tf from '@tensorflow/tfjs';
import { noOptions } from '../common/choices.js';
import { after, inTurn, type Later } from '../common/later.js';
import type { Backend, Floats, Work } from './backend.js';
import { linear } from './ops.js';
import { activeDevice, computeOnTensors, withGradient } from './tfjs-bridge.js';
import { floats, onBackend } from './tfjs-kernels.js';

/** Weights enter our ops without being tensors, so one more input makes TensorFlow.js ask for the ops' gradient. */
function compute(this: Backend<tf.Tensor>, inputs: tf.Tensor[], work: Work): tf.Tensor {
  const hook = this.input({ data: new Float32Array(1), shape: [1] }, () => {});
  return computeOnTensors([...inputs, hook], (tape, nodes) => work(tape, nodes.slice(0, -1)));
}

type Read = (tensor: tf.Tensor) => Later<Float32Array>;

/**
 * One pass. TensorFlow.js wants the loss in the call that records the pass, but a GPU's scores come later. So the
 * record is taken out of one such call, and put back in another.
 */
class TensorPass {
  /**
   * Inputs are not tensors between passes. Each enters as a function of this scalar, and the pass is differentiated by
   * the scalar, which makes TensorFlow.js compute every input's gradient on the way.
   */
  readonly anchor: tf.Tensor | undefined;
  /** The inputs' gradients that are on their way to ordinary memory. */
  readonly deliveries: Later<void>[] = [];
  #record: { saved?: tf.Tensor[] }[] = [];
  #output: tf.Tensor | undefined;

  constructor(
    readonly read: Read,
    recording: boolean,
  ) {
    this.anchor = recording ? tf.keep(tf.scalar(0)) : undefined;
  }

  forward(work: () => tf.Tensor): Later<Floats> {
    const { state } = tf.engine();
    const run = (): void => {
      this.#output = tf.keep(work().clone());
    };
    if (this.anchor) {
      this.#differentiate(() => {
        const first = state.activeTape.length;
        try {
          run();
        } finally {
          this.#record = state.activeTape.splice(first);
        }
        return tf.scalar(0);
      });
    } else tf.tidy(run);
    const output = this.#output as tf.Tensor;
    return after(this.read(output), (data) => ({ data: data.slice(), shape: [...output.shape] }));
  }

  backward(gradient: Float32Array): Later<unknown> {
    const output = this.#output as tf.Tensor;
    this.#differentiate(() => {
      tf.engine().state.activeTape.push(...(this.#record as never[]));
      return withGradient([output], () => ({
        value: tf.scalar(0),
        backward: () => [tf.tensor(gradient, output.shape)],
      }));
    });
    return inTurn(this.deliveries, (delivery) => delivery);
  }

  #differentiate(loss: () => tf.Tensor): void {
    tf.tidy(() => void tf.engine().gradients(loss, [this.anchor as tf.Tensor], undefined, true));
  }

  close(): void {
    for (const { saved = [] } of this.#record) for (const tensor of saved) tensor.dispose();
    this.anchor?.dispose();
    this.#output?.dispose();
  }
}

/**
 * A back end on the TensorFlow.js back end that is active now. It keeps to that one, so models on different back
 * ends can live in one process. Await `tf.setBackend` or `tf.ready` first.
 */
export function tfjsBackend(): Backend<tf.Tensor> {
  noOptions('tfjsBackend', arguments[0]);
  tf.backend(); // Picks one if the host has not.
  const name = tf.getBackend();
  let current: TensorPass | undefined;

  function run(read: Read, forward: () => tf.Tensor, backward?: (result: Floats) => Float32Array): Later<Floats> {
    const pass = onBackend(name, () => new TensorPass(read, backward !== undefined));
    const inPass = <T>(work: () => T): T => {
      const outer = current;
      current = pass;
      try {
        return onBackend(name, work);
      } finally {
        current = outer;
      }
    };
    let outcome: Later<Floats> | undefined;
    try {
      outcome = after(
        inPass(() => pass.forward(forward)),
        (result) => after(backward && inPass(() => pass.backward(backward(result))), () => result),
      );
      return outcome instanceof Promise ? outcome.finally(() => pass.close()) : outcome;
    } finally {
      if (!(outcome instanceof Promise)) pass.close();
    }
  }

  const fetch: Read = (tensor) => {
    const device = activeDevice().open();
    const values = device.fetch(device.borrow(tensor));
    device.close();
    return values;
  };

  return {
    name,
    provides: ['tfjs'],
    run: (forward, backward) => run(floats, forward, backward) as Floats,
    ...(name === 'webgpu' && { runLater: async (forward, backward) => run(fetch, forward, backward) }),
    input({ data, shape }, onGradient) {
      const pass = current;
      if (!pass?.anchor || !onGradient) return tf.tensor(data, shape);
      return withGradient([pass.anchor], () => ({
        value: tf.tensor(data, shape),
        backward(gradient) {
          const delivery = after(pass.read(gradient), onGradient);
          // One failure fails them all, and only the first is waited for.
          if (delivery instanceof Promise) delivery.catch(() => {});
          pass.deliveries.push(delivery);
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
