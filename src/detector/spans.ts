// From scored words to the spans that a detector returns.
import { markByThreshold, topScore } from '../decoding/mark.js';
import type { Span } from '../spans/types.js';
import type { Mode } from './format.js';
import type { ScoredWord, ToxicLabel } from './scorer.js';

/** `score` is the probability of the span's likeliest word, and `label` is that word's. */
export interface ToxicSpan extends Span {
  score: number;
  label: ToxicLabel;
}

/** The score that a word of this text must reach. */
export const thresholdFor = ({ threshold, gate, relative }: Mode, words: readonly ScoredWord[]): number =>
  relative ? threshold * Math.max(gate, topScore(words)) : threshold;

/** Marked words make one span where only spaces, or a hyphen or apostrophe, part them. */
export function toSpans(text: string, words: readonly ScoredWord[], threshold: number, gate: number): ToxicSpan[] {
  const spans: ToxicSpan[] = [];
  const marked = markByThreshold(words, threshold, gate);
  words.forEach(({ start, end, score, label }, i) => {
    if (!marked[i] || score === 0) return;
    const last = spans.at(-1);
    if (last && start - last.end < 9 && /^(?: *|[-'’])$/.test(text.slice(last.end, start))) {
      Object.assign(last, score > last.score ? { end, label, score } : { end });
    } else spans.push({ start, end, label, score });
  });
  return spans;
}
