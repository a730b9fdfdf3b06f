// Words' probabilities as the spans that `softTargets` trains on.
import type { ScoredSpan } from '../spans/types.js';

/**
 * Words without a chance are left out. The gap between two others goes to the less likely one, so they touch, and are
 * one span at every cut-off that keeps both. A word that `opens` a span is joined to none before it.
 */
export function softSpans(words: readonly ScoredSpan[]): ScoredSpan[] {
  const spans: ScoredSpan[] = [];
  words.forEach(({ start, end, label, score, opens }, i) => {
    if (score === 0) return;
    const last = !opens && words[i - 1]?.score > 0 && words[i - 1].label === label ? spans.at(-1) : undefined;
    if (last && last.score <= score) last.end = last.score === score ? end : start;
    if (last?.score === score) return;
    const touches = opens && spans.at(-1)?.end === start;
    spans.push({ start: last?.end ?? start, end, ...(label && { label }), score, ...(touches && { opens }) });
  });
  return spans;
}
