// Scores predicted spans against examples, one post at a time.

import { noOptions } from '../common/choices.js';
import { locate, ToxspanError } from '../common/errors.js';
import { checkText } from '../common/limits.js';
import { parseOptions } from '../common/schema.js';
import { checkLabelledSpans } from '../spans/check.js';
import { spansToOffsets } from '../spans/code-points.js';
import type { Example, Span } from '../spans/types.js';
import { EntityScorer } from './entities.js';
import { type EntityMatch, Matching, type MatchOptions } from './matching.js';
import { overlapF1 } from './offsets.js';
import { checkPaired, NO_POSTS } from './paired.js';
import type { EntityScores, PrecisionRecall } from './tally.js';

/**
 * `f1`, `precision` and `recall` are means over posts, on code points. All three are 1 for a post with no span on
 * either side, and 0 for one with spans on one side only.
 */
export interface SpanScores {
  posts: number;
  /** The SemEval F1. */
  f1: number;
  /** Of `f1`: the sample deviation over the root of `posts`. 0 for a single post. */
  standardError: number;
  precision: number;
  recall: number;
  /** The `f1` of predicting nothing: the share of posts without gold spans. */
  emptyF1: number;
  /** Micro F1 on exact spans and labels, unless `match` is another. */
  entityF1: number;
  entities: EntityScores;
  /** How entities were matched, if not strictly. */
  match?: EntityMatch;
}

function checkPost(gold: Example, predicted: readonly Span[]): void {
  checkText('gold', gold?.text);
  checkLabelledSpans('gold', gold.spans, gold.text);
  checkLabelledSpans('predicted', predicted, gold.text);
}

/** Calls `score` on each post's checked gold and predicted spans. An error names the post. */
export function mapPosts<T>(
  caller: string,
  gold: readonly Example[],
  predicted: readonly (readonly Span[])[],
  score: (gold: Example, predicted: readonly Span[]) => T,
): T[] {
  checkPaired(caller, gold, predicted);
  if (gold.length === 0) throw new ToxspanError(`${caller}: ${NO_POSTS}`);
  return gold.map((example, post) => {
    locate(`${caller}: post ${post}`, () => checkPost(example, predicted[post]));
    return score(example, predicted[post]);
  });
}

/** One post's scores. With nothing on both sides all are 1; with nothing on one side all are 0. */
export function scorePost(gold: Example, predicted: readonly Span[]): PrecisionRecall {
  const wanted = spansToOffsets(gold.text, gold.spans);
  const found = spansToOffsets(gold.text, predicted);
  let shared = 0;
  let next = 0;
  for (const offset of found) {
    while (next < wanted.length && wanted[next] < offset) next++;
    if (wanted[next] === offset) shared++;
  }
  const f1 = overlapF1(shared, found.length, wanted.length);
  if (shared === 0) return { precision: f1, recall: f1, f1 };
  return { precision: shared / found.length, recall: shared / wanted.length, f1 };
}

/** `scoreSpans` for a stream of posts, in constant memory. */
export class SpanScorer {
  readonly #match: EntityMatch;
  readonly #entities: EntityScorer;
  readonly #sums = { f1: 0, precision: 0, recall: 0, emptyF1: 0 };
  #posts = 0;
  #squaredDeviations = 0;

  constructor(options: MatchOptions = {}) {
    this.#match = parseOptions('SpanScorer', Matching, options).match;
    this.#entities = new EntityScorer(this.#match);
  }

  /** Returns this post's F1. */
  add(gold: Example, predicted: readonly Span[]): number {
    noOptions('SpanScorer.add', arguments[2]);
    checkPost(gold, predicted);
    const { f1, precision, recall } = scorePost(gold, predicted);
    const sums = this.#sums;
    // Welford's update, which stays exact when the scores hardly differ.
    if (this.#posts > 0)
      this.#squaredDeviations += ((f1 - sums.f1 / this.#posts) ** 2 * this.#posts) / (this.#posts + 1);
    this.#posts++;
    sums.f1 += f1;
    sums.precision += precision;
    sums.recall += recall;
    if (gold.spans.every((span) => span.start === span.end)) sums.emptyF1++;
    this.#entities.add(gold.spans, predicted);
    return f1;
  }

  /** The scores of all posts so far. */
  result(): SpanScores {
    noOptions('SpanScorer.result', arguments[0]);
    const posts = this.#posts;
    if (posts === 0) throw new ToxspanError(NO_POSTS);
    const entities = this.#entities.result();
    return {
      posts,
      f1: this.#sums.f1 / posts,
      standardError: posts === 1 ? 0 : Math.sqrt(this.#squaredDeviations / (posts - 1) / posts),
      precision: this.#sums.precision / posts,
      recall: this.#sums.recall / posts,
      emptyF1: this.#sums.emptyF1 / posts,
      entityF1: entities.micro.f1,
      entities,
      ...(this.#match !== 'strict' && { match: this.#match }),
    };
  }
}

/** The SemEval F1 and the entity F1 of `predicted[i]` against `gold[i]`. Linear in the texts' length. */
export function scoreSpans(
  gold: readonly Example[],
  predicted: readonly (readonly Span[])[],
  options: MatchOptions = {},
): SpanScores {
  const scorer = new SpanScorer(parseOptions('scoreSpans', Matching, options));
  mapPosts('scoreSpans', gold, predicted, (example, spans) => scorer.add(example, spans));
  return scorer.result();
}
