// The interface between a pipeline and whatever does its arithmetic.

import type { FileAccess } from '../common/bytes.js';
import type { Later } from '../common/later.js';
import type { Floats } from '../kernels/scores.js';
import type { Node, Tape } from './tape.js';

export type { FileAccess, Floats };

/**
 * Runs one pass of a pipeline, and differentiates it. `Value` is the back end's own kind of array, such as a
 * tensor. Values live only inside `run`, so callers never dispose anything.
 */
export interface Backend<Value = unknown> {
  /** Shown in the training log. */
  readonly name: string;
  /** What steps may `require` of it. With `tfjs`, values are TensorFlow.js tensors. */
  readonly provides: readonly string[];
  /** Where steps find pretrained files. Back ends from `loadBackend` have it. */
  readonly files?: FileAccess;
  /**
   * Calls `forward` and returns its result. With `backward`, it then asks for the loss's gradient by that result,
   * and hands each input its own gradient. The result belongs to the caller.
   */
  run(forward: () => Value, backward?: (result: Floats) => Float32Array): Floats;
  /** Brings an array into the pass without changing it. `onGradient` must use or copy its argument at once. */
  input(array: Floats, onGradient?: (gradient: Float32Array) => void): Value;
  /** Joins [rows, width] values side by side. */
  concat(values: Value[]): Value;
  /** x: [rows, inputs]; weight: [inputs, outputs]; bias: [outputs]. */
  linear(x: Value, weight: Value, bias: Value): Value;
  /** The product, element by element, of x and constant factors of the same size. */
  scale(x: Value, factors: Float32Array): Value;
  /**
   * Runs a stretch of toxspan's own ops. The tape's kernels decide where its weights and values live.
   * @internal
   */
  compute?(inputs: Value[], work: Work): Value;
  /**
   * `run`, on a device whose results must be waited for.
   * @internal
   */
  runLater?(forward: () => Value, backward?: (result: Floats) => Float32Array): Promise<Floats>;
}

/**
 * Runs a pass in the way that suits the back end.
 * @internal
 */
export function runPass<Value>(backend: Backend<Value>, ...pass: Parameters<Backend<Value>['run']>): Later<Floats> {
  return backend.runLater ? backend.runLater(...pass) : backend.run(...pass);
}

/** @internal */
export type Work = (tape: Tape, inputs: Node[]) => Node;

/** @internal */
export function supplies(backend: Backend, need: string): boolean {
  return need === 'ops' ? backend.compute !== undefined : backend.provides.includes(need);
}

/**
 * Runs toxspan's ops on values of the back end, for a step that `requires` ops.
 * @internal
 */
export function compute<Value>(backend: Backend<Value>, inputs: Value[], work: Work): Value {
  return backend.compute?.(inputs, work) as Value;
}
