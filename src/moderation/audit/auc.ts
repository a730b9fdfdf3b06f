// The area under the ROC curve.
import { mean } from '../../common/mean.js';
import { firstIndex } from '../../spans/algebra.js';

/**
 * The chance that a positive outscores a negative, where a tie counts half. NaN without both. O(n log n).
 *
 * @example auc([0.9, 0.4], [0.4, 0.1]) // 0.875
 */
export function auc(positives: readonly number[], negatives: readonly number[]): number {
  const sorted = Float64Array.from(negatives).sort();
  const before = (passes: (score: number) => boolean): number => firstIndex(sorted.length, (i) => passes(sorted[i]));
  const wins = positives.map((score) => (before((other) => other >= score) + before((other) => other > score)) / 2);
  return mean(wins) / sorted.length;
}
