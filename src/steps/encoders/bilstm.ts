// The fused BiLSTM: whole-batch matrix products on the back end, and the recurrence in one kernel call.
import * as tf from '@tensorflow/tfjs';
import * as v from 'valibot';
import { drop, floats, linear, weightGradient, withGradient } from '../../backends/tfjs-ops.js';
import { ToxspanError } from '../../common/errors.js';
import { dropoutRate, parseOptions, size } from '../../common/schema.js';
import { lstmBackward, lstmForward } from '../../kernels/lstm.js';
import type { Declare, Network } from '../../layers/sequence-layer.js';
import { uniform } from '../init.js';
import type { Encoder } from '../types.js';
import { declareIn } from './weights.js';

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

/** A BiLSTM step, for `encode`. Gives each token 2 x `hidden` values, in time and memory linear in the tokens. */
export function biLstm(options: BiLstmOptions = {}): Encoder<undefined, undefined, tf.Tensor> {
  const config = parseOptions('biLstm', biLstmSchema, options);
  return {
    name: 'bilstm',
    config,
    requires: 'tfjs',
    reads: 'vectors',
    create(context) {
      const { width, forward } = biLstmNetwork(declareIn(context), context.inputWidth, config);
      return { width, forward: (pass) => forward(pass.input, pass) };
    },
  };
}

export function biLstmNetwork(
  declare: Declare,
  inputWidth: number,
  { hidden, layers, dropout }: Required<BiLstmOptions>,
): Network {
  const stack = Array.from({ length: layers }, (_, layer) =>
    lstmPair(declare, `layer${layer}.`, layer === 0 ? inputWidth : 2 * hidden, hidden),
  );
  return {
    width: 2 * hidden,
    forward: (input, pass) =>
      stack.reduce((below, pair, layer) => {
        const x = layer === 0 ? below : drop(below, pass, { sequence: dropout });
        return tf.concat(pair(x, pass.lengths), 1);
      }, input),
  };
}

/** One layer. From x: [tokens, inputWidth], it gives the forward and the backward states, each [tokens, hidden]. */
export function lstmPair(
  declare: Declare,
  prefix: string,
  inputWidth: number,
  hidden: number,
): (x: tf.Tensor, lengths: number[]) => tf.Tensor[] {
  const init = uniform(1 / Math.sqrt(hidden));
  const directions = ['forward', 'backward'].map((direction) => {
    let unit = 0;
    // The gates are input, forget, cell and output. The forget gate starts open, so that gradients reach far.
    const openForgetGate = (): number => (Math.floor(unit++ / hidden) === 1 ? 1 : 0);
    return {
      input: declare(`${prefix}${direction}.input`, [inputWidth, 4 * hidden], init),
      recurrent: declare(`${prefix}${direction}.recurrent`, [hidden, 4 * hidden], init),
      bias: declare(`${prefix}${direction}.bias`, [4 * hidden], openForgetGate),
      reverse: direction === 'backward',
    };
  });
  return (x, lengths) => {
    const limit = Math.floor(MAX_GATES / (4 * hidden));
    if (x.shape[0] > limit) {
      throw new ToxspanError(
        `An LSTM of ${hidden} units takes at most ${limit} tokens or characters a batch, but got ${x.shape[0]}; ` +
          'split the text first',
      );
    }
    return directions.map(({ input, recurrent, bias, reverse }) =>
      recur(linear(x, input.read(), bias.read()), recurrent.read(), lengths, reverse),
    );
  };
}

/** projections: [tokens, 4 x hidden]; weights: [hidden, 4 x hidden]. Returns [tokens, hidden]. */
function recur(projections: tf.Tensor, weights: tf.Tensor, lengths: number[], reverse: boolean): tf.Tensor {
  const hidden = weights.shape[0];
  const shape = [projections.shape[0], hidden];
  return withGradient([projections, weights], () => {
    const recurrence = { weights: floats(weights), hidden, lengths, reverse };
    const trace = lstmForward(recurrence, floats(projections));
    return {
      value: tf.tensor(trace.outputs, shape),
      backward(gradient) {
        const { gateGradients, previous } = lstmBackward(recurrence, trace, floats(gradient));
        const gates = tf.tensor(gateGradients, projections.shape);
        return [gates, weightGradient(tf.tensor(previous, shape), gates)];
      },
    };
  });
}
