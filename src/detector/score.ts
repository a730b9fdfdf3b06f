// The second step: from a network's logits to each word's probabilities.
import { logistic } from '../kernels/logistic.js';
import { LEARNED } from './attributes.js';
import type { Calibration, Curve } from './model.js';
import { FIRST_ATTRIBUTE, type Logits, MARK, MARK_IN_TOXIC_POST } from './networks/outputs.js';
import type { Passage } from './reading/passages.js';
import { isScored } from './reading/word.js';

/** A word's probabilities: that raters would mark it, and then those of `LEARNED`. */
export const SCORES = 1 + LEARNED.length;

export interface ScoredPassage extends Passage {
  /** [words, SCORES]. Punctuation and context have zeros. */
  scores: Float64Array;
}

/** A word's probabilities of `LEARNED`. */
export const chancesOf = ({ scores }: ScoredPassage, word: number): Float64Array =>
  scores.subarray(word * SCORES + 1, (word + 1) * SCORES);

export const calibrate = ({ slope, intercept }: Curve, logit: number): number => logistic(slope * logit + intercept);

export function score(
  { words, from, to }: Passage,
  { values, step }: Logits,
  { anyText, toxicPost, attributes }: Calibration,
  assumeToxic = false,
): ScoredPassage {
  const scores = new Float64Array(words.length * SCORES);
  const [mode, mark] = assumeToxic ? [toxicPost, MARK_IN_TOXIC_POST] : [anyText, MARK];
  for (let word = from; word < to; word++) {
    if (!isScored(words[word])) continue;
    scores[word * SCORES] = calibrate(mode, values[word * step + mark]);
    for (let i = 0; i < attributes.length; i++)
      scores[word * SCORES + 1 + i] = calibrate(attributes[i], values[word * step + FIRST_ATTRIBUTE + i]);
  }
  return { words, from, to, scores };
}
