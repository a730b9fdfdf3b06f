// Averages opinions on one text character by character, so that they need not agree on its words.
import { byPosition } from '../spans/algebra.js';
import type { ScoredSpan, Span } from '../spans/types.js';

/** Spans as a sure opinion on the whole text: 1 inside them and 0 outside. `soft` keeps their scores. */
export function asOpinion(text: string, spans: readonly Span[], soft = false): ScoredSpan[] {
  const pieces: ScoredSpan[] = [];
  let at = 0;
  for (const { start, end, label, score = 1 } of spans.toSorted(byPosition)) {
    if (start > at) pieces.push({ start: at, end: start, score: 0 });
    if (end > at) pieces.push({ start: Math.max(start, at), end, label, score: soft ? score : 1 });
    at = Math.max(at, end);
  }
  return at < text.length ? [...pieces, { start: at, end: text.length, score: 0 }] : pieces;
}

/** The weighted mean of the `textScore` of those opinions that have one. */
export function averageTextScore(
  opinions: readonly (readonly ScoredSpan[])[],
  weights: readonly number[] = opinions.map(() => 1),
): number | undefined {
  let [sum, total] = [0, 0];
  opinions.forEach(([first], member) => {
    if (first?.textScore === undefined) return;
    sum += weights[member] * first.textScore;
    total += weights[member];
  });
  return total > 0 ? Math.min(1, sum / total) : undefined;
}

/**
 * Cuts the text wherever any opinion does, and gives each piece the weighted mean of its probabilities, with the label
 * that has most of it. White space between pieces is left out. O(pieces × opinions).
 */
export function averageOpinions(
  text: string,
  opinions: readonly (readonly ScoredSpan[])[],
  weights: readonly number[] = opinions.map(() => 1),
): ScoredSpan[] {
  const cuts = Int32Array.from(new Set(opinions.flat().flatMap(({ start, end }) => [start, end]))).sort();
  const total = weights.reduce((a, b) => a + b, 0);
  const positions = opinions.map(() => 0);
  const pieces: ScoredSpan[] = [];
  for (let cut = 1; cut < cuts.length; cut++) {
    const rest = text.slice(cuts[cut - 1], cuts[cut]).trimStart();
    if (!rest) continue;
    const start = cuts[cut] - rest.length;
    const shares = new Map<string | undefined, number>();
    opinions.forEach((words, member) => {
      while (words[positions[member]]?.end <= start) positions[member]++;
      const word = words[positions[member]];
      if (word?.start <= start) shares.set(word.label, (shares.get(word.label) ?? 0) + weights[member] * word.score);
    });
    if (shares.size === 0) continue;
    const score = Math.min(1, [...shares.values()].reduce((a, b) => a + b) / total);
    shares.delete(undefined);
    const [label] = [...shares].reduce((best, next) => (next[1] > best[1] ? next : best), [undefined, -1]);
    pieces.push({ start, end: start + rest.trimEnd().length, ...(label && { label }), score });
  }
  return pieces;
}
