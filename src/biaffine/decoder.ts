// Turns the scores of all spans into a consistent set of spans.

import * as v from 'valibot';
import { OptionError, ToxspanError } from '../common/errors.js';
import { MAX_SPAN_SCORES } from '../common/limits.js';
import { parseOptions, probability } from '../common/schema.js';
import { Padded, type Padding, readPadding } from '../kernels/padding.js';
import { readScores, type ScoresInput } from '../kernels/scores.js';
import type { SpanMatrix } from '../kernels/span-scan.js';
import type { TokenSpan } from '../spans/types.js';
import { bestLabel, cellOf, findCandidates, probabilityOf, withoutPadding } from './candidates.js';
import { chooseExact } from './exact.js';
import { chooseGreedy } from './greedy.js';

/** The options of `BiaffineSpanDecoder`. */
export interface BiaffineSpanDecoderOptions {
  /** Names for the classes from 1 up. Without them, several such classes are labelled `1`, `2` and so on. */
  labels?: readonly string[];
  /** Lets a span lie inside another. Crossing spans always clash. False if left out. */
  nested?: boolean;
  /** The most tokens in a span. No limit if left out. */
  maxWidth?: number;
  /** The probability that a span's best label must reach. Without it, that label must outscore class 0. */
  threshold?: number;
  /**
   * `greedy`, the default, takes spans by raw score, as the paper does; ties go by start and then end. `exact` finds
   * the non-overlapping set with the greatest total lead over class 0 or, given a threshold, with the most
   * probability above it.
   */
  strategy?: 'greedy' | 'exact';
}

const Options = v.strictObject({
  labels: v.optional(v.array(v.string())),
  nested: v.optional(v.boolean()),
  maxWidth: v.optional(
    v.pipe(
      v.number(),
      v.check((width) => width >= 1 && Math.floor(width) === width, 'must be a whole number from 1 up'),
    ),
  ),
  threshold: v.optional(probability),
  strategy: v.optional(v.picklist(['greedy', 'exact'])),
});
const DecodeOptions = v.strictObject({ layout: v.optional(v.picklist(['square', 'banded'])), ...Padded.entries });

/** Stands in for the infinite lead over a class 0 of -Infinity, so that sums can still be compared. */
const CERTAIN_LEAD = 1e9;

/**
 * Time and memory are at worst linear in the number of scores.
 *
 * @example
 * const scores = [[[0, 2], [0, 1]], [[0, 0], [1, 0]]];
 * new BiaffineSpanDecoder().decode(scores) // [{ startToken: 0, endToken: 1, score: 0.881 }]
 */
export class BiaffineSpanDecoder {
  readonly #options: BiaffineSpanDecoderOptions;

  constructor(options: BiaffineSpanDecoderOptions = {}) {
    this.#options = parseOptions('BiaffineSpanDecoder', Options, options);
    if (options.nested && options.strategy === 'exact') {
      throw new OptionError('BiaffineSpanDecoder: strategy must be greedy for nested spans, but is "exact"');
    }
  }

  /**
   * Returns spans by start, then end. Each one's `score` is its label's softmax probability.
   *
   * @param scores [length, length, classes] by first token, last token and class, where class 0 is "no span". With
   * the `banded` layout, [length, width, classes] by first token, number of further tokens and class. Cells that are
   * no span, or one wider than `maxWidth`, are never read. Nor are those that begin or end on padding. A leading
   * batch axis of 1 is allowed.
   */
  decode(scores: ScoresInput, options: { layout?: 'square' | 'banded' } & Padding = {}): TokenSpan[] {
    const { layout } = parseOptions('BiaffineSpanDecoder.decode', DecodeOptions, options);
    const { labels, nested = false, threshold, strategy } = this.#options;
    const padded = this.#read(scores, layout === 'banded');
    const matrix = withoutPadding(
      padded,
      readPadding('BiaffineSpanDecoder.decode', options, undefined, padded.length)[0],
    );
    const candidates = findCandidates(matrix, threshold, !nested && strategy !== 'exact');
    const { firsts, lasts, scores: raw } = candidates;
    const gain = (index: number): number => {
      const cell = cellOf(matrix, firsts[index], lasts[index]);
      if (threshold !== undefined) return probabilityOf(matrix, cell, raw[index]) - threshold;
      return matrix.data[cell] === -Infinity ? CERTAIN_LEAD : raw[index] - matrix.data[cell];
    };
    const chosen =
      strategy === 'exact' ? chooseExact(candidates, matrix.length, gain) : chooseGreedy(candidates, matrix, nested);
    return chosen.map((index) => {
      const startToken = firsts[index];
      const endToken = lasts[index] + 1;
      const cell = cellOf(matrix, startToken, endToken - 1);
      const score = probabilityOf(matrix, cell, raw[index]);
      if (!labels && matrix.classes === 2) return { startToken, endToken, score };
      const best = bestLabel(matrix, cell);
      return { startToken, endToken, label: labels ? labels[best - 1] : String(best), score };
    });
  }

  #read(scores: ScoresInput, banded: boolean): SpanMatrix {
    const what = 'BiaffineSpanDecoder.decode: scores';
    const { labels, maxWidth = Infinity } = this.#options;
    const axes = ['length', banded ? 'width' : 'length', 'classes'];
    const { data, shape } = readScores(what, scores, axes, ['1', ...axes]);
    const [length, columns, classes] = shape.slice(-3);
    let problem: string | undefined;
    if (shape.length > 3 && shape[0] !== 1) problem = 'a batch must hold one text; decode each apart';
    else if (data.length > MAX_SPAN_SCORES)
      problem = `that is past the limit of ${MAX_SPAN_SCORES} scores; split the text or use a narrower band`;
    else if (!banded && columns !== length) problem = "the first two axes must be equal, unless the layout is 'banded'";
    else if (length > 0 && classes < 2) problem = 'it needs class 0, "no span", and at least one more';
    else if (length > 0 && labels && classes !== labels.length + 1)
      problem = `"no span" and the labels (${labels.join(', ')}) make ${labels.length + 1} classes`;
    if (problem) throw new ToxspanError(`${what} has the shape [${shape.join(', ')}], but ${problem}`);
    return {
      data,
      length,
      classes,
      banded,
      width: Math.min(columns, maxWidth),
      rowStep: (banded ? columns : columns + 1) * classes,
    };
  }
}
