// Lets our ops stand among TensorFlow.js's own: a stretch of them is one custom op there, with our tape inside.
import * as tf from '@tensorflow/tfjs';
import type { Work } from './backend.js';
import type { Kernels } from './kernels.js';
import { NativeKernels, type NodeBackend } from './native-kernels.js';
import { PlainKernels } from './plain-kernels.js';
import { Node, Tape } from './tape.js';
import { floats, type TensorDevice, TensorKernels } from './tfjs-kernels.js';
import { type WebGpuBackend, WebGpuKernels } from './webgpu-kernels.js';

/** `tf.customGrad`, applied at once. */
export function withGradient(
  inputs: tf.Tensor[],
  forward: () => { value: tf.Tensor; backward(gradient: tf.Tensor): tf.Tensor[] },
): tf.Tensor {
  return tf.customGrad(() => {
    const { value, backward } = forward();
    return { value, gradFunc: (gradient: tf.Tensor) => tf.tidy(() => backward(gradient)) };
  })(...inputs);
}

const devices = new WeakMap<object, TensorDevice>();

function newDevice(backend: object): TensorDevice {
  if ('binding' in backend) return new NativeKernels(backend as NodeBackend);
  return tf.getBackend() === 'webgpu' ? new WebGpuKernels(backend as WebGpuBackend) : new TensorKernels();
}

/** That of the active back end. After a failure there is a new one, which is given the weights again. */
export function activeDevice(): TensorDevice {
  const backend = tf.backend();
  if (devices.get(backend)?.failed !== false) devices.set(backend, newDevice(backend));
  return devices.get(backend) as TensorDevice;
}

/** Our SIMD kernels are quicker than all that the cpu and wasm back ends have, so they run there. */
const suitsTensors = (): boolean => !['cpu', 'wasm'].includes(tf.getBackend());

export function computeOnTensors(inputs: tf.Tensor[], work: Work, onTensors = suitsTensors()): tf.Tensor {
  const engine = tf.engine();
  const recording = engine.isTapeOn();
  const device = onTensors ? activeDevice().open() : undefined;
  const kernels: Kernels = device ?? new PlainKernels();
  const tape = new Tape(kernels, recording);
  const toTensor = (held: Node['held'], shape: number[]): tf.Tensor => {
    if ('shape' in held) return tf.tensor(held.data, shape);
    return device?.lend(held, shape) ?? tf.tensor(kernels.read(held).slice(), shape);
  };
  let waitsForGradient = false;
  try {
    const output = withGradient(inputs, () => {
      const nodes = inputs.map((input) => {
        const { shape } = input;
        return new Node(tape, device?.borrow(input) ?? { data: floats(input), shape }, recording, shape);
      });
      const result = work(tape, nodes);
      return {
        value: toTensor(result.held, result.shape),
        backward(gradient) {
          tape.backward(result, device?.borrow(gradient) ?? kernels.load(result.rows, result.width, floats(gradient)));
          const all = nodes.map(({ gradient, shape }) => (gradient ? toTensor(gradient, shape) : tf.zeros(shape)));
          kernels.close();
          return all;
        },
      };
    });
    // TensorFlow.js disposes of what an op has saved, also where it never asks for the op's gradient.
    if (recording) engine.state.activeTape.at(-1)?.saved?.push({ dispose: () => kernels.close() } as tf.Tensor);
    waitsForGradient = recording;
    return output;
  } finally {
    if (!waitsForGradient) kernels.close();
  }
}
