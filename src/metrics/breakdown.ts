// The SemEval F1 on groups of spans: by length and by word list, as in the paper's Tables 7 and 8.

import * as v from 'valibot';
import { noOptions } from '../common/choices.js';
import { OptionError, quote } from '../common/errors.js';
import { mean } from '../common/mean.js';
import { parseOptions } from '../common/schema.js';
import { firstIndex } from '../spans/algebra.js';
import type { Example, Range, Span } from '../spans/types.js';
import { mapPosts, scorePost } from './spans.js';

/** SemEval's F1 on one kind of span. */
export interface GroupScore {
  /** Posts with a gold or predicted span in the group. The others are left out, or they would all score 1. */
  posts: number;
  /** null when there are no such posts. */
  f1: number | null;
}

/** @inline */
type Predictions = readonly (readonly Span[])[];

function scoreGroup(
  caller: string,
  gold: readonly Example[],
  predicted: Predictions,
  testFor: (text: string) => (span: Span) => boolean,
): GroupScore {
  const scores = mapPosts(caller, gold, predicted, ({ text, spans }, found) => {
    const belongs = testFor(text);
    const [wanted, kept] = [spans, found].map((side) => side.filter(belongs));
    return wanted.length + kept.length === 0 ? [] : [scorePost({ text, spans: wanted }, kept).f1];
  }).flat();
  return { posts: scores.length, f1: scores.length === 0 ? null : mean(scores) };
}

/** Finds the words between white space that a span meets, as [first, after last), in O(log words) however long it is. */
function wordFinder(text: string): { words: Range[]; find(span: Span): [number, number] } {
  const words = Array.from(text.matchAll(/\S+/g), ({ 0: word, index }) => ({ start: index, end: index + word.length }));
  return {
    words,
    find({ start, end }) {
      const first = firstIndex(words.length, (i) => words[i].end > start);
      return [first, start === end ? first : firstIndex(words.length, (i) => words[i].start >= end)];
    },
  };
}

const rises = (from: number[]): boolean =>
  from.every((least, group) => Number.isInteger(least) && least > (from[group - 1] ?? 0));
const LengthOptions = v.strictObject({
  from: v.optional(
    v.pipe(v.array(v.number()), v.check(rises, 'must be a list of rising whole numbers from 1')),
    [1, 2, 5],
  ),
});

/**
 * F1 on the spans of each length, counted in words between white space. Gold and predicted spans are each grouped by
 * their own length. `from` holds each group's least length: the default gives 1, 2 to 4, and 5 or more.
 */
export function scoreByLength(
  gold: readonly Example[],
  predicted: Predictions,
  options: { from?: readonly number[] } = {},
): (GroupScore & { words: string })[] {
  const { from } = parseOptions('scoreByLength', LengthOptions, options);
  return from.map((least, group) => {
    const most = (from[group + 1] ?? Infinity) - 1;
    const score = scoreGroup('scoreByLength', gold, predicted, (text) => {
      const { find } = wordFinder(text);
      return (span) => {
        const [first, after] = find(span);
        const length = Math.max(1, after - first);
        return length >= least && length <= most;
      };
    });
    return { words: most === Infinity ? `${least}+` : most === least ? `${least}` : `${least}-${most}`, ...score };
  });
}

/** F1 on the spans that are one of `words`, whatever their letter case, and on all other spans. */
export function scoreByWords(
  gold: readonly Example[],
  predicted: Predictions,
  words: readonly string[],
): { listed: GroupScore; others: GroupScore } {
  noOptions('scoreByWords', arguments[3]);
  if (!Array.isArray(words) || words.some((word) => typeof word !== 'string')) {
    throw new OptionError(`scoreByWords: words must be a list of strings, but is ${quote(words)}`);
  }
  const list = new Set(words.map((word) => word.trim().toLowerCase()));
  const longest = [...list].reduce((most, word) => Math.max(most, word.length), 0);
  const group = (listed: boolean): GroupScore =>
    scoreGroup('scoreByWords', gold, predicted, (text) => {
      const { words: own, find } = wordFinder(text);
      return (span) => {
        const [first, after] = find(span);
        const trimmed =
          first < after
            ? text.slice(Math.max(span.start, own[first].start), Math.min(span.end, own[after - 1].end))
            : '';
        // Lower case is never shorter, so a long span need not be read.
        return listed === (trimmed.length <= longest && list.has(trimmed.toLowerCase()));
      };
    });
  return { listed: group(true), others: group(false) };
}
