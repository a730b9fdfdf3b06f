// Fits a detector's levels again after it has learned more: all move by one step, in log odds.
import { LEARNED } from '../../detector/attributes.js';
import type { Calibration } from '../../detector/model.js';
import type { Analysis } from '../../detector/show.js';
import { logistic, logit } from '../../kernels/logistic.js';

/** How far a text is past the nearest level. It is flagged for as long as the levels move by no more than that. */
export function marginOf(
  { score, attributes }: Pick<Analysis, 'score' | 'attributes'>,
  { anyText, attributes: levels }: Calibration,
): number {
  return Math.max(
    logit(score) - logit(anyText.gate),
    ...LEARNED.map((name, i) => logit(attributes[name]) - logit(levels[i].flagFrom)),
  );
}

export function moved<T extends Calibration>(model: T, step: number): T {
  const move = (level: number): number => (step === 0 ? level : logistic(logit(level) + step));
  const { anyText, attributes } = model;
  return {
    ...model,
    anyText: {
      ...anyText,
      threshold: anyText.relative ? anyText.threshold : move(anyText.threshold),
      gate: move(anyText.gate),
    },
    attributes: attributes.map((curve) => ({ ...curve, flagFrom: move(curve.flagFrom) })),
  };
}

const STEPS = Array.from({ length: 41 }, (_, i) => (i - 20) / 10);
/** A verdict near a level counts in part, and a large step costs a little, so that a few texts cannot carry it far. */
const SHARPNESS = 4;
const PULL = 0.5;

/** The step that makes the fewest mistakes, each counted by its `weight`. */
export function bestStep(texts: readonly { margin: number; wanted: boolean; weight: number }[]): number {
  const costs = STEPS.map((step) =>
    texts.reduce(
      (sum, { margin, wanted, weight }) =>
        sum + weight * logistic(SHARPNESS * (wanted ? step - margin : margin - step)),
      PULL * step ** 2,
    ),
  );
  return STEPS[costs.indexOf(Math.min(...costs))];
}
