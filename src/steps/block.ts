// A stretch of ops with weights. Pipeline steps and TensorFlow.js layers wrap the same ones.
import { scale } from '../backends/ops.js';
import type { Node, Tape } from '../backends/tape.js';
import type { ParameterOptions, Pass } from './types.js';

/** Weights as a block sees them, whether a pipeline or a layer holds them. */
export interface Weight {
  on(tape: Tape): Node;
  /** Some rows of a table: [ids, width]. */
  rows(tape: Tape, ids: ArrayLike<number>): Node;
}

export type Declare = (name: string, shape: number[], options?: ParameterOptions) => Weight;

export interface Block {
  width: number;
  /** x: [tokens, the input's width]. Returns [tokens, width]. */
  forward(x: Node, pass: Pass): Node;
}

/** Three kinds of dropout, each a share from 0 to below 1. */
export interface DropoutRates {
  /** Drops single values. */
  rate?: number;
  /** Drops whole tokens. As in Flair, the tokens that stay are not scaled up. */
  word?: number;
  /** Drops the same features from every token of a text. */
  sequence?: number;
}

/** Dropout on x: [tokens, width], while training. */
export function drop(x: Node, { lengths, training, random }: Pass, rates: DropoutRates): Node {
  const { rate = 0, word = 0, sequence = 0 } = rates;
  if (!training) return x;
  const draw = (chance: number): number => (chance > 0 && random() < chance ? 0 : 1 / (1 - chance));
  // Each token takes its text's factors, or zeros.
  const factors = new Float32Array(lengths.length * x.width);
  const texts = lengths.flatMap((length, text) => {
    for (let i = 0; i < x.width; i++) factors[text * x.width + i] = draw(sequence);
    return Array.from({ length }, () => (draw(word) > 0 ? text : -1));
  });
  const byText =
    word + sequence > 0
      ? scale(x, (k) => k.gather(k.load(lengths.length, x.width, factors), Int32Array.from(texts)))
      : x;
  const drawEach = (target: Float32Array): void => {
    for (let i = 0; i < target.length; i++) target[i] = draw(rate);
  };
  return rate > 0 ? scale(byText, (k) => k.load(x.rows, x.width, drawEach)) : byText;
}
