// From the probabilities of tags to those of tokens.
import type { Range, ScoredSpan } from '../spans/types.js';
import { continues, leavesOpen, type Tag } from './schemes.js';

/**
 * Each token's probability of lying in a span, with its likeliest label. marginals: [tokens, tags]. A labelled token
 * `opens` a span if it and the token before are surely likelier to lie in two spans than in one.
 */
export function tokenProbabilities(
  tokens: readonly Range[],
  tags: readonly Tag[],
  marginals: ArrayLike<number>,
): ScoredSpan[] {
  let before: { score: number; open: number; label?: string } = { score: 0, open: 0 };
  return tokens.map(({ start, end }, token) => {
    const shares = new Map<string | undefined, number>();
    let [score, open, goesOn] = [0, 0, 0];
    tags.forEach((parsed, tag) => {
      const { prefix, label } = parsed;
      if (prefix === 'O') return;
      const share = marginals[token * tags.length + tag];
      shares.set(label, (shares.get(label) ?? 0) + share);
      score += share;
      if (leavesOpen(parsed)) open += share;
      if (continues(parsed)) goesOn += share;
    });
    const [label] = [...shares].reduce((best, next) => (next[1] > best[1] ? next : best), [undefined, -1]);
    // Both are marked with a chance of at least their scores' sum less 1, and share a span with at most `together`.
    const together = Math.min(before.open, goesOn);
    const opens = label && label === before.label && before.score + score - 1 > 2 * together;
    before = { score, open, label };
    return { start, end, ...(label && { label }), score: Math.min(1, score), ...(opens && { opens }) };
  });
}
