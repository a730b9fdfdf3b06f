// Words' probabilities as the spans that `softTargets` trains on.
import type { ScoredSpan } from '../spans/types.js';

/**
 * Words without a chance are left out. The gap between two others goes to the less likely one, so they touch, and are
 * one span at every cut-off that keeps both.
 */
export function softSpans(words: readonly ScoredSpan[]): ScoredSpan[] {
  const spans: ScoredSpan[] = [];
  words.forEach(({ start, end, label, score }, i) => {
    if (score === 0) return;
    const last = words[i - 1]?.score > 0 && words[i - 1].label === label ? spans.at(-1) : undefined;
    if (last && last.score <= score) last.end = last.score === score ? end : start;
    if (last?.score !== score) spans.push({ start: last?.end ?? start, end, ...(label && { label }), score });
  });
  return spans;
}
