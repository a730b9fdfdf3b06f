// The record of why a text is flagged.
import type { Attribute } from '../attributes.js';

/** One thing that flagged a text under the caller's rules. */
export interface Reason {
  /** An attribute that reached its level or labels a marked word, or the block list. */
  by: Attribute | 'block';
  /** The text's score for that attribute, or 1 for the block list. */
  score: number;
}

/** The worst harm first. */
export const CAUSES: readonly Reason['by'][] = [
  'threat',
  'identityAttack',
  'severeToxicity',
  'insult',
  'block',
  'toxicity',
  'profanity',
];

/** Each cause once, the worst harm first. */
export function toReasons(causes: readonly Reason['by'][], attributes: Record<Attribute, number>): Reason[] {
  return CAUSES.filter((by) => causes.includes(by)).map((by) => ({ by, score: by === 'block' ? 1 : attributes[by] }));
}
