// Marks words by a threshold, and joins marked words into spans. Nothing here checks its input.
import { absorb } from '../spans/algebra.js';
import type { ScoredSpan } from '../spans/types.js';

/** The likeliest word's probability; 0 for no words. */
export const topScore = (words: readonly ScoredSpan[]): number =>
  words.reduce((most, { score }) => Math.max(most, score), 0);

/** Nothing is marked unless the likeliest word reaches `gate`, and then that word always is. */
export function markByThreshold(words: readonly ScoredSpan[], threshold: number, gate = threshold): boolean[] {
  const top = topScore(words);
  return words.map(({ score }) => top >= gate && score >= Math.min(threshold, top));
}

/** Marked neighbours of one label make one span, and so do words that share characters. */
export function joinMarked(words: readonly ScoredSpan[], marked: readonly boolean[]): ScoredSpan[] {
  const spans: ScoredSpan[] = [];
  words.forEach((word, i) => {
    if (!marked[i]) return;
    const { start, end, label, score } = word;
    const last = spans.at(-1);
    if (last && (start < last.end || (marked[i - 1] && last.label === label))) absorb(last, word);
    else spans.push({ start, end, ...(label && { label }), score });
  });
  return spans;
}
