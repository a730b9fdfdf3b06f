// From each word's probability to spans.
import * as v from 'valibot';
import { OptionError, quote, ToxspanError } from '../common/errors.js';
import { parseOptions, probability } from '../common/schema.js';
import { solidTokens } from '../spans/align.js';
import { checkLabelKeys, describeSpan } from '../spans/check.js';
import type { ScoredSpan } from '../spans/types.js';
import { expectedF1s } from './expected-f1.js';
import { gateScore, joinMarked, markByThreshold } from './mark.js';

export const RULES = ['threshold', 'expected-f1'] as const;

/** How words' probabilities become spans. */
export interface DecodingOptions {
  /**
   * `threshold`, the default, marks each word that reaches one. `expected-f1` marks the likeliest words, as many as give
   * the best expected F1. That is the best of all sets when the words are equally long.
   */
  rule?: 'threshold' | 'expected-f1';
  /** For the rule `threshold`; 0.5 if left out. */
  threshold?: number;
  /** Decides apart whether a text has spans at all: it has if its `textScore`, or else its likeliest word, reaches this. */
  gate?: number;
}

export const Decoding = v.strictObject({
  rule: v.optional(v.picklist(RULES)),
  threshold: v.optional(probability),
  gate: v.optional(probability),
});

const DECODING_NAMES = Object.keys(Decoding.entries) as (keyof DecodingOptions)[];

/** Whether the options ask for anything. */
export const decodes = (options: DecodingOptions): boolean =>
  DECODING_NAMES.some((name) => options[name] !== undefined);

export function parseDecoding(caller: string, options: unknown): DecodingOptions {
  const decoding = parseOptions(caller, Decoding, options);
  if (decoding.rule === 'expected-f1' && decoding.threshold !== undefined) {
    throw new OptionError(`${caller}: the rule expected-f1 takes no threshold`);
  }
  return decoding;
}

const SCORES = ['score', 'textScore'] as const;

export function checkWords(caller: string, words: readonly ScoredSpan[]): void {
  solidTokens(caller, words);
  checkLabelKeys(caller, words);
  for (const word of words) {
    for (const key of word.textScore === undefined ? SCORES.slice(0, 1) : SCORES) {
      const value = word[key];
      if (typeof value === 'number' && value >= 0 && value <= 1) continue;
      throw new ToxspanError(`${caller}: word ${describeSpan(word)} has the ${key} ${quote(value)}, not a probability`);
    }
  }
}

function markByExpectedF1(words: readonly ScoredSpan[], gate: number | undefined): boolean[] {
  const length = (i: number): number => words[i].end - words[i].start;
  const order = [...words.keys()].sort((a, b) => words[b].score - words[a].score || length(b) - length(a));
  const marked = words.map(() => false);
  if (gate !== undefined && gateScore(words) < gate) return marked;
  const expected = expectedF1s(order.map((i) => words[i]));
  let best = gate === undefined ? 0 : 1;
  for (let count = best + 1; count < expected.length; count++) if (expected[count] > expected[best]) best = count;
  for (const i of order.slice(0, best)) marked[i] = true;
  return marked;
}

/**
 * Marks words by their probabilities. Marked neighbours of one label make one span, with the highest of their scores,
 * unless the later one has `opens`.
 *
 * @param words all words of a text, in order, as `probabilities` gives them
 * @example decodeProbabilities([{ start: 0, end: 3, score: 0.2 }, { start: 4, end: 8, score: 0.9 }]) // [4, 8)
 */
export function decodeProbabilities(words: readonly ScoredSpan[], options: DecodingOptions = {}): ScoredSpan[] {
  const { rule, threshold = 0.5, gate } = parseDecoding('decodeProbabilities', options);
  checkWords('decodeProbabilities', words);
  const solid = words.filter(({ start, end }) => start < end);
  const marked = rule === 'expected-f1' ? markByExpectedF1(solid, gate) : markByThreshold(solid, threshold, gate);
  return joinMarked(solid, marked, (span, word, follows) => follows && !word.opens && span.label === word.label);
}
