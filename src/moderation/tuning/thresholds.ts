// Chooses a threshold for each of several scores, to catch the most removed rows for a number of false alarms.

export interface Scored {
  removed: boolean;
  /** Each from 0 to 1. A row is flagged if any reaches its threshold. */
  scores: readonly number[];
}

export interface Choice {
  thresholds: number[];
  caught: number;
  alarms: number;
}

/** Thresholds are whole thousandths. */
const STEPS = 1000;

/** The rows that no threshold has flagged yet, by their step in each score. */
class Unflagged {
  readonly thresholds: number[];
  /** For each score and step, how many kept and removed rows are left there. */
  readonly #left: [kept: number, removed: number][][];
  readonly #rows: Scored[][][];
  readonly #flagged = new Set<Scored>();
  caught = 0;
  alarms = 0;

  constructor(rows: readonly Scored[], width: number) {
    const table = <T>(cell: () => T): T[][] => Array.from({ length: width }, () => Array.from({ length: STEPS }, cell));
    this.thresholds = new Array(width).fill(STEPS);
    this.#left = table(() => [0, 0]);
    this.#rows = table(() => []);
    for (const row of rows) {
      for (const [score, step] of stepsOf(row).entries()) {
        this.#left[score][step][+row.removed]++;
        this.#rows[score][step].push(row);
      }
    }
  }

  /** Of all ways to lower one threshold within the budget, the one that catches most for each false alarm. */
  bestMove(scores: readonly number[], budget: number): { score: number; to: number } | undefined {
    let best: { score: number; to: number; worth: number } | undefined;
    for (const score of scores) {
      let [alarms, caught] = [0, 0];
      for (let to = this.thresholds[score] - 1; to > 0; to--) {
        alarms += this.#left[score][to][0];
        caught += this.#left[score][to][1];
        if (this.alarms + alarms > budget) break;
        const worth = caught / (alarms + 1);
        if (worth > (best?.worth ?? 0)) best = { score, to, worth };
      }
    }
    return best;
  }

  lower(score: number, to: number): void {
    for (const row of this.#rows[score].slice(to, this.thresholds[score]).flat()) {
      if (this.#flagged.has(row)) continue;
      this.#flagged.add(row);
      this[row.removed ? 'caught' : 'alarms']++;
      for (const [each, step] of stepsOf(row).entries()) this.#left[each][step][+row.removed]--;
    }
    this.thresholds[score] = to;
  }

  /** The lowest threshold that raises no further false alarm. */
  floor(score: number): number {
    return Math.max(1, this.#left[score].findLastIndex(([kept]) => kept > 0) + 1);
  }
}

const stepsOf = ({ scores }: Scored): number[] => scores.map((score) => Math.min(STEPS - 1, Math.floor(score * STEPS)));

function search(rows: readonly Scored[], width: number, scores: readonly number[], budget: number): Choice {
  const state = new Unflagged(rows, width);
  for (let move = state.bestMove(scores, budget); move; move = state.bestMove(scores, budget))
    state.lower(move.score, move.to);
  // Where the rows leave room, a threshold goes to its middle, and to a half if it can. A kind of abuse that they
  // happen to lack is then still flagged, and a flagged text still has its spans.
  for (let score = 0; score < width; score++) {
    const floor = state.floor(score);
    state.lower(score, Math.min(Math.ceil((state.thresholds[score] + floor) / 2), Math.max(STEPS / 2, floor)));
  }
  return { thresholds: state.thresholds.map((step) => step / STEPS), caught: state.caught, alarms: state.alarms };
}

/**
 * A greedy search, which flags at most `budget` kept rows, and never catches fewer than the best single threshold does.
 * O(rows).
 */
export function chooseThresholds(rows: readonly Scored[], width: number, budget: number): Choice {
  const all = Array.from({ length: width }, (_, score) => score);
  return [...all.map((score) => [score]), all]
    .map((scores) => search(rows, width, scores, budget))
    .reduce((best, next) => ((next.caught - best.caught || best.alarms - next.alarms) > 0 ? next : best));
}
