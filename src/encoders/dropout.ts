// Dropout between steps, on any back end.
import * as v from 'valibot';
import { dropoutRate, parseOptions } from '../common/schema.js';
import type { Encoder, Pass } from '../steps/types.js';

export interface DropoutOptions {
  /** The share of values dropped, each by itself. */
  rate?: number;
  /** The share of tokens whose whole vector is dropped. The others are not scaled up, as in Flair. */
  word?: number;
  /** The share of columns dropped, with one mask for all of a text's tokens. */
  sequence?: number;
}

const rate = v.optional(dropoutRate, 0);
const Options = v.strictObject({ rate, word: rate, sequence: rate });

/** The factors for a packed [tokens, width] value. */
export function dropoutFactors(
  pass: Pass,
  width: number,
  { rate = 0, word = 0, sequence = 0 }: DropoutOptions,
): Float32Array {
  const { lengths, random } = pass;
  const keep = (share: number): number => (share > 0 && random() < share ? 0 : 1 / (1 - share));
  const factors = new Float32Array(lengths.reduce((a, b) => a + b, 0) * width);
  const columns = new Float32Array(width);
  let at = 0;
  for (const length of lengths) {
    for (let i = 0; i < width; i++) columns[i] = keep(sequence);
    for (let token = 0; token < length; token++, at += width) {
      if (keep(word) === 0) continue;
      if (rate === 0) factors.set(columns, at);
      else for (let i = 0; i < width; i++) factors[at + i] = columns[i] * keep(rate);
    }
  }
  return factors;
}

/** Acts in training only. */
export function dropout(options: DropoutOptions): Encoder {
  const config = parseOptions('dropout', Options, options);
  return {
    name: 'dropout',
    config,
    reads: 'vectors',
    create: ({ backend, inputWidth: width }) => ({
      width,
      forward: (pass) => (pass.training ? backend.scale(pass.input, dropoutFactors(pass, width, config)) : pass.input),
    }),
  };
}
