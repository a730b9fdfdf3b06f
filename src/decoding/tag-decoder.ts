// Decodes one text's logits under a token classifier's labels.

import * as v from 'valibot';
import { OptionError, quote } from '../common/errors.js';
import { unchecked } from '../common/schema.js';
import { Crf } from '../crf/index.js';
import type { FloatArray, Scores } from '../kernels/scores.js';
import { type Pooling, pool, poolingRanges, seenWords } from '../preprocess/subwords/pooling.js';
import type { Range, ScoredSpan, Span } from '../spans/types.js';
import { chunk, flatSpans } from '../tagging/decode.js';
import { readLabels } from '../tagging/labels.js';
import { tokenProbabilities } from '../tagging/marginals.js';
import { canFollow, parseTag, SCHEMES, type Scheme } from '../tagging/schemes.js';

/** @inline */
export interface TagDecoding {
  /**
   * The model's labels by index: an array, or the `id2label` of its config. A label without a prefix, such as `toxic`,
   * marks runs of words as `I-toxic` would, and `LABEL_0` means `O`. `B_PER`, `b-PER` and `PER-B` are read as `B-PER`,
   * and BMES and BMEWO as BIOES. Labels that fit no scheme, or have an unknown prefix, are refused. So are
   * three or more that are only numbered, since nothing says which of them begin a span.
   */
  labels: readonly string[] | Readonly<Record<string, string>>;
  /** Told from the labels if left out. */
  scheme?: Scheme;
  /** Forbids an entity to open with `I-` where the scheme calls for `B-`. Default false, as many models do that. */
  strict?: boolean;
}

export const tagOptions = {
  labels: unchecked,
  scheme: v.optional(v.picklist(SCHEMES)),
  strict: v.optional(v.boolean()),
};

/** rows: [subwords, width], for a text's own subwords. */
export type Logits = [words: readonly Range[], subwords: readonly Range[], rows: FloatArray, pooling: Pooling];

export interface TagDecoder {
  readonly width: number;
  decode(...logits: Logits): Span[];
  probabilities(...logits: Logits): ScoredSpan[];
}

export function tagDecoder(caller: string, { labels, scheme: given, strict = false }: TagDecoding): TagDecoder {
  const names = Object.keys(labels ?? {}).map((_, index) => (labels as Record<number, unknown>)[index]);
  if (typeof labels !== 'object' || names.length === 0 || !names.every((name) => typeof name === 'string')) {
    throw new OptionError(`${caller}: labels must give a name for each index from 0 on, but are ${quote(labels)}`);
  }
  const { tags, scheme } = readLabels(caller, names, given);
  // Without a tag for one-word spans, as in BIOE, a model marks them by B alone.
  const loneB = !strict && ['BIOES', 'BILOU'].includes(scheme) && !tags.some((tag) => /^[SU]/.test(tag));
  const step = (previous: string | undefined, next: string | undefined): number => {
    const opens = !strict && next?.[0] === 'I' && canFollow(scheme, previous, `B${next.slice(1)}`);
    const closes = loneB && previous?.[0] === 'B' && (next === undefined || /^[OB]/.test(next));
    return opens || closes || canFollow(scheme, previous, next) ? 0 : -Infinity;
  };
  const crf = new Crf({
    tags: tags.map((_, index) => String(index)),
    transitions: tags.map((previous) => tags.map((next) => step(previous, next))),
    start: tags.map((tag) => step(undefined, tag)),
    end: tags.map((tag) => step(tag, undefined)),
  });
  const parsed = tags.map(parseTag);
  const width = tags.length;

  const score = (...[allWords, subwords, rows, pooling]: Logits): { words: Range[]; emissions: Scores } => {
    const words = seenWords(allWords, subwords);
    const data = pool(rows, width, poolingRanges(words, subwords, pooling));
    return { words, emissions: { data, shape: [words.length, width] } };
  };

  return {
    width,
    probabilities(...logits) {
      const { words, emissions } = score(...logits);
      return words.length === 0 ? [] : tokenProbabilities(words, parsed, crf.marginals(emissions).data);
    },
    decode(...logits) {
      const { words, emissions } = score(...logits);
      if (words.length === 0) return [];
      const { path } = crf.viterbi(emissions);
      const spans = chunk(path.map((tag) => parsed[tag]));
      if (spans.length === 0) return [];
      const marginals = crf.marginals(emissions).data;
      for (const span of spans) {
        let sum = 0;
        for (let word = span.startToken; word < span.endToken; word++) sum += marginals[word * width + path[word]];
        span.score = Math.min(1, sum / (span.endToken - span.startToken));
      }
      return flatSpans(words, spans);
    },
  };
}
