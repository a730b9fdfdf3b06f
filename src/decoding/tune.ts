// Chooses how to decode, on development data.

import { checkFlag, checkList, knownKeys, oneOf } from '../common/choices.js';
import { ToxspanError } from '../common/errors.js';
import { mean } from '../common/mean.js';
import { chosenMetric, type Fraction, type Metric, postFractions, scoreOf } from '../metrics/metric.js';
import type { Example, ScoredSpan } from '../spans/types.js';
import { checkWords, type DecodingOptions, decodeProbabilities, RULES } from './decode.js';
import { gateScore } from './mark.js';

export interface TuningOptions {
  /** If left out, `entityF1` where the gold spans have labels, else SemEval's `f1`. */
  metric?: Metric;
  /** `threshold` if left out. */
  rule?: DecodingOptions['rule'];
  /** Chooses a gate too. */
  gate?: boolean;
  /** Other labellings of the same texts. The choice is then made on the mean of all their scores. */
  alsoOn?: readonly (readonly Example[])[];
}

const LEVELS = Array.from({ length: 19 }, (_, i) => (i + 1) / 20);

/** The decoding with the best score on the metric, in steps of 0.05, and that score as `f1`. */
export function tuneDecoding(
  dev: readonly Example[],
  probabilities: readonly (readonly ScoredSpan[])[],
  options: TuningOptions = {},
): { decoding: DecodingOptions; f1: number } {
  knownKeys('tuneDecoding', options, ['metric', 'rule', 'gate', 'alsoOn']);
  const metric = chosenMetric('tuneDecoding', options.metric, dev);
  const rule = oneOf('tuneDecoding: rule', options.rule ?? 'threshold', RULES);
  checkFlag('tuneDecoding: gate', options.gate);
  checkList('tuneDecoding: probabilities', probabilities);
  for (const words of probabilities) checkWords('tuneDecoding', words);
  checkList('tuneDecoding: alsoOn', options.alsoOn ?? []);
  const labellings = [dev, ...(options.alsoOn ?? [])];
  const scores = (predicted: readonly (readonly ScoredSpan[])[]): Fraction[][] => {
    const each = labellings.map((gold) => postFractions('tuneDecoding', gold, predicted, metric));
    // SemEval's F1 is a mean over posts, so its labellings fold into one.
    return metric === 'f1' ? [dev.map((_, post) => [mean(each.map((posts) => posts[post][0])), 1])] : each;
  };
  const empty = scores(probabilities.map(() => []));
  if (labellings.some((gold) => gold.some(({ text }, post) => text !== dev[post].text))) {
    throw new ToxspanError('tuneDecoding: each labelling in alsoOn must have the same texts, in the same order');
  }
  const gateScores = probabilities.map(gateScore);
  const rules: DecodingOptions[] = rule === 'threshold' ? LEVELS.map((threshold) => ({ rule, threshold })) : [{ rule }];
  const trials = rules.flatMap((decoding) => {
    const open = scores(
      probabilities.map((words) => decodeProbabilities(words, options.gate ? { ...decoding, gate: 0 } : decoding)),
    );
    const f1At = (gate: number): number =>
      mean(
        open.map((posts, i) => scoreOf(posts.map((own, post) => (gateScores[post] >= gate ? own : empty[i][post])))),
      );
    if (!options.gate) return [{ decoding, f1: f1At(0) }];
    return [0, ...LEVELS].map((gate) => ({ decoding: { ...decoding, gate }, f1: f1At(gate) }));
  });
  return trials.reduce((best, next) => (next.f1 > best.f1 ? next : best));
}
