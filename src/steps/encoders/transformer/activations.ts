// The activation functions of the feed-forward blocks.
import * as tf from '@tensorflow/tfjs';
import type { ActivationName } from './architecture.js';
import { type Node, type Run, record } from './tape.js';

/** Each function is x times a gate. Returns the gate, and how to get its derivative. */
type Gate = (x: tf.Tensor) => [gate: tf.Tensor, slope: () => tf.Tensor];

const normal: Gate = (x) => [
  tf.add(tf.mul(tf.erf(tf.mul(x, Math.SQRT1_2)), 0.5), 0.5),
  () => tf.mul(tf.exp(tf.mul(tf.square(x), -0.5)), 1 / Math.sqrt(2 * Math.PI)),
];

// (1 + tanh(u)) / 2 is sigmoid(2u).
const approximate: Gate = (x) => {
  const factor = 2 * Math.sqrt(2 / Math.PI);
  const curve = tf.mul(tf.square(x), 0.044715 * factor);
  const gate = tf.sigmoid(tf.mul(x, tf.add(curve, factor)));
  return [gate, () => tf.mul(tf.mul(gate, tf.sub(1, gate)), tf.add(tf.mul(curve, 3), factor))];
};

const GATES: Record<ActivationName, Gate> = {
  gelu: normal,
  gelu_new: approximate,
  gelu_fast: approximate,
  gelu_pytorch_tanh: approximate,
  relu: (x) => [tf.step(x), () => tf.scalar(0)],
};

export function activate(run: Run, input: Node, name: ActivationName): Node {
  return record(run, [input], () => {
    const x = input.value;
    const [gate, gateSlope] = GATES[name](x);
    const slope = run.tape ? tf.add(gate, tf.mul(x, gateSlope())) : gate;
    return { value: tf.mul(x, gate), saved: [slope], backward: (gradient) => [tf.mul(gradient, slope)] };
  });
}
