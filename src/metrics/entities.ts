// Entity precision, recall and F1 from spans, which may nest or overlap.

import { checkList } from '../common/choices.js';
import { ToxspanError } from '../common/errors.js';
import { parseOptions } from '../common/schema.js';
import { checkLabelKeys, checkSpans, checkTokenSpans } from '../spans/check.js';
import type { Span, TokenSpan } from '../spans/types.js';
import { type Entity, type EntityMatch, entityKey, Matching, type MatchOptions, points } from './matching.js';
import { checkPaired } from './paired.js';
import { type EntityCounts, type EntityScores, Tally } from './tally.js';

type Spans = readonly Span[];

/** @inline */
type AnySpans = readonly Span[] | readonly TokenSpan[];

function distinct(spans: Spans, labelled: boolean): Entity[] {
  const entities = spans.map(({ start, end, label }) => ({ start, end, label: labelled ? (label ?? '') : '' }));
  return [...new Map(entities.map((entity) => [entityKey(entity), entity])).values()];
}

function addTo(counts: EntityCounts, gold: Entity[], predicted: Entity[], match: EntityMatch): EntityCounts {
  counts.gold += gold.length;
  counts.predicted += predicted.length;
  counts.correct += points(gold, predicted, match);
  return counts;
}

const noCounts = (): EntityCounts => ({ gold: 0, predicted: 0, correct: 0 });

/** One post's entities, over all labels. */
export const countEntities = (gold: Spans, predicted: Spans, labelled: boolean, match: EntityMatch): EntityCounts =>
  addTo(noCounts(), distinct(gold, labelled), distinct(predicted, labelled), match);

/** Counts both with and without labels, because only the last post settles whether the gold has any. */
export class EntityScorer {
  readonly #match: EntityMatch;
  readonly #labelled = { tally: new Tally(), all: noCounts() };
  readonly #unlabelled = { tally: new Tally(), all: noCounts() };
  #goldHasLabels = false;

  constructor(match: EntityMatch) {
    this.#match = match;
  }

  add(gold: Spans, predicted: Spans): void {
    this.#goldHasLabels ||= gold.some((span) => span.label);
    for (const labelled of this.#goldHasLabels ? [true] : [true, false]) {
      const { tally, all } = labelled ? this.#labelled : this.#unlabelled;
      const sides = [distinct(gold, labelled), distinct(predicted, labelled)];
      addTo(all, sides[0], sides[1], this.#match);
      const byLabel = new Map<string, Entity[][]>();
      for (const [side, entities] of sides.entries()) {
        for (const entity of entities) {
          const lists = byLabel.get(entity.label) ?? [[], []];
          lists[side].push(entity);
          byLabel.set(entity.label, lists);
        }
      }
      for (const [label, [wanted, found]] of byLabel) addTo(tally.of(label), wanted, found, this.#match);
    }
  }

  result(): EntityScores {
    const { tally, all } = this.#goldHasLabels ? this.#labelled : this.#unlabelled;
    return tally.scores(all);
  }
}

const countsTokens = (spans: AnySpans): spans is readonly TokenSpan[] =>
  spans.some((span) => Object(span).startToken !== undefined) && spans.some((span) => Object(span).start === undefined);

/**
 * Scores each post's predicted spans against its gold ones. Both count characters, or both count tokens. Labels are
 * ignored when the gold has none.
 *
 * Each prediction in turn uses up one gold entity that it overlaps by 1% or more. Each label is scored on its own
 * entities, so the labels' counts need not add up to `micro`. Unlike in nervaluate 1.2.1, a repeated span counts once,
 * and under `strict` a wrong prediction never uses up the entity of a right one that overlaps it.
 */
export function scoreEntities(
  gold: readonly AnySpans[],
  predicted: readonly AnySpans[],
  options: MatchOptions = {},
): EntityScores {
  const { match } = parseOptions('scoreEntities', Matching, options);
  checkPaired('scoreEntities', gold, predicted);
  const scorer = new EntityScorer(match);
  const firstIn: { tokens?: string; characters?: string } = {};
  const read = (name: string, spans: AnySpans): Spans => {
    const caller = `scoreEntities: ${name}`;
    checkList(caller, spans);
    const inTokens = countsTokens(spans);
    if (inTokens) checkTokenSpans(caller, spans, Infinity);
    else checkSpans(caller, spans);
    checkLabelKeys(caller, spans);
    if (spans.length > 0) firstIn[inTokens ? 'tokens' : 'characters'] ??= name;
    if (firstIn.tokens && firstIn.characters) {
      throw new ToxspanError(
        `scoreEntities: ${firstIn.tokens} counts tokens, but ${firstIn.characters} counts characters; convert one side with tokenSpansToSpans`,
      );
    }
    return inTokens
      ? spans.map(({ startToken, endToken, label }) => ({ start: startToken, end: endToken, label }))
      : spans;
  };
  for (const [post, spans] of gold.entries()) {
    scorer.add(read(`gold[${post}]`, spans), read(`predicted[${post}]`, predicted[post]));
  }
  return scorer.result();
}
