// The SemEval-2021 Task 5 metric, on lists of character offsets.
import { noOptions } from '../common/choices.js';
import { quote, ToxspanError } from '../common/errors.js';
import { checkPaired, NO_POSTS } from './paired.js';

/** F1 from the sizes of two sets and of their intersection. Predicting nothing is right only when nothing is toxic. */
export function overlapF1(shared: number, found: number, wanted: number): number {
  return found + wanted === 0 ? 1 : (2 * shared) / (found + wanted);
}

function offsetSet(name: string, offsets: readonly number[]): Set<number> {
  const set = new Set(typeof offsets?.[Symbol.iterator] === 'function' ? offsets : [Number.NaN]);
  for (const offset of set) {
    if (!Number.isInteger(offset) || offset < 0) {
      throw new ToxspanError(
        `${name} must be a list of whole offsets from 0 for each post, but is ${quote(offsets)}; for spans, use scoreSpans`,
      );
    }
  }
  return set;
}

/**
 * F1 of one post's predicted character offsets. Order and repeats do not count.
 *
 * @example offsetF1([0, 1, 4, 5], [0, 1, 6]) // 4 / 7
 */
export function offsetF1(predicted: readonly number[], gold: readonly number[]): number {
  noOptions('offsetF1', arguments[2]);
  const found = offsetSet('offsetF1: predicted', predicted);
  const wanted = offsetSet('offsetF1: gold', gold);
  let shared = 0;
  for (const offset of found) if (wanted.has(offset)) shared++;
  return overlapF1(shared, found.size, wanted.size);
}

/** The task's score: the mean of `offsetF1` over posts. */
export function semevalF1(predicted: readonly (readonly number[])[], gold: readonly (readonly number[])[]): number {
  noOptions('semevalF1', arguments[2]);
  checkPaired('semevalF1', gold, predicted);
  if (gold.length === 0) throw new ToxspanError(`semevalF1: ${NO_POSTS}`);
  return gold.reduce((sum, offsets, post) => sum + offsetF1(predicted[post], offsets), 0) / gold.length;
}
