// What a detector needs of a model, whatever its network.
import type { Dictionary } from './reading/dictionary.js';
import type { ToxicLabel, Word } from './reading/word.js';

export type { ToxicLabel };

/** A calibrated probability is logistic(slope × logit + intercept). */
export interface Curve {
  slope: number;
  intercept: number;
}

/** How one of a word's outputs is read. A `relative` threshold is a share of the likeliest word's probability. */
export interface Mode extends Curve {
  threshold: number;
  gate: number;
  relative?: boolean;
}

/** What a network says of one passage. It holds until the network's next run, so it may be worked out on demand. */
export interface PassageOutputs {
  /** The word's logit in any text, or in a post that is known to be toxic. */
  logit(word: number, assumeToxic: boolean): number;
  label(word: number): ToxicLabel;
  /** The passage's calibrated logits, in the order of `LEARNED`. A network has them if its model has `flagFrom`. */
  attributes?(): ArrayLike<number>;
}

export interface Network {
  /** The passage has from 1 to `MAX_PASSAGE` words. */
  run(passage: readonly Word[]): PassageOutputs;
}

export interface ScoringModel {
  dictionary: Dictionary;
  network: Network;
  anyText: Mode;
  toxicPost: Mode;
  /**
   * For a network that judges whole passages: the probability from which each of `LEARNED` flags a text. Such a network
   * is shown neither allowed words nor those of another language.
   */
  flagFrom?: readonly number[];
}
