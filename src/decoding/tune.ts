// Chooses how to decode, on development data.

import { checkList, knownKeys, oneOf } from '../common/choices.js';
import { ToxspanError } from '../common/errors.js';
import { mean } from '../common/mean.js';
import { mapPosts, scorePost } from '../metrics/spans.js';
import type { Example, ScoredSpan } from '../spans/types.js';
import { checkWords, type DecodingOptions, decodeProbabilities, RULES } from './decode.js';
import { topScore } from './mark.js';

export interface TuningOptions {
  /** `threshold` if left out. */
  rule?: DecodingOptions['rule'];
  /** Chooses a gate too. */
  gate?: boolean;
  /** Other labellings of the same texts. The choice is then made on the mean of all their scores. */
  alsoOn?: readonly (readonly Example[])[];
}

const LEVELS = Array.from({ length: 19 }, (_, i) => (i + 1) / 20);

/** The decoding with the best SemEval F1, in steps of 0.05, and that F1. */
export function tuneDecoding(
  dev: readonly Example[],
  probabilities: readonly (readonly ScoredSpan[])[],
  options: TuningOptions = {},
): { decoding: DecodingOptions; f1: number } {
  knownKeys('tuneDecoding', options, ['rule', 'gate', 'alsoOn']);
  const rule = oneOf('tuneDecoding: rule', options.rule ?? 'threshold', RULES);
  checkList('tuneDecoding: probabilities', probabilities);
  for (const words of probabilities) checkWords('tuneDecoding', words);
  checkList('tuneDecoding: alsoOn', options.alsoOn ?? []);
  const labellings = [dev, ...(options.alsoOn ?? [])];
  const scores = (predicted: readonly (readonly ScoredSpan[])[]): number[] => {
    const each = labellings.map((gold) => mapPosts('tuneDecoding', gold, predicted, scorePost));
    return dev.map((_, post) => mean(each.map((posts) => posts[post].f1)));
  };
  const empty = scores(probabilities.map(() => []));
  if (labellings.some((gold) => gold.some(({ text }, post) => text !== dev[post].text))) {
    throw new ToxspanError('tuneDecoding: each labelling in alsoOn must have the same texts, in the same order');
  }
  const tops = probabilities.map(topScore);
  const rules: DecodingOptions[] = rule === 'threshold' ? LEVELS.map((threshold) => ({ rule, threshold })) : [{ rule }];
  const trials = rules.flatMap((decoding) => {
    const open = scores(
      probabilities.map((words) => decodeProbabilities(words, options.gate ? { ...decoding, gate: 0 } : decoding)),
    );
    if (!options.gate) return [{ decoding, f1: mean(open) }];
    return [0, ...LEVELS].map((gate) => ({
      decoding: { ...decoding, gate },
      f1: mean(open.map((f1, post) => (tops[post] >= gate ? f1 : empty[post]))),
    }));
  });
  return trials.reduce((best, next) => (next.f1 > best.f1 ? next : best));
}
