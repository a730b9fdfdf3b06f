// Chooses how to decode, on development data.

import * as v from 'valibot';
import { checkList } from '../common/choices.js';
import { ToxspanError } from '../common/errors.js';
import { mean } from '../common/mean.js';
import { parseOptions } from '../common/schema.js';
import { type Fraction, METRICS, type Metric, postFractions, scoreOf, suitedMetric } from '../metrics/metric.js';
import type { Example, ScoredSpan } from '../spans/types.js';
import { checkWords, type DecodingOptions, decodeProbabilities, RULES } from './decode.js';
import { gateScore } from './mark.js';

/** The options of `tuneDecoding`. */
export interface TuningOptions {
  /** If left out, `entityF1` where the gold spans have labels, else SemEval's `f1`. */
  metric?: Metric;
  /** `threshold` if left out. */
  rule?: DecodingOptions['rule'];
  /** Chooses a gate too. False if left out. */
  gate?: boolean;
  /** Other labellings of the same texts. The choice is then made on the mean of all their scores. */
  alsoOn?: readonly (readonly Example[])[];
}

const LEVELS = Array.from({ length: 19 }, (_, i) => (i + 1) / 20);

const Options = v.strictObject({
  metric: v.optional(v.picklist(METRICS)),
  rule: v.optional(v.picklist(RULES), 'threshold'),
  gate: v.optional(v.boolean()),
  alsoOn: v.optional(v.array(v.unknown())),
});

/** The decoding with the best score on the metric, in steps of 0.05, and that score as `f1`. */
export function tuneDecoding(
  dev: readonly Example[],
  probabilities: readonly (readonly ScoredSpan[])[],
  options: TuningOptions = {},
): { decoding: DecodingOptions; f1: number } {
  const { rule } = parseOptions('tuneDecoding', Options, options);
  const metric = options.metric ?? suitedMetric('tuneDecoding', dev);
  checkList('tuneDecoding: probabilities', probabilities);
  for (const words of probabilities) checkWords('tuneDecoding', words);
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
