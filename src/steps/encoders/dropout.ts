// Dropout between steps, on any back end.
import * as v from 'valibot';
import { type Backend, compute, supplies } from '../../backends/backend.js';
import { plainBackend } from '../../backends/plain.js';
import { dropoutRate, parseOptions } from '../../common/schema.js';
import { type DropoutRates, drop } from '../block.js';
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
      forward(pass) {
        const dropOn = (on: Backend, input: unknown): unknown =>
          compute(on, [input], (_, [x]) => drop(x, pass, config));
        if (!pass.training) return pass.input;
        if (supplies(backend, 'ops')) return dropOn(backend, pass.input);
        // A back end of the user's own is given the factors: what dropout makes of ones.
        const [plain, tokens] = [plainBackend(), pass.lengths.reduce((a, b) => a + b)];
        const ones = { data: new Float32Array(tokens * width).fill(1), shape: [tokens, width] };
        return backend.scale(pass.input, plain.run(() => dropOn(plain, plain.input(ones))).data);
      },
    }),
  };
}
