// The record of one pass through a transformer, from which its gradients are taken.
//
// TensorFlow.js's own tape holds every tensor and every weight's gradient until the pass ends, and cannot run a part
// again. This one frees each step as it is undone, and hands weight gradients to their parameters at once.
import * as tf from '@tensorflow/tfjs';
import type { Random } from '../../../kernels/random.js';

export interface Node {
  value: tf.Tensor;
  /** Whether trained weights lie below, so that a gradient is wanted. */
  tracked: boolean;
  gradient?: tf.Tensor;
}

export interface Run {
  /** The backward steps so far; undefined where nothing is trained. */
  tape?: (() => void)[];
  /** Undefined where there is no dropout. */
  random?: Random;
}

export interface Operation {
  value: tf.Tensor;
  /** The tensors of its own making that `backward` reads. */
  saved?: tf.Tensor[];
  /** From the gradient by `value`, that by each input. It may leave out those that are not tracked. */
  backward(gradient: tf.Tensor): (tf.Tensor | undefined)[];
}

/** Runs one step, and frees its temporary tensors. */
export function record({ tape }: Run, inputs: Node[], forward: () => Operation): Node {
  let backward: Operation['backward'];
  const [value, ...saved] = tf.tidy(() => {
    const operation = forward();
    backward = operation.backward;
    return [operation.value, ...((tape && operation.saved) ?? [])];
  });
  const result: Node = { value, tracked: tape !== undefined };
  tape?.push(() => {
    const { gradient } = result;
    // A clone shares its data, and lets each input free its own gradient.
    const passed = gradient ? tf.tidy(() => backward(gradient).map((part) => part?.clone() ?? [])) : [];
    for (const [index, part] of passed.entries()) if (part instanceof tf.Tensor) passBack(inputs[index], part);
    tf.dispose([value, saved, gradient]);
  });
  return result;
}

/** Takes over `gradient`. */
export function passBack(node: Node, gradient: tf.Tensor): void {
  const earlier = node.gradient;
  if (node.tracked) node.gradient = earlier ? tf.add(earlier, gradient) : gradient;
  if (earlier || !node.tracked) tf.dispose([earlier, gradient]);
}

/** Hides `work` from an enclosing TensorFlow.js tape, as the inside of a kernel is hidden. */
export function untaped<T>(work: () => T): T {
  const { state } = tf.engine();
  state.kernelDepth++;
  try {
    return work();
  } finally {
    state.kernelDepth--;
  }
}

/**
 * Keeps the tensors that `work` leaves behind, which TensorFlow.js would free between the forward and the backward
 * pass. Returns the function that frees them. If an error means that it is never called, they go after this task.
 */
export function hold(work: () => void): () => void {
  let held: tf.Tensor[] = [];
  tf.tidy(() => {
    work();
    held = tf.engine().state.activeScope.track.map((tensor) => tf.keep(tensor));
  });
  const release = (): void => tf.dispose(held.splice(0));
  queueMicrotask(release);
  return release;
}
