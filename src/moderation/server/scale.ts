// Puts the shipped detectors' attributes on Perspective's scale. bench/perspective-scale.ts fits scales.json.
import type { Attribute } from '../../detector/attributes.js';
import scales from './scales.json';

/** Pairs of our score and Perspective's. Both rise, and lie strictly between 0 and 1. */
export type Knots = readonly (readonly number[])[];

export type Scale = Record<Attribute, Knots>;

/** A map holds only for the weights that it was fitted to, so it is found by the detector's id. */
export const scaleOf = (model: string): Scale | undefined =>
  Object.values<{ model: string; knots: Scale }>(scales).find((scale) => scale.model === model)?.knots;

/** Follows straight lines from (0, 0) through the knots to (1, 1). Without knots, the score stays as it is. */
export function onScale(knots: Knots, score: number): number {
  const [fromOurs, fromTheirs] = knots.findLast(([ours]) => ours <= score) ?? [0, 0];
  const [toOurs, toTheirs] = knots.find(([ours]) => ours > score) ?? [1, 1];
  return Math.min(toTheirs, fromTheirs + ((toTheirs - fromTheirs) * (score - fromOurs)) / (toOurs - fromOurs));
}
