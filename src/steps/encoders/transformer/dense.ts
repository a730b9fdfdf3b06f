// The steps of a transformer that treat each subword alone: look-up, projection and layer normalisation.
// Their values are [subwords, width], window after window, with no padding.
import * as tf from '@tensorflow/tfjs';
import { floats } from '../../../backends/tfjs-ops.js';
import type { Parameter } from '../../parameter.js';
import { multiply } from './multiply.js';
import { type Node, type Run, record } from './tape.js';

export interface Dense {
  /** [outputs, inputs], as PyTorch has it, or [inputs, outputs] with `inputsFirst`. Later axes count as one. */
  weight: Parameter;
  bias?: Parameter;
  inputsFirst?: boolean;
}

export interface Norm {
  weight: Parameter;
  bias: Parameter;
  epsilon: number;
}

/** Brings weights into the pass, in any shape of their size. */
export function weightsOf(run: Run, parameter: Parameter, shape: number[]): Node {
  return record(run, [], () => ({
    value: tf.tensor(parameter.data, shape),
    backward(gradient) {
      parameter.addGradient(floats(gradient));
      return [];
    },
  }));
}

/** Sums one row of each table for each subword. Only the rows that were read get a gradient. */
export function embed(run: Run, lookUps: [table: Parameter, ids: Int32Array][]): Node {
  const rowsOf = ([{ data, rowWidth }, ids]: [Parameter, Int32Array]): tf.Tensor => {
    const rows = new Float32Array(ids.length * rowWidth);
    for (const [row, id] of ids.entries()) rows.set(data.subarray(id * rowWidth, (id + 1) * rowWidth), row * rowWidth);
    return tf.tensor(rows, [ids.length, rowWidth]);
  };
  return record(run, [], () => ({
    value: lookUps.map(rowsOf).reduce((sum, rows) => tf.add(sum, rows)),
    backward(gradient) {
      const values = floats(gradient);
      for (const [table, ids] of lookUps) {
        for (const [row, id] of ids.entries()) table.addRowGradient(id, values, row * table.rowWidth);
      }
      return [];
    },
  }));
}

export function dense(run: Run, x: Node, { weight, bias, inputsFirst = false }: Dense): Node {
  const matrix = { data: weight.data, shape: [weight.shape[0], weight.rowWidth] };
  return record(run, [x], () => {
    const product = multiply(x.value, matrix, false, !inputsFirst);
    return {
      value: bias ? tf.add(product, tf.tensor(bias.data)) : product,
      backward(gradient) {
        bias?.addGradient(floats(tf.sum(gradient, 0)));
        weight.addGradient(floats(inputsFirst ? multiply(x.value, gradient, true) : multiply(gradient, x.value, true)));
        return x.tracked ? [multiply(gradient, matrix, false, inputsFirst)] : [];
      },
    };
  });
}

/** The layer normalisation of the sum of `terms`. */
export function normalize(run: Run, terms: Node[], { weight, bias, epsilon }: Norm): Node {
  const mean = (rows: tf.Tensor): tf.Tensor => tf.mean(rows, 1, true);
  return record(run, terms, () => {
    const sum = terms.map(({ value }) => value).reduce((total, term) => tf.add(total, term));
    const centred = tf.sub(sum, mean(sum));
    const scale = tf.rsqrt(tf.add(mean(tf.square(centred)), epsilon));
    const unit = tf.mul(centred, scale);
    const gain = tf.tensor(weight.data);
    return {
      value: tf.add(tf.mul(unit, gain), tf.tensor(bias.data)),
      saved: [unit, scale, gain],
      backward(gradient) {
        bias.addGradient(floats(tf.sum(gradient, 0)));
        weight.addGradient(floats(tf.sum(tf.mul(gradient, unit), 0)));
        const byUnit = tf.mul(gradient, gain);
        const along = tf.mul(unit, mean(tf.mul(byUnit, unit)));
        const bySum = tf.mul(tf.sub(tf.sub(byUnit, mean(byUnit)), along), scale);
        return terms.map(() => bySum);
      },
    };
  });
}
