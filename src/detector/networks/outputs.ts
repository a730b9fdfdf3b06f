// What every detector's network gives for a passage.
import type { Later } from '../../common/later.js';
import { LEARNED } from '../attributes.js';
import type { Word } from '../reading/word.js';

/**
 * Each word has a logit for each of these: that raters would mark it in any text, that they would in a post that is
 * known to be toxic, and then its attributes.
 */
export const OUTPUTS = ['mark', 'markInToxicPost', ...LEARNED] as const;
export const MARK = 0;
export const MARK_IN_TOXIC_POST = 1;
export const FIRST_ATTRIBUTE = 2;

/** A word's logits start every `step` values. */
export interface Logits {
  values: Float32Array;
  step: number;
}

/** Each passage has from 1 to `MAX_PASSAGE` words. The result is a promise only on a device that must be waited for. */
export type Network = (passages: readonly (readonly Word[])[]) => Later<Logits[]>;
