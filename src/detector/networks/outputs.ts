// What every detector's network gives for a passage, and how that becomes words' logits, labels and attributes.
import { logistic } from '../../kernels/logistic.js';
import { ATTRIBUTE_OF, LEARNED } from '../attributes.js';
import type { Curve, Network, PassageOutputs, ToxicLabel } from '../model.js';
import type { Word } from '../reading/word.js';

export const LABELS = ['insult', 'profanity', 'threat', 'identity attack', 'other'] as const;

/**
 * A word's outputs are its logit in any text, that in a post known to be toxic, the labels' and, from format 2 on, its
 * part in each attribute's logit, which is their mean over the passage.
 */
export const ANY_TEXT = 0;
export const TOXIC_POST = 1;
export const FIRST_LABEL = 2;
export const FIRST_ATTRIBUTE = FIRST_LABEL + LABELS.length;
export const OUTPUTS = FIRST_ATTRIBUTE + LEARNED.length;

/** A word's outputs start every `step` values. */
export interface RawOutputs {
  values: Float32Array;
  step: number;
}

/** Its result holds until its next run. */
export type RawNetwork = (passage: readonly Word[]) => RawOutputs;

/** The chance that stands for `other`, which has no attribute of its own. */
const OTHER = 0.15;

export function attributeLogit({ values, step }: RawOutputs, words: number, attribute: number): number {
  let sum = 0;
  for (let word = 0; word < words; word++) sum += values[word * step + FIRST_ATTRIBUTE + attribute];
  return sum / words;
}

/** `curves` calibrate the attributes of a network that has them. */
export function readOutputs(raw: RawNetwork, curves?: readonly Curve[]): Network {
  return {
    run(passage): PassageOutputs {
      const outputs = raw(passage);
      const { values, step } = outputs;
      const attribute = ({ slope, intercept }: Curve, i: number): number =>
        slope * attributeLogit(outputs, passage.length, i) + intercept;
      let known: number[] | undefined;
      const attributes = curves && ((): number[] => (known ??= curves.map(attribute)));
      // A rude word in a harmless passage, such as one that denies or reports it, is that much less likely to be marked.
      const doubt = curves ? Math.min(0, attribute(curves[0], 0)) : 0;
      // A label is likelier where its attribute is.
      const support = (label: ToxicLabel): number =>
        attributes ? Math.log(label === 'other' ? OTHER : logistic(attributes()[ATTRIBUTE_OF[label]])) : 0;
      return {
        logit: (word, assumeToxic) =>
          assumeToxic ? values[word * step + TOXIC_POST] : values[word * step + ANY_TEXT] + doubt,
        label(word) {
          const logits = LABELS.map((label, i) => values[word * step + FIRST_LABEL + i] + support(label));
          const label = LABELS[logits.indexOf(Math.max(...logits))];
          // A swear word in a threat is part of the threat.
          return label === 'profanity' && attributes && attributes()[ATTRIBUTE_OF.threat] > 0 ? 'threat' : label;
        },
        attributes,
      };
    },
  };
}
