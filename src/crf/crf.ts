// A linear-chain conditional random field on typed arrays.

import * as v from 'valibot';
import { OptionError, quote, ToxspanError } from '../common/errors.js';
import { parseOptions, unchecked } from '../common/schema.js';
import { type Chain, type ScoredPath, vectorViterbi } from '../kernels/chain.js';
import { type Listed, Padded, type Padding } from '../kernels/padding.js';
import { seededRandom } from '../kernels/random.js';
import type { Scores, ScoresInput } from '../kernels/scores.js';
import type { TokenSpan } from '../spans/types.js';
import type { Scheme } from '../tagging/schemes.js';
import { bestPaths } from './best-paths.js';
import { entropy, samplePath } from './distribution.js';
import { Lattice } from './lattice.js';
import {
  batchLoss,
  type CrfLoss,
  type CrfLossOptions,
  type CrfTarget,
  pathLoss,
  posterior,
  type Reduction,
  scatter,
} from './loss.js';
import { BATCH, batchOf, readEmissions, readTags, type Sequence, SINGLE, splitBatch } from './sequences.js';
import { type SpanRules, spanProbabilities, spanRules } from './span-probability.js';
import {
  type CrfWeights,
  constrain,
  constraints,
  readWeights,
  WEIGHT_NAMES,
  weightLists,
  weightsAsJson,
} from './weights.js';

export interface CrfOptions extends CrfWeights {
  /** The names of the tags, in the order of their scores. */
  tags: readonly string[];
  /** Forbids the paths that are invalid in it, in training as in decoding. */
  scheme?: Scheme;
}

/** What copies of one CRF share. */
interface TagSet {
  allowed: Chain;
  spanRules?: SpanRules;
}

/** Keyed by a CRF's own frozen list of tags, so a copy finds its constraints without working them out again. */
const tagSets = new WeakMap<readonly string[], TagSet & { scheme: Scheme | undefined }>();

const MAX_BEST_PATHS = 10_000;
/** Tags in all the paths that one call returns. */
const MAX_PATH_TAGS = 2 ** 26;

function checkPathCount(what: string, count: number, limit: number, length: number): void {
  const most = Math.max(1, Math.min(limit, Math.floor(MAX_PATH_TAGS / (length + 8))));
  if (Number.isInteger(count) && count >= 1 && count <= most) return;
  throw new OptionError(
    `${what} must be a whole number from 1 to ${most} for ${length} tokens, but is ${quote(count)}`,
  );
}

const Weights = v.strictObject(v.entriesFromList(WEIGHT_NAMES, unchecked));
const Options = v.strictObject({ tags: unchecked, scheme: unchecked, ...Weights.entries });
const SampleOptions = v.strictObject({
  seed: v.pipe(v.number(), v.safeInteger('must be a whole number')),
  count: unchecked,
  ...Padded.entries,
});

/**
 * A path has one tag index for each token. Its score is the sum of its emissions, transitions, start and end; its
 * probability is proportional to the exponential of that. Emissions are [length, tags], finite or -Infinity.
 * A method for one sequence takes [1, length, tags] too. Padding is never read, and is left out of the paths that are
 * returned. Time is O(length × tags²) and memory O(length × tags), unless a method says otherwise.
 *
 * Sums are in float64, on scaled probabilities. A sequence moves to log space, which is as exact but slower, where a
 * product could underflow: where finite transitions, or one token's finite emissions, lie more than 200 apart, or a
 * possible tag falls below a probability of 1e-100. One call of `nBest` or `sample` returns at most 2^26 tags in all.
 *
 * Tags that fit in no valid path, such as `B` in BIOES without `E`, are refused.
 *
 * @example new Crf({ tags: ['O', 'B', 'I'], scheme: 'BIO' }).viterbi([[0, 1, 9]]) // { path: [1], score: 1 }
 */
export class Crf {
  /** Shared, since training makes a copy for each batch. */
  static #getters: PropertyDescriptor[] | undefined;
  readonly tags: readonly string[];
  readonly scheme: Scheme | undefined;
  /** [from, to]. Each of the three weights is a copy of what was given, without the scheme's constraints. */
  declare readonly transitions: number[][];
  declare readonly start: number[];
  declare readonly end: number[];
  readonly #tagSet: TagSet;
  #weights: Partial<Chain>;
  #chain: Chain;

  /** Weights are copied, and are zero if left out. The options may be another CRF, or its parsed JSON. */
  constructor(options: CrfOptions) {
    parseOptions('Crf', Options, options);
    let { tags, scheme } = options;
    let tagSet = tagSets.get(tags);
    if (!tagSet || tagSet.scheme !== scheme) {
      tagSet = { scheme, allowed: constraints(tags, scheme) };
      tags = Object.freeze([...tags]);
      tagSets.set(tags, tagSet);
    }
    this.tags = tags;
    this.scheme = scheme;
    this.#tagSet = tagSet;
    this.#weights = readWeights('Crf', tags.length, options);
    this.#chain = constrain(tagSet.allowed, this.#weights);
    // They are the object's own, so that a spread or a message to a worker carries them.
    Crf.#getters ??= WEIGHT_NAMES.map((name) => ({
      enumerable: true,
      get(this: Crf): unknown {
        return weightLists(name, this.tags.length, this.#weights);
      },
    }));
    for (const [i, getter] of Crf.#getters.entries()) Object.defineProperty(this, WEIGHT_NAMES[i], getter);
  }

  /** What `JSON.stringify` writes, and the constructor takes back. -Infinity becomes a string. */
  toJSON(): object {
    const weights = WEIGHT_NAMES.map((name) => [name, weightsAsJson(this[name])]);
    return { tags: this.tags, scheme: this.scheme, ...Object.fromEntries(weights) };
  }

  /** A copy with these weights, and this CRF's own for those left out. O(tags²). */
  withWeights(weights: CrfWeights): Crf {
    parseOptions('Crf.withWeights', Weights, weights);
    const copy = new Crf({ tags: this.tags, scheme: this.scheme });
    copy.#weights = { ...this.#weights, ...readWeights('Crf.withWeights', this.tags.length, weights) };
    copy.#chain = constrain(this.#tagSet.allowed, copy.#weights);
    return copy;
  }

  /** The best path. Ties go to the lower tag, from the last token back. */
  viterbi(emissions: ScoresInput, padding: Padding = {}): ScoredPath {
    return this.#best(this.#sequence('Crf.viterbi', emissions, padding));
  }

  /** The best path of each sequence, without the padding. emissions: [batch, length, tags]. */
  viterbiBatch(emissions: ScoresInput, padding: Padding = {}): ScoredPath[] {
    const caller = 'Crf.viterbiBatch';
    parseOptions(caller, Padded, padding);
    const scores = readEmissions(caller, this.tags, emissions, [BATCH]);
    return splitBatch(caller, scores, padding).map((sequence) => this.#best(sequence));
  }

  /** The `n` best paths, best first, or all that are possible if there are fewer. Each path adds O(length × tags). */
  nBest(emissions: ScoresInput, n: number, padding: Padding = {}): ScoredPath[] {
    const sequence = this.#sequence('Crf.nBest', emissions, padding);
    const count =
      typeof n === 'number' && n > MAX_BEST_PATHS && this.tags.length ** sequence.length <= MAX_BEST_PATHS
        ? MAX_BEST_PATHS
        : n;
    checkPathCount('Crf.nBest: n', count, MAX_BEST_PATHS, sequence.length);
    return bestPaths(this.#chain, sequence, count);
  }

  /** The log of the sum, over all paths, of the exponentials of their scores. */
  logPartition(emissions: ScoresInput, padding: Padding = {}): number {
    return posterior(this.#chain, this.#sequence('Crf.logPartition', emissions, padding)).steps.reduce(
      (a, b) => a + b,
      0,
    );
  }

  /** The log probability of a path, which is at most 0. A forbidden path is an error that names the position. */
  logLikelihood(emissions: ScoresInput, path: Listed, padding: Padding = {}): number {
    const caller = 'Crf.logLikelihood';
    const scores = this.#single(caller, emissions, padding);
    const [sequence] = splitBatch(caller, scores, padding);
    const [tags] = readTags<number>(`${caller}: the path`, path, scores, [sequence]);
    return 0 - pathLoss(this.#chain, this.tags, sequence, tags, posterior(this.#chain, sequence).steps);
  }

  /**
   * The negative log-likelihood, and its exact gradients. Where a target is a set of tags, the likelihood is that of
   * all the paths that keep to the sets.
   *
   * @param emissions [batch, length, tags] or [length, tags]
   * @param targets [batch, length] or [length]. A row may leave its padding out.
   */
  loss<R extends Reduction = 'sum'>(
    emissions: ScoresInput,
    targets: Listed<CrfTarget>,
    options: CrfLossOptions<R> = {},
  ): CrfLoss<R> {
    const scores = readEmissions('Crf.loss', this.tags, emissions, [SINGLE, BATCH]);
    return batchLoss(this.#chain, this.tags, scores, targets, options) as CrfLoss<R>;
  }

  /** The probability of each tag at each token, and 0 at padding. emissions: [length, tags] or [batch, length, tags]. */
  marginals(emissions: ScoresInput, padding: Padding = {}): Scores {
    const caller = 'Crf.marginals';
    parseOptions(caller, Padded, padding);
    const scores = readEmissions(caller, this.tags, emissions, [SINGLE, BATCH]);
    const data = new Float64Array(scores.data.length);
    splitBatch(caller, scores, padding).forEach((sequence, row, { length: batch }) => {
      scatter(data, (row * data.length) / batch, sequence, posterior(this.#chain, sequence).marginals, 1);
    });
    return { data, shape: scores.shape };
  }

  /**
   * The probability of exactly this span, neither longer nor shorter. Without a label, it may have any. It counts the
   * rows of `emissions`, padding included, and must begin and end on a real token.
   */
  spanProbability(emissions: ScoresInput, span: TokenSpan, padding: Padding = {}): number {
    return this.#spanProbabilities('Crf.spanProbability', emissions, [span], padding)[0];
  }

  /** `spanProbability` for many spans, in one pass. Each adds time in proportion to its own length. */
  spanProbabilities(emissions: ScoresInput, spans: readonly TokenSpan[], padding: Padding = {}): number[] {
    return this.#spanProbabilities('Crf.spanProbabilities', emissions, spans, padding);
  }

  /** The entropy of the distribution over paths, in nats. */
  entropy(emissions: ScoresInput, padding: Padding = {}): number {
    return entropy(new Lattice(this.#chain, this.#sequence('Crf.entropy', emissions, padding)));
  }

  /** Draws `count` paths (1 by default), each with its probability. The same seed gives the same paths. */
  sample(emissions: ScoresInput, options: { seed: number; count?: number } & Padding): number[][] {
    const { seed, count = 1, ...padding } = parseOptions('Crf.sample', SampleOptions, options);
    const sequence = this.#sequence('Crf.sample', emissions, padding);
    checkPathCount('Crf.sample: count', count, Infinity, sequence.length);
    const lattice = new Lattice(this.#chain, sequence);
    const random = seededRandom(seed);
    return Array.from({ length: count }, () => samplePath(lattice, random));
  }

  #single(caller: string, input: ScoresInput, padding: Padding): Scores {
    parseOptions(caller, Padded, padding);
    const scores = readEmissions(caller, this.tags, input, [SINGLE, ['1', ...SINGLE]]);
    if ((batchOf(scores) ?? 1) === 1) return scores;
    throw new ToxspanError(
      `${caller}: emissions must hold one sequence, but has the shape [${scores.shape.join(', ')}]; ` +
        'viterbiBatch, marginals and loss take a batch',
    );
  }

  #sequence(caller: string, input: ScoresInput, padding: Padding): Sequence {
    return splitBatch(caller, this.#single(caller, input, padding), padding)[0];
  }

  #best(sequence: Sequence): ScoredPath {
    return vectorViterbi(this.#chain, sequence.emissions) ?? bestPaths(this.#chain, sequence, 1)[0];
  }

  #spanProbabilities(caller: string, emissions: ScoresInput, spans: readonly TokenSpan[], padding: Padding): number[] {
    if (!this.scheme) throw new OptionError(`${caller}: this CRF needs a scheme, to know which tags make a span`);
    this.#tagSet.spanRules ??= spanRules(this.tags);
    const sequence = this.#sequence(caller, emissions, padding);
    return spanProbabilities(sequence, this.#tagSet.spanRules, new Lattice(this.#chain, sequence), spans);
  }
}
