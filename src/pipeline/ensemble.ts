// Several predictors as one.
import * as v from 'valibot';
import { OptionError } from '../common/errors.js';
import { amount, parseOptions } from '../common/schema.js';
import { asOpinion, averageOpinions } from '../decoding/average.js';
import { type DecodingOptions, decodeProbabilities, parseDecoding } from '../decoding/decode.js';
import { scoreSpans } from '../metrics/index.js';
import type { ScoredSpan } from '../spans/types.js';
import { type Input, textOf } from './documents.js';
import type { Predictor } from './model.js';

export const COMBINATIONS = ['average', 'vote'] as const;

export interface EnsembleOptions extends DecodingOptions {
  /** `average`, the default, takes the mean of the members' probabilities; `vote`, the share that marks a character. */
  combine?: 'average' | 'vote';
  /** One for each member; equal if left out. */
  weights?: readonly number[];
}

const Options = v.looseObject({
  combine: v.optional(v.picklist(COMBINATIONS), 'average'),
  weights: v.optional(v.array(amount)),
});

/**
 * Combines taggers, span models and other ensembles character by character, whatever their tokenizers. With one member
 * it only changes the decoding. Its spans are flat.
 *
 * @example await ensemble([tagger, biaffine], { threshold: 0.4 }).predict(['You are an idiot.'])
 */
export function ensemble(members: readonly Predictor[], options: EnsembleOptions = {}): Predictor {
  const { combine, weights, ...rest } = parseOptions('ensemble', Options, options);
  const decoding = parseDecoding('ensemble', rest);
  if (!Array.isArray(members) || members.length === 0 || !members.every((member) => member?.predict)) {
    throw new OptionError('ensemble takes an array of one or more models');
  }
  if (weights && (weights.length !== members.length || !weights.some(Boolean))) {
    throw new OptionError(`ensemble: weights must be ${members.length} numbers, one a member, and not all 0`);
  }
  const opinionsOf = async (member: Predictor, texts: readonly Input[]): Promise<ScoredSpan[][]> =>
    combine === 'average'
      ? member.probabilities(texts)
      : (await member.predict(texts)).map((spans, i) => asOpinion(textOf(texts[i]), spans));
  const probabilities: Predictor['probabilities'] = async (texts) => {
    const all: ScoredSpan[][][] = [];
    for (const member of members) all.push(await opinionsOf(member, texts));
    return texts.map((input, i) =>
      averageOpinions(
        textOf(input),
        all.map((opinions) => opinions[i]),
        weights,
      ),
    );
  };
  const predict: Predictor['predict'] = async (texts) =>
    (await probabilities(texts)).map((words) => decodeProbabilities(words, decoding));
  return { predict, probabilities, evaluate: async (examples) => scoreSpans(examples, await predict(examples)) };
}
