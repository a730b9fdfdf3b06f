// Fits a monotone map from one scorer's scale to another's, and measures how well two scorers agree.

import { mean } from '../src/common/mean.js';
import type { Knots } from '../src/moderation/server/scale.js';

/** The thresholds at which the two scales are tied together. Most comments score under 0.1. */
const LEVELS = [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];

/**
 * Quantile matching: at each level, as many comments pass on our scale as on theirs. A regression would pull every score
 * towards the mean, and high thresholds would then pass almost nothing.
 */
export function fitKnots(ours: readonly number[], theirs: readonly number[]): Knots {
  const sorted = ours.toSorted((a, b) => a - b);
  const knots: number[][] = [];
  for (const level of LEVELS) {
    const below = theirs.filter((score) => score < level).length;
    if (below === 0 || below === theirs.length) continue;
    const cut = Number(((sorted[below - 1] + sorted[below]) / 2).toPrecision(6));
    if (cut > (knots.at(-1)?.[0] ?? 0) && cut < 1) knots.push([cut, level]);
  }
  return knots;
}

/** Counted from the middle. Equal scores share a rank. O(n²). */
const ranks = (scores: readonly number[]): number[] =>
  scores.map((score) => mean(scores.map((other) => Math.sign(score - other))));

/** Spearman's. */
export function rankCorrelation(ours: readonly number[], theirs: readonly number[]): number {
  const [a, b] = [ranks(ours), ranks(theirs)];
  const product = (x: number[], y: number[]): number => mean(x.map((value, i) => value * y[i]));
  return product(a, b) / Math.sqrt(product(a, a) * product(b, b));
}
