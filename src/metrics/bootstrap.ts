// Whether one system's F1 differs from another's by more than the choice of posts explains.

import * as v from 'valibot';
import { OptionError } from '../common/errors.js';
import { mean } from '../common/mean.js';
import { parseOptions } from '../common/schema.js';
import { seededRandom } from '../kernels/random.js';
import type { Example, Span } from '../spans/types.js';
import { Matching, type MatchOptions } from './matching.js';
import { type Fraction, METRICS, type Metric, postFractions, scoreOf, suitedMetric } from './metric.js';

/** The options of `pairedBootstrap`. */
export interface BootstrapOptions extends MatchOptions {
  /** If left out, `entityF1` where the gold spans have labels or `match` is given, else SemEval's `f1`. */
  metric?: Metric;
  /** Resamples of the posts, up to a million. 10,000 if left out. */
  samples?: number;
  /** The interval's coverage. 0.95 if left out. */
  confidence?: number;
  /** 1 if left out. */
  seed?: number;
}

/** The result of `pairedBootstrap`. */
export interface BootstrapResult {
  /** The first system's F1 less the second's. */
  difference: number;
  /** The percentile interval of that difference. */
  interval: [number, number];
  /** Two-sided: how often a resample's difference lies as far from the observed one as that lies from 0. */
  pValue: number;
}

const Options = v.strictObject({
  metric: v.optional(v.picklist(METRICS)),
  ...Matching.entries,
  samples: v.optional(
    v.pipe(
      v.number(),
      v.check((n) => Number.isInteger(n) && n >= 1 && n <= 1e6, 'must be from 1 to 1000000'),
    ),
  ),
  confidence: v.optional(
    v.pipe(
      v.number(),
      v.check((share) => share > 0 && share < 1, 'must be between 0 and 1'),
    ),
  ),
  seed: v.optional(v.pipe(v.number(), v.integer('must be a whole number'))),
});

/** Resamples posts with replacement, the same ones for both systems. O(samples × posts). */
export function pairedBootstrap(
  gold: readonly Example[],
  first: readonly (readonly Span[])[],
  second: readonly (readonly Span[])[],
  options: BootstrapOptions = {},
): BootstrapResult {
  const { metric: named, match, ...drawing } = parseOptions('pairedBootstrap', Options, options);
  const metric = named ?? (options.match ? 'entityF1' : suitedMetric('pairedBootstrap', gold));
  if (metric === 'f1' && match !== 'strict') throw new OptionError('pairedBootstrap: match needs the metric entityF1');
  const [ours, theirs] = [first, second].map((system) => [
    postFractions('pairedBootstrap', gold, system, metric, match),
  ]);
  return bootstrapScores(ours, theirs, drawing);
}

/** Each run's posts. */
type Runs = readonly (readonly Fraction[])[];

/** The mean score of the first runs less that of the second, for any draw of posts. */
function gapOf(first: Runs, second: Runs): (posts?: Int32Array) => number {
  const gap = (value: (run: Runs[number]) => number): number =>
    mean(first.map(value)) - (second.length > 0 ? mean(second.map(value)) : 0);
  if (![...first, ...second].every((run) => run.every(([, whole]) => whole === 1))) {
    return (posts) => gap((run) => scoreOf(run, posts));
  }
  // Means over posts subtract post by post, which is quicker and rounds less.
  const gaps = first[0].map((_, post): Fraction => [gap((run) => run[post][0]), 1]);
  return (posts) => scoreOf(gaps, posts);
}

/** Each system is one or more runs, such as seeds, whose scores are averaged. With no `second`, it is the first's score. */
export function bootstrapScores(first: Runs, second: Runs, options: Omit<BootstrapOptions, 'metric'>): BootstrapResult {
  const { samples = 10_000, confidence = 0.95, seed = 1 } = options;
  const gap = gapOf(first, second);
  const difference = gap();
  const random = seededRandom(seed);
  const drawn = new Int32Array(first[0].length);
  const gaps = Float64Array.from({ length: samples }, () => {
    for (let draw = 0; draw < drawn.length; draw++) drawn[draw] = Math.floor(random() * drawn.length);
    return gap(drawn);
  }).sort();
  const tail = Math.floor((samples * (1 - confidence)) / 2);
  // The slack keeps exact ties, which small test sets have many of, from being decided by rounding.
  const asFar = gaps.filter((value) => Math.abs(value - difference) >= Math.abs(difference) - 1e-12).length;
  return { difference, interval: [gaps[tail], gaps[samples - 1 - tail]], pValue: (asFar + 1) / (samples + 1) };
}
