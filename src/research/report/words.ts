// Counts the words that a system misses, and those that it flags wrongly.
import { tokenize } from '../../preprocess/tokenize.js';
import { firstIndex, mergeSpans } from '../../spans/algebra.js';
import type { Example, Range, Span } from '../../spans/types.js';

export interface WordErrors {
  /** In lower case. */
  word: string;
  errors: number;
  /** How often the word is in a gold span, for a miss; how often it is flagged, for a wrong flag. */
  outOf: number;
  /** The F1 lost to these errors, summed over posts. Each post's loss is shared evenly among its wrong words. */
  cost: number;
  /** The rows in which they occur. */
  posts: number[];
}

function touching(spans: readonly Span[]): (word: Range) => boolean {
  const cover = mergeSpans(spans.map(({ start, end }) => ({ start, end })));
  return ({ start, end }) => cover[firstIndex(cover.length, (index) => cover[index].end > start)]?.start < end;
}

/**
 * The `most` costly words of each kind. A word counts as marked if a span covers any of it. Ranking by count instead
 * would fill the list with common words, from the few gold spans that cover whole sentences.
 */
export function wordErrors(
  gold: readonly Example[],
  predicted: readonly (readonly Span[])[],
  f1s: readonly number[],
  most: number,
): { missed: WordErrors[]; wrong: WordErrors[] } {
  const tallies = [new Map<string, WordErrors>(), new Map<string, WordErrors>()];
  for (const [post, { text, spans, tokens }] of gold.entries()) {
    if (spans.length + predicted[post].length === 0) continue;
    const sides = [spans, predicted[post]].map(touching);
    const faults: WordErrors[] = [];
    for (const token of tokens ?? tokenize(text)) {
      const marked = sides.map((touches) => touches(token));
      if (!marked.includes(true) || !/[\p{L}\p{N}\p{Extended_Pictographic}]/u.test(token.text)) continue;
      const word = token.text.toLowerCase();
      for (const [side, tally] of tallies.entries()) {
        if (!marked[side]) continue;
        const entry = tally.get(word) ?? { word, errors: 0, outOf: 0, cost: 0, posts: [] };
        tally.set(word, entry);
        entry.outOf++;
        if (!marked[1 - side]) faults.push(entry);
      }
    }
    for (const entry of faults) {
      entry.errors++;
      entry.cost += (1 - f1s[post]) / faults.length;
      if (entry.posts.at(-1) !== post) entry.posts.push(post);
    }
  }
  const [missed, wrong] = tallies.map((tally) =>
    [...tally.values()]
      .filter(({ errors }) => errors > 0)
      .sort((a, b) => b.cost - a.cost)
      .slice(0, most),
  );
  return { missed, wrong };
}
