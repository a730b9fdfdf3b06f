// The kinds of abuse: the attributes that words and texts are scored for, and the labels of spans.

/** The kind of a toxic span. */
export type ToxicLabel = 'insult' | 'profanity' | 'threat' | 'identity attack' | 'other';

export const LABELS = ['insult', 'profanity', 'threat', 'identity attack', 'other'] as const;

/** A kind of harm that each word and text gets a score for. */
export type Attribute = 'toxicity' | 'severeToxicity' | 'insult' | 'profanity' | 'threat' | 'identityAttack';

export const ATTRIBUTES: readonly Attribute[] = [
  'toxicity',
  'severeToxicity',
  'insult',
  'profanity',
  'threat',
  'identityAttack',
];

/** The attributes that raters have labelled, in the order of a network's outputs. */
export const LEARNED = ['toxicity', 'insult', 'profanity', 'threat', 'identityAttack'] as const;

/** The place in `LEARNED` of the attribute that a word with each label speaks for. */
export const ATTRIBUTE_OF: Record<ToxicLabel, number> = {
  other: 0,
  insult: 1,
  profanity: 2,
  threat: 3,
  'identity attack': 4,
};

export const attributeOf = (label: ToxicLabel): Attribute => LEARNED[ATTRIBUTE_OF[label]];

/** No source labels severity. A toxic text is severe if it threatens, attacks an identity, or both insults and swears. */
export function toAttributes(learned: readonly number[]): Record<Attribute, number> {
  const [toxicity, insult, profanity, threat, identityAttack] = learned;
  const severeToxicity = toxicity * Math.max(threat, identityAttack, insult * profanity);
  return { toxicity, severeToxicity, insult, profanity, threat, identityAttack };
}
