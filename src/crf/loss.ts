// The negative log-likelihood of a batch, and its gradients: expected counts under the model less those under the gold.

import * as v from 'valibot';
import { quote, ToxspanError } from '../common/errors.js';
import { parseOptions, unchecked } from '../common/schema.js';
import { type Chain, type Posterior, scaledPosterior } from '../kernels/chain.js';
import { type Listed, Padded, type Padding, readList } from '../kernels/padding.js';
import type { FloatArray, Scores } from '../kernels/scores.js';
import { Lattice } from './lattice.js';
import { positionOf, readTags, type Sequence, sequenceError, splitBatch } from './sequences.js';

const REDUCTIONS = ['none', 'sum', 'mean', 'tokenMean'] as const;

/**
 * `mean` divides the sum by the number of sequences, `tokenMean` by the number of real tokens.
 * @useDeclaredType
 */
export type Reduction = (typeof REDUCTIONS)[number];

/** A token's gold tag, or the tags that it may have. */
export type CrfTarget = number | readonly number[] | ReadonlySet<number>;

export interface CrfLossOptions<R extends Reduction = Reduction> extends Padding {
  /** `sum` if left out. */
  reduction?: R;
  /** A factor for each sequence's loss; 1 if left out. */
  weights?: Listed;
}

/** The result of `Crf.loss`. */
export interface CrfLoss<R extends Reduction = Reduction> {
  /** The negative log-likelihood; under `none`, one for each sequence. */
  loss: R extends 'none' ? number[] : number;
  /** Each has the shape of what it belongs to. Under `none` they are the gradients of the sum. */
  gradients: { emissions: Scores; transitions: Scores; start: Scores; end: Scores };
}

export type Targets = ArrayLike<CrfTarget>;

/** The result lasts until the next call. */
export function posterior(chain: Chain, sequence: Sequence, among?: string): Posterior {
  return scaledPosterior(chain, sequence.emissions) ?? new Lattice(chain, sequence, among).posterior();
}

function checkTag(sequence: Sequence, token: number, tag: unknown, size: number): number {
  if (Number.isInteger(tag) && (tag as number) >= 0 && (tag as number) < size) return tag as number;
  const position = positionOf(sequence, token);
  throw sequenceError(
    sequence,
    `the tag at position ${position} must be an index from 0 to ${size - 1}, but is ${quote(tag)}`,
  );
}

/** The negative log-likelihood of one path, given each token's share of the log partition. */
export function pathLoss(
  chain: Chain,
  tags: readonly string[],
  sequence: Sequence,
  path: Targets,
  steps: Float64Array,
): number {
  const { size, transitions, start, end } = chain;
  const { emissions, length } = sequence;
  let loss = 0;
  for (let t = 0, previous = 0; t < length; t++) {
    const tag = checkTag(sequence, t, path[positionOf(sequence, t)], size);
    const entering = t > 0 ? transitions[previous * size + tag] : start[tag];
    const leaving = t === length - 1 ? end[tag] : 0;
    const score = emissions[t * size + tag] + entering + leaving;
    if (score === -Infinity) {
      let reason = leaving === -Infinity ? 'cannot end a sequence' : 'has an emission of -Infinity';
      if (entering === -Infinity) reason = t > 0 ? `cannot follow ${tags[previous]}` : 'cannot start a sequence';
      const position = positionOf(sequence, t);
      throw sequenceError(sequence, `the given path is forbidden at position ${position}: ${tags[tag]} ${reason}`);
    }
    loss += steps[t] - score;
    previous = tag;
  }
  return Math.max(0, loss);
}

/** The sequence with -Infinity for each tag that its targets leave out, or undefined if they name one path. */
function restricted(sequence: Sequence, targets: Targets, size: number): Sequence | undefined {
  let token = 0;
  while (token < sequence.length && typeof targets[positionOf(sequence, token)] !== 'object') token++;
  if (token === sequence.length) return undefined;
  const emissions = new Float64Array(sequence.length * size).fill(-Infinity);
  for (let t = 0; t < sequence.length; t++) {
    const target = targets[positionOf(sequence, t)];
    for (const allowed of Symbol.iterator in Object(target) ? (target as Iterable<number>) : [target]) {
      const at = t * size + checkTag(sequence, t, allowed, size);
      emissions[at] = sequence.emissions[at];
    }
  }
  return { ...sequence, emissions };
}

function addScaled(total: Float64Array, values: Float64Array, offset: number, factor: number): void {
  for (let i = 0; i < total.length; i++) total[i] += factor * values[offset + i];
}

/** Writes `factor` times a sequence's rows into their places in a padded array, whose row starts at `offset`. */
export function scatter(out: FloatArray, offset: number, sequence: Sequence, rows: Float64Array, factor: number): void {
  const size = rows.length / sequence.length;
  if (factor !== 1) for (let at = 0; at < rows.length; at++) rows[at] *= factor;
  if (!sequence.positions) out.set(rows, offset);
  else
    for (const [t, position] of sequence.positions.entries())
      out.set(rows.subarray(t * size, (t + 1) * size), offset + position * size);
}

/** Takes the gold counts from the model's, in place, and returns the sequence's loss with the differences. */
function sequenceLoss(
  chain: Chain,
  tags: readonly string[],
  sequence: Sequence,
  targets: Targets,
): Posterior & { loss: number } {
  const { size } = chain;
  const { steps, marginals, pairs } = posterior(chain, sequence);
  const partial = restricted(sequence, targets, size);
  if (partial) {
    const model = { steps: steps.slice(), marginals: marginals.slice(), pairs: pairs.slice() };
    const gold = posterior(chain, partial, 'target tags');
    addScaled(model.marginals, gold.marginals, 0, -1);
    addScaled(model.pairs, gold.pairs, 0, -1);
    return {
      ...model,
      loss: Math.max(
        0,
        model.steps.reduce((sum, step, t) => sum + (step - gold.steps[t]), 0),
      ),
    };
  }
  const loss = pathLoss(chain, tags, sequence, targets, steps);
  for (let t = 0, previous = 0; t < sequence.length; t++) {
    const tag = targets[positionOf(sequence, t)] as number;
    marginals[t * size + tag] -= 1;
    if (t > 0) pairs[previous * size + tag] -= 1;
    previous = tag;
  }
  return { steps, marginals, pairs, loss };
}

const Options = v.strictObject({
  ...Padded.entries,
  reduction: v.optional(v.picklist(REDUCTIONS), 'sum'),
  weights: unchecked,
});

export function batchLoss(
  chain: Chain,
  tags: readonly string[],
  emissions: Scores,
  targets: Listed<CrfTarget>,
  options: CrfLossOptions,
): CrfLoss {
  const caller = 'Crf.loss';
  const { reduction } = parseOptions(caller, Options, options);
  const sequences = splitBatch(caller, emissions, options);
  const { size } = chain;
  const { data, shape } = emissions;
  const width = shape[shape.length - 2];
  const rows = readTags<CrfTarget>(`${caller}: targets`, targets, emissions, sequences);
  const weights =
    options.weights === undefined
      ? undefined
      : readList(`${caller}: weights`, options.weights, rows.length, 'sequence');
  let divisor = 1;
  if (reduction === 'mean') divisor = sequences.length;
  if (reduction === 'tokenMean') divisor = sequences.reduce((sum, { length }) => sum + length, 0);

  const byEmissions = new (data.BYTES_PER_ELEMENT === 4 ? Float32Array : Float64Array)(data.length);
  const [transitions, start, end] = [size * size, size, size].map((count) => new Float64Array(count));
  const losses = sequences.map((sequence, row) => {
    const weight = weights ? weights[row] : 1;
    if (typeof weight !== 'number' || !Number.isFinite(weight))
      throw new ToxspanError(`${caller}: weights[${row}] must be finite, but is ${quote(weight)}`);
    if (sequence.length === 0) return 0;
    const { loss, marginals, pairs } = sequenceLoss(chain, tags, sequence, rows[row]);
    const factor = weight / divisor;
    addScaled(transitions, pairs, 0, factor);
    addScaled(start, marginals, 0, factor);
    addScaled(end, marginals, marginals.length - size, factor);
    scatter(byEmissions, row * width * size, sequence, marginals, factor);
    return factor * loss;
  });
  return {
    loss: reduction === 'none' ? losses : losses.reduce((a, b) => a + b, 0),
    gradients: {
      emissions: { data: byEmissions, shape },
      transitions: { data: transitions, shape: [size, size] },
      start: { data: start, shape: [size] },
      end: { data: end, shape: [size] },
    },
  };
}
