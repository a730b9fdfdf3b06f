// Decodes a tagging head's output by each token's marginal probability of lying in a span.
import * as v from 'valibot';
import { parseOptions, probability } from '../../common/schema.js';
import { decodeProbabilities } from '../../decoding/decode.js';
import type { ScoredSpan } from '../../spans/types.js';
import { tokenProbabilities } from '../../tagging/marginals.js';
import { parseTag } from '../../tagging/schemes.js';
import type { Decoder, TokenizedText } from '../types.js';
import type { TagScores } from './viterbi.js';

const Options = v.strictObject({ threshold: v.optional(probability, 0.5), gate: v.optional(probability) });

export function tagProbabilities({ emissions, crf }: TagScores, { tokens }: TokenizedText): ScoredSpan[] {
  return tokenProbabilities(tokens, crf.tags.map(parseTag), crf.marginals(emissions).data);
}

/** `decodeProbabilities` with its rule `threshold`, as a step that is saved with the model. */
export function thresholdDecoder(options: { threshold?: number; gate?: number } = {}): Decoder<TagScores> {
  const config = parseOptions('thresholdDecoder', Options, options);
  return {
    name: 'threshold-decoder',
    config,
    reads: 'tags',
    decode: (output, document) => decodeProbabilities(tagProbabilities(output, document), config),
  };
}
