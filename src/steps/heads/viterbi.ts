// Decodes a tagging head's output by its best path.
import * as v from 'valibot';
import { parseOptions } from '../../common/schema.js';
import type { Crf } from '../../crf/index.js';
import type { Scores } from '../../kernels/scores.js';
import type { TokenSpan } from '../../spans/types.js';
import { chunk, flatSpans } from '../../tagging/decode.js';
import { parseTag } from '../../tagging/schemes.js';
import type { Decoder } from '../types.js';

/** What a head with the output `tags` gives its decoder. */
export interface TagScores {
  /** [length, tags] */
  emissions: Scores;
  /** Holds the tags, the scheme and the learned transitions. */
  crf: Crf;
}

const Options = v.strictObject({ nonEmpty: v.optional(v.boolean(), false) });

/** Each span's score is its probability, boundaries included. With `nonEmpty`, it takes the best path that has a span. */
export function viterbiDecoder(options: { nonEmpty?: boolean } = {}): Decoder<TagScores> {
  const config = parseOptions('viterbiDecoder', Options, options);
  return {
    name: 'viterbi-decoder',
    config,
    reads: 'tags',
    decode({ emissions, crf }, { tokens }) {
      const read = (path: number[]): TokenSpan[] => chunk(path.map((tag) => parseTag(crf.tags[tag])));
      let spans = read(crf.viterbi(emissions).path);
      // Only one path has no span, so the runner-up has one.
      if (spans.length === 0 && config.nonEmpty) spans = read(crf.nBest(emissions, 2)[1].path);
      if (spans.length === 0) return [];
      const scores = crf.spanProbabilities(emissions, spans);
      return flatSpans(
        tokens,
        spans.map((span, i) => ({ ...span, score: scores[i] })),
      );
    },
  };
}
