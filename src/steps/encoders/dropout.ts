// Dropout between steps, on any back end.
import * as v from 'valibot';
import { dropoutRate, parseOptions } from '../../common/schema.js';
import { type DropoutRates, dropoutFactors } from '../../kernels/dropout.js';
import type { Encoder } from '../types.js';

const rate = v.optional(dropoutRate, 0);
const Options = v.strictObject({ rate, word: rate, sequence: rate });

/** Acts in training only. */
export function dropout(options: DropoutRates): Encoder {
  const config = parseOptions('dropout', Options, options);
  return {
    name: 'dropout',
    config,
    reads: 'vectors',
    create: ({ backend, inputWidth: width }) => ({
      width,
      forward: ({ input, lengths, training, random }) =>
        training ? backend.scale(input, dropoutFactors(lengths, width, config, random)) : input,
    }),
  };
}
