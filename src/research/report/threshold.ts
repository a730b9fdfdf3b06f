// Scores a system at each of a row of thresholds.
import { scorePost } from '../../metrics/spans.js';
import type { PrecisionRecall } from '../../metrics/tally.js';
import type { Example, Span } from '../../spans/types.js';

export type CurvePoint = PrecisionRecall & { threshold: number };

/** The points and what they were made from, or the reason why there are none. */
export interface Curve {
  points: CurvePoint[];
  note: string;
}

export const THRESHOLDS = Array.from({ length: 19 }, (_, index) => (index + 1) / 20);

const reaching = (spans: readonly Span[], threshold: number): Span[] =>
  spans.filter(({ score = 0 }) => score >= threshold);

/** What `spansAt` gives at each threshold. It is asked only where another number of the `candidates` reach it. */
export function atThresholds(candidates: readonly Span[], spansAt: (threshold: number) => Span[]): Span[][] {
  const known: Span[][] = [];
  return THRESHOLDS.map((threshold) => {
    const count = reaching(candidates, threshold).length;
    known[count] ??= spansAt(threshold);
    return known[count];
  });
}

/** Takes a post at a time, so that word probabilities need not be kept. */
export class CurveScorer {
  readonly #sums = THRESHOLDS.map((threshold) => ({ threshold, f1: 0, precision: 0, recall: 0 }));
  #posts = 0;

  /** @param predicted the post's spans at each threshold */
  add(gold: Example, predicted: readonly Span[][]): void {
    this.#posts++;
    let scores!: PrecisionRecall;
    for (const [i, sums] of this.#sums.entries()) {
      if (predicted[i] !== predicted[i - 1]) scores = scorePost(gold, predicted[i]);
      for (const key of ['f1', 'precision', 'recall'] as const) sums[key] += scores[key];
    }
  }

  result(): CurvePoint[] {
    const posts = this.#posts;
    return this.#sums.map(({ threshold, f1, precision, recall }) => ({
      threshold,
      f1: f1 / posts,
      precision: precision / posts,
      recall: recall / posts,
    }));
  }
}

/** For a file of predictions, where all that a threshold can do is drop spans. */
export function curveFromScores(gold: readonly Example[], predicted: readonly (readonly Span[])[]): Curve {
  const spans = predicted.flat();
  const unscored = spans.filter(({ score = -1 }) => !(score >= 0 && score <= 1)).length;
  if (spans.length === 0) return { points: [], note: 'No curve: the file predicts no spans.' };
  if (unscored > 0) {
    const cause = unscored < spans.length ? `${unscored} of the file’s ${spans.length} spans` : 'the file’s spans';
    return {
      points: [],
      note: `No curve: ${cause} have no score from 0 to 1. JSON Lines can hold scores, and a model gives probabilities.`,
    };
  }
  const scorer = new CurveScorer();
  for (const [post, example] of gold.entries()) {
    scorer.add(
      example,
      atThresholds(predicted[post], (threshold) => reaching(predicted[post], threshold)),
    );
  }
  return {
    points: scorer.result(),
    note: 'Keeps the spans whose score reaches the threshold. A low one cannot add spans that the file lacks.',
  };
}
