// Marks words by a threshold, and joins marked words into spans. Nothing here checks its input.
import { absorb } from '../spans/algebra.js';
import type { ScoredSpan } from '../spans/types.js';

/** The likeliest word's probability; 0 for no words. */
export const topScore = (words: readonly ScoredSpan[]): number =>
  words.reduce((most, { score }) => Math.max(most, score), 0);

/** What a gate reads: a whole-text head's probability, or else the likeliest word's probability. */
export const gateScore = (words: readonly ScoredSpan[]): number => words[0]?.textScore ?? topScore(words);

export const withTextScore = (words: ScoredSpan[], textScore: number | undefined): ScoredSpan[] =>
  textScore === undefined ? words : words.map((word) => ({ ...word, textScore }));

/** With a `gate`, nothing is marked unless the text reaches it, and then the likeliest word always is. */
export function markByThreshold(words: readonly ScoredSpan[], threshold: number, gate?: number): boolean[] {
  const top = topScore(words);
  const open = gate === undefined ? top >= threshold : gateScore(words) >= gate;
  return words.map(({ score }) => open && score >= Math.min(threshold, top));
}

/** Whether a marked word goes on with the span before it. `follows` says that the word before it is marked too. */
type JoinRule = (span: ScoredSpan, word: ScoredSpan, follows: boolean) => boolean;

const neighboursOfOneLabel: JoinRule = (span, word, follows) => follows && span.label === word.label;

/** Words that share characters make one span. So do those that the rule joins, under the label of the likeliest. */
export function joinMarked(
  words: readonly ScoredSpan[],
  marked: readonly boolean[],
  joins = neighboursOfOneLabel,
): ScoredSpan[] {
  const spans: ScoredSpan[] = [];
  words.forEach((word, i) => {
    if (!marked[i]) return;
    const { start, end, label, score } = word;
    const last = spans.at(-1);
    if (last && start < last.end) absorb(last, word);
    else if (last && joins(last, word, marked[i - 1])) {
      if (label && score > last.score) last.label = label;
      absorb(last, word);
    } else spans.push({ start, end, ...(label && { label }), score });
  });
  return spans;
}
