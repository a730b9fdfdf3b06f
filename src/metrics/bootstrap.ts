// Whether one system's SemEval F1 differs from another's by more than the choice of posts explains.
import { knownKeys } from '../common/choices.js';
import { OptionError, quote } from '../common/errors.js';
import { seededRandom } from '../kernels/random.js';
import type { Example, Span } from '../spans/types.js';
import { mapPosts, scorePost } from './spans.js';

export interface BootstrapOptions {
  /** Resamples of the posts, up to a million. 10,000 if left out. */
  samples?: number;
  /** The interval's coverage. 0.95 if left out. */
  confidence?: number;
  seed?: number;
}

export interface BootstrapResult {
  /** The first system's F1 less the second's. */
  difference: number;
  /** The percentile interval of that difference. */
  interval: [number, number];
  /** Two-sided: how often a resample's difference lies as far from the observed one as that lies from 0. */
  pValue: number;
}

/** Resamples posts with replacement, the same ones for both systems. O(samples × posts). */
export function pairedBootstrap(
  gold: readonly Example[],
  first: readonly (readonly Span[])[],
  second: readonly (readonly Span[])[],
  options: BootstrapOptions = {},
): BootstrapResult {
  knownKeys('pairedBootstrap', options, ['samples', 'confidence', 'seed']);
  const { samples = 10_000, confidence = 0.95, seed = 1 } = options;
  const refuse = (rule: string, value: unknown): never => {
    throw new OptionError(`pairedBootstrap: ${rule}, but is ${quote(value)}`);
  };
  if (!Number.isInteger(samples) || samples < 1 || samples > 1e6) refuse('samples must be from 1 to 1000000', samples);
  if (!(typeof confidence === 'number' && confidence > 0 && confidence < 1))
    refuse('confidence must be between 0 and 1', confidence);
  if (!Number.isInteger(seed)) refuse('seed must be a whole number', seed);

  const [firstScores, secondScores] = [first, second].map((system) =>
    mapPosts('pairedBootstrap', gold, system, scorePost),
  );
  const gaps = firstScores.map(({ f1 }, post) => f1 - secondScores[post].f1);
  return bootstrapMean(gaps, { samples, confidence, seed });
}

/** The mean of one value a post, as `difference`, with its interval. */
export function bootstrapMean(gaps: readonly number[], options: BootstrapOptions): BootstrapResult {
  const { samples = 10_000, confidence = 0.95, seed = 1 } = options;
  const posts = gaps.length;
  const difference = gaps.reduce((a, b) => a + b) / posts;
  const random = seededRandom(seed);
  const means = Float64Array.from({ length: samples }, () => {
    let sum = 0;
    for (let draw = 0; draw < posts; draw++) sum += gaps[Math.floor(random() * posts)];
    return sum / posts;
  }).sort();
  const tail = Math.floor((samples * (1 - confidence)) / 2);
  // The slack keeps exact ties, which small test sets have many of, from being decided by rounding.
  const asFar = means.filter((mean) => Math.abs(mean - difference) >= Math.abs(difference) - 1e-12).length;
  return { difference, interval: [means[tail], means[samples - 1 - tail]], pValue: (asFar + 1) / (samples + 1) };
}
