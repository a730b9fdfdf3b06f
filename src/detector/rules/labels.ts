// What kind of abuse a word is, by its attributes.
import { ATTRIBUTE_OF, type ToxicLabel } from '../attributes.js';

/** The worst harm first. */
export const BY_HARM = ['threat', 'identity attack', 'insult', 'profanity', 'other'] as const;

/** A word has each kind from the first of these chances. With none so likely, it has its likeliest from the second. */
const [LIKELY, POSSIBLE] = [0.5, 0.2];
const OTHER = ['other'] as const;

/** @param chances those of `LEARNED` */
export function labelsOf(chances: ArrayLike<number>): readonly ToxicLabel[] {
  const best = Math.max(chances[1], chances[2], chances[3], chances[4]);
  if (best < POSSIBLE) return OTHER;
  return BY_HARM.filter((label) => label !== 'other' && chances[ATTRIBUTE_OF[label]] >= Math.min(best, LIKELY));
}
