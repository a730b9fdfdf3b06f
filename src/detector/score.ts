// The second step: from a network's logits to each word's probabilities.
import { logistic } from '../kernels/logistic.js';
import type { Calibration, Curve } from './model.js';
import { FIRST_ATTRIBUTE, type Logits, MARK, MARK_IN_TOXIC_POST } from './networks/outputs.js';
import type { Passage } from './reading/passages.js';
import { isScored, type Word } from './reading/word.js';

export const calibrate = ({ slope, intercept }: Curve, logit: number): number => logistic(slope * logit + intercept);

/** Punctuation has zeros. Few words' probabilities are ever needed, so each is worked out only when it is asked for. */
export class ScoredPassage implements Passage {
  readonly words: Word[];
  readonly from: number;
  readonly to: number;
  readonly #logits: Logits;
  readonly #curves: readonly Curve[];
  readonly #mode: Curve;
  readonly #mark: number;

  constructor({ words, from, to }: Passage, logits: Logits, calibration: Calibration, assumeToxic = false) {
    this.words = words;
    this.from = from;
    this.to = to;
    this.#logits = logits;
    this.#curves = calibration.attributes;
    this.#mode = assumeToxic ? calibration.toxicPost : calibration.anyText;
    this.#mark = assumeToxic ? MARK_IN_TOXIC_POST : MARK;
  }

  /** The log odds that raters would mark the word. */
  markOdds(word: number): number {
    const { values, step } = this.#logits;
    const { slope, intercept } = this.#mode;
    return isScored(this.words[word]) ? slope * values[word * step + this.#mark] + intercept : -Infinity;
  }

  mark(word: number): number {
    return logistic(this.markOdds(word));
  }

  /** The word's probability of the attribute at this place in `LEARNED`. */
  chance(word: number, attribute: number): number {
    const { values, step } = this.#logits;
    const logit = values[word * step + FIRST_ATTRIBUTE + attribute];
    return isScored(this.words[word]) ? calibrate(this.#curves[attribute], logit) : 0;
  }

  chances(word: number): number[] {
    return this.#curves.map((_, attribute) => this.chance(word, attribute));
  }

  /** Each of those at its highest among the passage's own words, but for the allowed ones. */
  highest(): number[] {
    const { values, step } = this.#logits;
    const curves = this.#curves;
    const odds = curves.map(() => -Infinity);
    for (let word = this.from; word < this.to; word++) {
      if (this.words[word].listed === 0 || !isScored(this.words[word])) continue;
      for (let i = 0, at = word * step + FIRST_ATTRIBUTE; i < curves.length; i++) {
        const own = curves[i].slope * values[at + i] + curves[i].intercept;
        if (own > odds[i]) odds[i] = own;
      }
    }
    return odds.map(logistic);
  }
}
