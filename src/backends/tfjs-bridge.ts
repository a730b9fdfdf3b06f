// Lets our ops stand among TensorFlow.js's own: a stretch of them is one custom op there, with our tape inside.
import * as tf from '@tensorflow/tfjs';
import type { Work } from './backend.js';
import type { Matrix } from './kernels.js';
import { PlainKernels } from './plain-kernels.js';
import { Node, Tape } from './tape.js';
import { type Boxed, floats, TensorKernels } from './tfjs-kernels.js';

/** `tf.customGrad`, applied at once. `saved` tensors are replaced by copies that last until `backward`. */
export function withGradient(
  inputs: tf.Tensor[],
  forward: () => { value: tf.Tensor; saved?: Boxed[]; backward(gradient: tf.Tensor): tf.Tensor[] },
): tf.Tensor {
  return tf.customGrad((...all) => {
    const { value, saved = [], backward } = forward();
    (all.at(-1) as tf.GradSaveFunc)(saved.map(({ tensor }) => tensor));
    const gradFunc = (gradient: tf.Tensor, copies: tf.Tensor[]): tf.Tensor[] => {
      for (const [i, box] of saved.entries()) box.tensor = copies[i];
      return tf.tidy(() => backward(gradient));
    };
    return { value, gradFunc };
  })(...inputs);
}

/** Our SIMD kernels are quicker than all that the cpu and wasm back ends have, so they run there. */
const suitsTensors = (): boolean => !['cpu', 'wasm'].includes(tf.getBackend());

export function computeOnTensors(inputs: tf.Tensor[], work: Work, onTensors = suitsTensors()): tf.Tensor {
  const recording = tf.engine().isTapeOn();
  const kernels = onTensors ? new TensorKernels() : new PlainKernels();
  const tensors = kernels instanceof TensorKernels ? kernels : undefined;
  const tape = new Tape(kernels, recording);
  const toTensor = (held: Node['held'], shape: number[]): tf.Tensor => {
    if ('shape' in held) return tf.tensor(held.data, shape);
    return tensors ? (held as Boxed).tensor.reshape(shape) : tf.tensor(kernels.read(held as never).slice(), shape);
  };
  return withGradient(inputs, () => {
    const nodes = inputs.map((input) => {
      const { shape } = input;
      return new Node(tape, tensors?.borrow(input) ?? { data: floats(input), shape }, recording, shape);
    });
    const result = work(tape, nodes);
    const value = toTensor(result.held, result.shape);
    if (!recording) kernels.close();
    return {
      value,
      saved: tensors?.live,
      backward(gradient) {
        const dy: Matrix = tensors?.borrow(gradient) ?? kernels.load(result.rows, result.width, floats(gradient));
        tape.backward(result, dy);
        const gradients = nodes.map(({ gradient, shape }) => (gradient ? toTensor(gradient, shape) : tf.zeros(shape)));
        kernels.close();
        return gradients;
      },
    };
  });
}
