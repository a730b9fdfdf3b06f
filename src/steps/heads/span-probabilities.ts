// From a span model's scores to each token's probability of lying in a span.
import type { ScoredSpan } from '../../spans/types.js';
import type { TokenizedText } from '../types.js';
import type { SpanOutput } from './biaffine-decoder.js';

/** Flat spans that share a token exclude each other, so their probabilities add up. The sum is capped at 1. */
export function spanProbabilities({ scores, labels }: SpanOutput, { tokens }: TokenizedText): ScoredSpan[] {
  const [length, width, classes] = scores.shape;
  const { data } = scores;
  const sums = new Float64Array(length * classes);
  const odds = new Float64Array(classes);
  for (let first = 0; first < length; first++) {
    // Going from the longest span down, this holds all that start at `first` and reach `last`.
    const reaching = new Float64Array(classes);
    for (let last = Math.min(length, first + width) - 1; last >= first; last--) {
      const cell = (first * width + last - first) * classes;
      let top = data[cell];
      let total = 0;
      for (let label = 1; label < classes; label++) top = Math.max(top, data[cell + label]);
      for (let label = 0; label < classes; label++) {
        odds[label] = Math.exp(data[cell + label] - top);
        total += odds[label];
      }
      for (let label = 1; label < classes; label++) {
        reaching[label] += odds[label] / total;
        sums[last * classes + label] += reaching[label];
      }
    }
  }
  return tokens.map(({ start, end }, token) => {
    const shares = sums.subarray(token * classes + 1, (token + 1) * classes);
    const label = labels[shares.indexOf(Math.max(...shares))];
    const score = shares.reduce((a, b) => a + b);
    return { start, end, ...(label && { label }), score: Math.min(1, score) };
  });
}
