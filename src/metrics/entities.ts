// Entity precision, recall and F1 from spans, which may nest or overlap.
import { checkSpans } from '../spans/check.js';
import type { Span } from '../spans/types.js';
import { checkPaired } from './paired.js';
import { type EntityCounts, type EntityScores, Tally } from './tally.js';

/** @inline */
type Spans = readonly Span[];

function tallyPost(tally: Tally, gold: Spans, predicted: Spans, labelOf: (span: Span) => string): void {
  const distinct = (spans: Spans): Map<string, string> =>
    new Map(spans.map((span) => [`${span.start} ${span.end} ${labelOf(span)}`, labelOf(span)]));
  const wanted = distinct(gold);
  for (const label of wanted.values()) tally.of(label).gold++;
  for (const [key, label] of distinct(predicted)) {
    tally.of(label).predicted++;
    if (wanted.has(key)) tally.of(label).correct++;
  }
}

/** One post's entities, over all labels. */
export function countEntities(gold: Spans, predicted: Spans, labelled: boolean): EntityCounts {
  const tally = new Tally();
  tallyPost(tally, gold, predicted, (span) => (labelled && span.label) || '');
  return tally.scores().micro;
}

/** Counts both with and without labels, because only the last post settles whether the gold has any. */
export class EntityScorer {
  readonly #labelled = new Tally();
  readonly #unlabelled = new Tally();
  #goldHasLabels = false;

  add(gold: Spans, predicted: Spans): void {
    this.#goldHasLabels ||= gold.some((span) => span.label);
    tallyPost(this.#labelled, gold, predicted, (span) => span.label ?? '');
    if (!this.#goldHasLabels) tallyPost(this.#unlabelled, gold, predicted, () => '');
  }

  result(): EntityScores {
    return (this.#goldHasLabels ? this.#labelled : this.#unlabelled).scores();
  }
}

/**
 * A predicted span is right when the same post has a gold span with its start, end and label. Labels are ignored when
 * the gold has none, and a repeated span counts once. O(spans).
 */
export function scoreEntities(gold: readonly Spans[], predicted: readonly Spans[]): EntityScores {
  checkPaired('scoreEntities', gold, predicted);
  const scorer = new EntityScorer();
  for (const [post, spans] of gold.entries()) {
    checkSpans(`scoreEntities: gold[${post}]`, spans);
    checkSpans(`scoreEntities: predicted[${post}]`, predicted[post]);
    scorer.add(spans, predicted[post]);
  }
  return scorer.result();
}
