// Counts of entities by label, and the precision, recall and F1 that follow from them.

/** Three ratios, each from 0 to 1. */
export interface PrecisionRecall {
  precision: number;
  recall: number;
  f1: number;
}

/** The entities in the gold, in the predictions, and in both. */
export interface EntityCounts {
  gold: number;
  predicted: number;
  /** Under `partial` matching, an overlap adds a half. */
  correct: number;
}

/** A ratio with nothing under the line is 0, as in seqeval. */
export interface EntityScores {
  /** Over all entities. */
  micro: PrecisionRecall & EntityCounts;
  /** The mean over the labels that either side uses. */
  macro: PrecisionRecall;
  /** The mean over labels, weighted by their gold counts. */
  weighted: PrecisionRecall;
  /** Entities without a label are under `''`. */
  labels: Record<string, PrecisionRecall & EntityCounts>;
}

const ratio = (part: number, whole: number): number => (whole === 0 ? 0 : part / whole);

function withRatios({ gold, predicted, correct }: EntityCounts): PrecisionRecall & EntityCounts {
  const f1 = ratio(2 * correct, gold + predicted);
  return { precision: ratio(correct, predicted), recall: ratio(correct, gold), f1, gold, predicted, correct };
}

export class Tally {
  readonly #counts = new Map<string, EntityCounts>();

  /** The label's counts, for the caller to raise. */
  of(label: string): EntityCounts {
    let counts = this.#counts.get(label);
    if (!counts) {
      counts = { gold: 0, predicted: 0, correct: 0 };
      this.#counts.set(label, counts);
    }
    return counts;
  }

  /** `all` counts over all labels, where that is not their sum, because an entity may match one of another label. */
  scores(all?: EntityCounts): EntityScores {
    const labels = [...this.#counts]
      .filter(([, counts]) => counts.gold + counts.predicted > 0)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([label, counts]) => [label, withRatios(counts)] as const);
    const sum = (value: (scores: PrecisionRecall & EntityCounts) => number): number =>
      labels.reduce((total, [, scores]) => total + value(scores), 0);
    const total = (key: keyof EntityCounts): number => sum((counts) => counts[key]);
    const average = (weight: (counts: EntityCounts) => number): PrecisionRecall => {
      const mean = (key: keyof PrecisionRecall): number =>
        ratio(
          sum((scores) => scores[key] * weight(scores)),
          sum(weight),
        );
      return { precision: mean('precision'), recall: mean('recall'), f1: mean('f1') };
    };
    return {
      micro: withRatios(all ?? { gold: total('gold'), predicted: total('predicted'), correct: total('correct') }),
      macro: average(() => 1),
      weighted: average((counts) => counts.gold),
      labels: Object.fromEntries(labels),
    };
  }
}
