// Several predictors as one.

import * as v from 'valibot';
import { noOptions } from '../common/choices.js';
import { OptionError, quote } from '../common/errors.js';
import { amount, parseOptions } from '../common/schema.js';
import { asOpinion, averageOpinions, averageTextScore } from '../decoding/average.js';
import { Decoding, type DecodingOptions, decodeProbabilities, decodes, parseDecoding } from '../decoding/decode.js';
import { withTextScore } from '../decoding/mark.js';
import { markOpenings } from '../decoding/openings.js';
import { scoreSpans } from '../metrics/index.js';
import { type Input, textOf } from './documents.js';
import type { Predictor, Reading } from './model.js';

export const COMBINATIONS = ['average', 'vote'] as const;

/** The options of `ensemble`. */
export interface EnsembleOptions extends DecodingOptions {
  /** `average`, the default, takes the mean of the members' probabilities; `vote`, the share that marks a character. */
  combine?: 'average' | 'vote';
  /** One for each member; equal if left out. */
  weights?: readonly number[];
}

const Options = v.strictObject({
  ...Decoding.entries,
  combine: v.optional(v.picklist(COMBINATIONS), 'average'),
  weights: v.optional(v.array(amount)),
});

/**
 * Combines taggers, span models and other ensembles character by character, whatever their tokenizers. With one member
 * it only changes the decoding. Its spans are flat. Neighbours that have labels or touch stay apart where the
 * members' own spans do. An average's `gate` reads the weighted mean of the members that have a gate head; a vote does
 * not use such heads.
 *
 * @example await ensemble([tagger, biaffine], { threshold: 0.4 }).predict(['You are an idiot.'])
 */
export function ensemble(members: readonly Predictor[], options: EnsembleOptions = {}): Predictor {
  const { combine, weights, ...rest } = parseOptions('ensemble', Options, options);
  const decoding = parseDecoding('ensemble', rest);
  if (
    !Array.isArray(members) ||
    members.length === 0 ||
    !members.every((member) => typeof member?.predict === 'function')
  ) {
    throw new OptionError(`ensemble takes an array of one or more models, but its argument is ${quote(members)}`);
  }
  if (weights && (weights.length !== members.length || !weights.some(Boolean))) {
    throw new OptionError(
      `ensemble: weights must be ${members.length} numbers, one a member, and not all 0, but are ${quote(weights)}`,
    );
  }
  const readingsOf = async (member: Predictor, texts: readonly Input[]): Promise<Reading[]> => {
    if (combine === 'average') return readBoth(member, texts);
    return (await member.predict(texts)).map((spans, i) => ({
      spans: spans.map(({ start, end }) => ({ start, end })),
      words: asOpinion(textOf(texts[i]), spans),
    }));
  };
  const probabilities: Predictor['probabilities'] = async (texts) => {
    const all: Reading[][] = [];
    for (const member of members) all.push(await readingsOf(member, texts));
    return texts.map((input, i) => {
      const opinions = all.map((readings) => readings[i].words);
      const spans = all.map((readings) => readings[i].spans);
      const words = markOpenings(averageOpinions(textOf(input), opinions, weights), spans, weights);
      return withTextScore(words, averageTextScore(opinions, weights));
    });
  };
  const read = async (texts: readonly Input[]): Promise<Reading[]> =>
    (await probabilities(texts)).map((words) => ({ words, spans: decodeProbabilities(words, decoding) }));
  return predictorOn({ probabilities, read, predict: async (texts) => (await read(texts)).map(({ spans }) => spans) });
}

/** A predictor that may give its spans and its words from one pass. */
type Reader = Predictor & { read?(texts: readonly Input[]): Promise<Reading[]> };

/** Adds what all predictors share: `evaluate`, and the options that decode the words' probabilities in another way. */
export function predictorOn(own: Omit<Required<Reader>, 'evaluate'>): Required<Reader> {
  const decoded = (caller: string, options: DecodingOptions = {}): Pick<Predictor, 'predict'> => {
    const decoding = parseDecoding(caller, options);
    return decodes(decoding) ? ensemble([predictor], decoding) : own;
  };
  const predictor: Required<Reader> = {
    read: own.read,
    predict: async (texts, options) => decoded('predict', options).predict(texts),
    evaluate: async (examples, options) => scoreSpans(examples, await decoded('evaluate', options).predict(examples)),
    async probabilities(texts) {
      noOptions('probabilities', arguments[1]);
      return own.probabilities(texts);
    },
  };
  return predictor;
}

/** A teacher may have `probabilities` alone. */
export async function readBoth(predictor: Reader, texts: readonly Input[]): Promise<Reading[]> {
  if (predictor.read) return predictor.read(texts);
  const words = await predictor.probabilities(texts);
  const spans = await predictor.predict?.(texts);
  return words.map((own, i) => ({ words: own, spans: spans?.[i] ?? [] }));
}
