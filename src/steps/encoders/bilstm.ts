// The fused BiLSTM: whole-batch matrix products, and the recurrence in one kernel call.

import * as v from 'valibot';
import { compute } from '../../backends/backend.js';
import { concat, linear, recur } from '../../backends/ops.js';
import type { Node } from '../../backends/tape.js';
import { ToxspanError } from '../../common/errors.js';
import { dropoutRate, parseOptions, size } from '../../common/schema.js';
import { type Block, type Declare, drop } from '../block.js';
import { uniform } from '../init.js';
import type { Encoder } from '../types.js';

/** The options of `biLstm`. */
export interface BiLstmOptions {
  /** Units in each direction; 256 by default. */
  hidden?: number;
  /** 1 by default. */
  layers?: number;
  /** Between layers, with one mask a text; 0 by default. */
  dropout?: number;
}

export const biLstmSchema = v.strictObject({
  hidden: v.optional(size, 256),
  layers: v.optional(size, 1),
  dropout: v.optional(dropoutRate, 0),
});

/** Gate values in one direction of one batch: 131,072 tokens at 256 units. */
const MAX_GATES = 2 ** 27;

export const mostSteps = (hidden: number): number => Math.floor(MAX_GATES / (4 * hidden));

export function checkSteps(steps: number, hidden: number): void {
  if (steps <= mostSteps(hidden)) return;
  throw new ToxspanError(
    `An LSTM of ${hidden} units takes at most ${mostSteps(hidden)} tokens or characters a batch, but got ${steps}; ` +
      'split the text first',
  );
}

/**
 * A BiLSTM step, for `encode`: PyTorch's, with one bias. Gives each token 2 x `hidden` values, in time and memory linear
 * in the tokens. A batch holds at most 2^25 / `hidden` tokens.
 */
export function biLstm<Value = unknown>(options: BiLstmOptions = {}): Encoder<undefined, undefined, Value> {
  const config = parseOptions('biLstm', biLstmSchema, options);
  return {
    name: 'bilstm',
    config,
    requires: 'ops',
    reads: 'vectors',
    create({ backend, parameter, inputWidth }) {
      const { width, forward } = biLstmBlock(parameter, inputWidth, config);
      return {
        width,
        check: (documents) =>
          checkSteps(
            documents.reduce((sum, { tokens }) => sum + tokens.length, 0),
            config.hidden,
          ),
        // Each direction has its gates before and after, and their gradient, and three states.
        heldFloats: (lengths) => 2 * 15 * config.hidden * config.layers * lengths.reduce((a, b) => a + b),
        forward: (pass) => compute(backend, [pass.input], (_, [x]) => forward(x, pass)),
      };
    },
  };
}

export function biLstmBlock(
  declare: Declare,
  inputWidth: number,
  { hidden, layers, dropout }: Required<BiLstmOptions>,
): Block {
  const stack = Array.from({ length: layers }, (_, layer) =>
    lstmPair(declare, `layer${layer}.`, layer === 0 ? inputWidth : 2 * hidden, hidden),
  );
  return {
    width: 2 * hidden,
    forward: (input, pass) =>
      stack.reduce((below, pair, layer) => {
        const x = layer === 0 ? below : drop(below, pass, { sequence: dropout });
        return below.tape.scope(() => concat(pair(x, pass.lengths)));
      }, input),
  };
}

/** One layer. From x: [tokens, inputWidth], it gives the forward and the backward states, each [tokens, hidden]. */
export function lstmPair(
  declare: Declare,
  prefix: string,
  inputWidth: number,
  hidden: number,
): (x: Node, lengths: number[]) => Node[] {
  const init = uniform(1 / Math.sqrt(hidden));
  const directions = ['forward', 'backward'].map((direction) => {
    let unit = 0;
    // The gates are input, forget, cell and output. The forget gate starts open, so that gradients reach far.
    const openForgetGate = (): number => (Math.floor(unit++ / hidden) === 1 ? 1 : 0);
    return {
      input: declare(`${prefix}${direction}.input`, [inputWidth, 4 * hidden], { init }),
      recurrent: declare(`${prefix}${direction}.recurrent`, [hidden, 4 * hidden], { init }),
      bias: declare(`${prefix}${direction}.bias`, [4 * hidden], { init: openForgetGate }),
      reverse: direction === 'backward',
    };
  });
  return (x, lengths) => {
    const { tape, rows } = x;
    checkSteps(rows, hidden);
    return directions.map(({ input, recurrent, bias, reverse }) =>
      tape.scope(() => recur(linear(x, input.on(tape), bias.on(tape)), recurrent.on(tape), lengths, reverse)),
    );
  };
}
