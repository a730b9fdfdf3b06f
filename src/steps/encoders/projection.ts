// A learned linear map of each token's vector.
import * as v from 'valibot';
import { compute, supplies } from '../../backends/backend.js';
import { linear } from '../../backends/ops.js';
import { parseOptions, size } from '../../common/schema.js';
import { glorot } from '../init.js';
import type { Encoder, ModuleContext } from '../types.js';

/** Declares a weight and a bias, and returns the map from [tokens, inputWidth] to [tokens, width]. */
export function linearMap<Value>(context: ModuleContext<Value>, width: number): (input: Value) => Value {
  const { backend, inputWidth, parameter } = context;
  const weight = parameter('weight', [inputWidth, width], { init: glorot(inputWidth, width) });
  const bias = parameter('bias', [width]);
  return (input) =>
    supplies(backend, 'ops')
      ? compute(backend, [input], (tape, [x]) => linear(x, weight.on(tape), bias.on(tape)))
      : backend.linear(input, weight.on(backend), bias.on(backend));
}

const Options = v.strictObject({ width: v.optional(size) });

/** The tagger's reprojection. It keeps the input's width unless given another. */
export function projection(options: { width?: number } = {}): Encoder {
  const config = parseOptions('projection', Options, options);
  return {
    name: 'projection',
    config,
    reads: 'vectors',
    create(context) {
      const width = config.width ?? context.inputWidth;
      const map = linearMap(context, width);
      return { width, forward: ({ input }) => map(input) };
    },
  };
}
