// A site's own rules: which attributes flag a text, and which marked words are kept.
import * as v from 'valibot';
import { probability } from '../../common/schema.js';
import {
  ATTRIBUTE_OF,
  ATTRIBUTES,
  type Attribute,
  attributeOf,
  LEARNED,
  type ToxicLabel,
  toAttributes,
} from '../attributes.js';

/**
 * For each attribute, the score from which it flags a text and keeps its spans, or `false` to let it pass. One that is
 * left out stays as the model has it. A lower number, or a number in place of `false`, never flags less.
 *
 * In each paragraph, `toxicity` is multiplied by one minus the score of an attribute that is `false`, but does not fall
 * below the score of another attribute.
 *
 * @example { profanity: false, threat: 0.3 }
 */
export type Policy = Partial<Record<Attribute, number | false>>;

const level = v.optional(
  v.pipe(
    v.unknown(),
    v.check((value) => value === false || v.is(probability, value), 'must be a number from 0 to 1, or false'),
  ),
);

export const PolicySchema = v.pipe(
  v.unknown(),
  v.check((value) => !Array.isArray(value), 'must be an object'),
  v.strictObject(Object.fromEntries(ATTRIBUTES.map((name) => [name, level]))),
);

/** The scores of a passage or a whole text. */
export interface TextScores {
  /** The probabilities of `LEARNED`: each the highest of any word. */
  learned: number[];
  /** The highest toxicity of any passage, less what the policy lets pass. */
  counted: number;
}

export const letsPass = (policy: Policy | undefined, label: ToxicLabel): boolean =>
  policy?.[attributeOf(label)] === false;

/**
 * A passage's toxicity without the share that an attribute set to `false` explains. What another attribute accounts for
 * still counts, so swearing cannot hide an insult.
 */
export function countedToxicity(learned: ArrayLike<number>, policy: Policy | undefined): number {
  let [explained, others] = [0, 0];
  for (let i = 1; policy && i < LEARNED.length; i++) {
    if (policy[LEARNED[i]] === false) explained = Math.max(explained, learned[i]);
    else others = Math.max(others, learned[i]);
  }
  return Math.max(learned[0] * (1 - explained), Math.min(learned[0], others));
}

/** Whether the words with this label, if they are marked, make spans. */
export function keepsLabel(policy: Policy, label: ToxicLabel, { learned, counted }: TextScores): boolean {
  const at = ATTRIBUTE_OF[label];
  const least = policy[LEARNED[at]] ?? 0;
  return least !== false && (at === 0 ? counted : learned[at]) >= least;
}

/** The attributes that reach their levels. `levels` are the model's own, in the order of `LEARNED`. */
export function flagsOf(policy: Policy, { learned, counted }: TextScores, levels: readonly number[]): Attribute[] {
  const reaches = (score: number, least: number | false = false): boolean => least !== false && score >= least;
  const flags: Attribute[] = LEARNED.filter((name, at) =>
    reaches(at === 0 ? counted : learned[at], policy[name] ?? levels[at]),
  );
  return reaches(toAttributes(learned).severeToxicity, policy.severeToxicity) ? [...flags, 'severeToxicity'] : flags;
}
