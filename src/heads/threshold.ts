// Decodes a tagging head's output by each token's marginal probability of lying in a span.
import * as v from 'valibot';
import { parseOptions, probability } from '../common/schema.js';
import type { TokenSpan } from '../spans/types.js';
import type { Decoder } from '../steps/types.js';
import { flatSpans } from '../tagging/decode.js';
import { parseTag } from '../tagging/schemes.js';
import type { TagScores } from './viterbi.js';

const Options = v.strictObject({ threshold: v.optional(probability, 0.5) });

/**
 * Marks each token whose probability of lying in a span reaches the threshold, with its likeliest label. A run of
 * one label is a span, and its score is that of its likeliest token. A higher threshold only ever marks less.
 */
export function thresholdDecoder(options: { threshold?: number } = {}): Decoder<TagScores> {
  const config = parseOptions('thresholdDecoder', Options, options);
  return {
    name: 'threshold-decoder',
    config,
    reads: 'tags',
    decode({ emissions, crf }, { tokens }) {
      const tags = crf.tags.map(parseTag);
      const { data } = crf.marginals(emissions);
      const spans: TokenSpan[] = [];
      for (let token = 0; token < tokens.length; token++) {
        const row = token * tags.length;
        const score = Math.max(0, 1 - data[row + crf.tags.indexOf('O')]);
        if (score < config.threshold) continue;
        const shares = new Map<string | undefined, number>();
        tags.forEach(({ prefix, label }, tag) => {
          if (prefix !== 'O') shares.set(label, (shares.get(label) ?? 0) + data[row + tag]);
        });
        const [label] = [...shares].reduce((best, next) => (next[1] > best[1] ? next : best));
        const last = spans.at(-1);
        if (last?.endToken === token && last.label === label) {
          Object.assign(last, { endToken: token + 1, score: Math.max(last.score ?? 0, score) });
        } else {
          spans.push({ startToken: token, endToken: token + 1, ...(label && { label }), score });
        }
      }
      return flatSpans(tokens, spans);
    },
  };
}
