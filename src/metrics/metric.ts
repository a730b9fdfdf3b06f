// The two scores that systems are chosen and compared by, split by post so that any choice of posts can be scored.
import { checkList } from '../common/choices.js';
import type { Example, Span } from '../spans/types.js';
import { countEntities } from './entities.js';
import type { EntityMatch } from './matching.js';
import { mapPosts, scorePost } from './spans.js';

export const METRICS = ['f1', 'entityF1'] as const;

/** SemEval's F1 on characters, or micro F1 on exact spans and labels. Each is a key of `SpanScores`. */
export type Metric = 'f1' | 'entityF1';

export const METRIC_NAMES = { f1: 'SemEval F1', entityF1: 'Entity F1' };

/** What a post adds above and below the line of a score. */
export type Fraction = readonly [part: number, whole: number];

/** The metric that suits the data: SemEval's ignores labels. */
export const metricFor = (gold: readonly Example[]): Metric =>
  gold.some(({ spans }) => spans.some((span) => span?.label)) ? 'entityF1' : 'f1';

/** The same, for gold that has not been checked yet. */
export function suitedMetric(caller: string, gold: readonly Example[]): Metric {
  checkList(`${caller}: the gold`, gold);
  return metricFor(gold.filter((example) => Array.isArray(example?.spans)));
}

export function postFractions(
  caller: string,
  gold: readonly Example[],
  predicted: readonly (readonly Span[])[],
  metric: Metric,
  match: EntityMatch = 'strict',
): Fraction[] {
  if (metric === 'f1') return mapPosts(caller, gold, predicted, (post, spans) => [scorePost(post, spans).f1, 1]);
  const pairs = mapPosts(caller, gold, predicted, (post, spans) => [post.spans, spans] as const);
  const labelled = metricFor(gold) === 'entityF1';
  return pairs.map(([wanted, found]) => {
    const counts = countEntities(wanted, found, labelled, match);
    return [2 * counts.correct, counts.gold + counts.predicted];
  });
}

/** The score of some posts, by default all; one may be named twice. With nothing under the line it is 0. */
export function scoreOf(fractions: readonly Fraction[], posts: Iterable<number> = fractions.keys()): number {
  let part = 0;
  let whole = 0;
  for (const post of posts) {
    part += fractions[post][0];
    whole += fractions[post][1];
  }
  return whole === 0 ? 0 : part / whole;
}
