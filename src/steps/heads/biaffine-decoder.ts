// Picks spans from the biaffine head's scores, as a pipeline step.
import * as v from 'valibot';
import type { Floats } from '../../backends/backend.js';
import { BiaffineSpanDecoder } from '../../biaffine/index.js';
import { parseOptions, probability } from '../../common/schema.js';
import { tokenSpansToSpans } from '../../spans/align.js';
import type { Decoder } from '../types.js';

/** One text's output of the kind `spans`. */
export interface SpanOutput {
  /** [first token, last - first, classes]; class 0 is "no span". Cells past the text's end mean nothing. */
  scores: Floats;
  /** Of classes 1 and up; empty when spans have no labels. */
  labels: readonly string[];
}

/** The options of `biaffineDecoder`. */
export interface BiaffineDecoderOptions {
  /** Lets a span lie inside another. If left out, `greedy` does so once a training example has such spans. */
  nested?: boolean;
  /** Takes the spans whose best label has this probability. By default, those whose best label beats "no span". */
  threshold?: number;
  /** `greedy` by default; `exact` finds the best set of flat spans. */
  strategy?: 'greedy' | 'exact';
}

const schema = v.strictObject({
  nested: v.optional(v.boolean(), false),
  threshold: v.optional(probability),
  strategy: v.optional(v.picklist(['greedy', 'exact']), 'greedy'),
});

/** Chooses spans from a `biaffineHead`'s scores, as `BiaffineSpanDecoder` does. */
export function biaffineDecoder(options: BiaffineDecoderOptions = {}): Decoder<SpanOutput> {
  const config = parseOptions('biaffineDecoder', schema, options);
  const unlabelled = new BiaffineSpanDecoder(config);
  return {
    name: 'biaffine-decoder',
    config,
    reads: 'spans',
    nesting: {
      open: options.nested === undefined && config.strategy === 'greedy',
      set: (nested) => biaffineDecoder({ ...config, nested }),
    },
    decode({ scores, labels }, { tokens }) {
      const decoder = labels.length > 0 ? new BiaffineSpanDecoder({ ...config, labels }) : unlabelled;
      return tokenSpansToSpans(tokens, decoder.decode(scores, { layout: 'banded' }));
    },
  };
}
