// What a detector is made of, whatever its network.

import type { Files } from '../common/bytes.js';
import type { CompactWeights } from './networks/compact.js';
import type { Logits, Network } from './networks/outputs.js';
import type { Dictionary } from './reading/dictionary.js';

/** A calibrated probability is logistic(slope × logit + intercept). */
export interface Curve {
  slope: number;
  intercept: number;
}

/** How a word's chance to be marked is read. A `relative` threshold is a share of the likeliest word's probability. */
export interface Mode extends Curve {
  threshold: number;
  gate: number;
  relative?: boolean;
}

export interface Calibration {
  anyText: Mode;
  toxicPost: Mode;
  /** In the order of `LEARNED`, each with the probability from which it flags a text. */
  attributes: (Curve & { flagFrom: number })[];
}

/** All that a detector needs beside its network. */
export interface Settings extends Calibration {
  dictionary: Dictionary;
  /** The ISO 639-1 codes of the languages that it was trained for, English first. */
  languages: readonly string[];
}

/** A fast detector has the compact network, and an accurate one the files of a pipeline's model. */
export interface DetectorModel extends Settings {
  compact?: CompactWeights;
  transformer?: Files;
}

/** Opens a detector's `transformer`. `join` makes a passage's logits of what each of its heads gave, if it has several. */
export type OpenTransformer = (join?: (heads: unknown[]) => Logits) => Network;

export interface SavedDetector extends DetectorModel {
  /** Changes with any weight or setting. */
  id: string;
  /** The logit of its early exit, if one was measured for these very weights. A detector that is saved anew has none. */
  exitBelow?: number;
  network(open?: OpenTransformer): Network;
}
