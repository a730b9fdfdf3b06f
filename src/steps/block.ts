// A stretch of ops with weights. Pipeline steps and TensorFlow.js layers wrap the same ones.
import { scale } from '../backends/ops.js';
import type { Node, Tape } from '../backends/tape.js';
import { type DropoutRates, dropoutFactors } from '../kernels/dropout.js';
import type { ParameterOptions, Pass } from './types.js';

/** Weights as a block sees them, whether a pipeline or a layer holds them. */
export interface Weight {
  read(tape: Tape): Node;
  /** Some rows of a table: [ids, width]. */
  rows(tape: Tape, ids: ArrayLike<number>): Node;
}

export type Declare = (name: string, shape: number[], options?: Pick<ParameterOptions, 'init'>) => Weight;

export interface Block {
  width: number;
  /** x: [tokens, the input's width]. Returns [tokens, width]. */
  forward(x: Node, pass: Pass): Node;
}

/** Dropout on x: [tokens, width], while training. */
export function drop(x: Node, { lengths, training, random }: Pass, rates: DropoutRates): Node {
  if (!training || !Object.values(rates).some(Boolean)) return x;
  return scale(x, dropoutFactors(lengths, x.width, rates, random));
}
