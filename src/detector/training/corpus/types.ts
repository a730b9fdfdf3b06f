// What the corpus says of each of its texts.
import type { ScoredSpan, Span } from '../../../spans/types.js';

/** The attributes that some source labels. */
export const CORPUS_ATTRIBUTES = ['toxicity', 'insult', 'profanity', 'threat', 'identityAttack'] as const;

export type CorpusAttribute = (typeof CORPUS_ATTRIBUTES)[number];

export interface CorpusText {
  /** Evened out, so that its style does not give its source away. */
  text: string;
  source: string;
  /** Its ISO 639-1 code, unless it is English. */
  language?: string;
  /** The share of raters, from 0 to 1. An attribute of which the source's labels say nothing is absent. */
  attributes: Partial<Record<CorpusAttribute, number>>;
  /** Word targets, in text order. Empty where no word is toxic, and absent where nobody marked words. */
  shares?: ScoredSpan[];
  /** The raters' typed spans, with the detector's labels. */
  typed?: Span[];
  /** A SemEval-style post, picked for being toxic. */
  toxicPost?: boolean;
}

/** A text as its source has it, before it is evened out. */
export interface SourceText extends Omit<CorpusText, 'source'> {
  /** The source's own verdict, which an audit scores against. */
  positive?: boolean;
  /** The text that this one was made from. It is held out whenever that one is. */
  origin?: string;
}

/** What a civil text teaches. */
export const CIVIL: Pick<SourceText, 'attributes' | 'shares' | 'positive'> = {
  attributes: { toxicity: 0, insult: 0, profanity: 0, threat: 0, identityAttack: 0 },
  shares: [],
  positive: false,
};

export const isToxic = ({ attributes }: Pick<CorpusText, 'attributes'>): boolean =>
  Math.max(0, ...Object.values(attributes)) >= 0.5;
