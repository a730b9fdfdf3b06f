// The four ways in which SemEval-2013 Task 9 lets a predicted entity match a gold one.
import * as v from 'valibot';
import { firstIndex } from '../spans/algebra.js';
import type { Range } from '../spans/types.js';

export const MATCHES = ['strict', 'exact', 'partial', 'type'] as const;

/**
 * `strict` needs the range and the label, and `exact` only the range. `partial` is `exact` with half a point for an
 * overlap. `type` needs an overlap and the label.
 * @useDeclaredType
 */
export type EntityMatch = (typeof MATCHES)[number];

/** How a predicted entity is compared with the gold ones. */
export interface MatchOptions {
  /** When an entity is right. `strict` if left out. */
  match?: EntityMatch;
}

export const Matching = v.strictObject({ match: v.optional(v.picklist(MATCHES), 'strict') });

export interface Entity extends Range {
  label: string;
}

export const entityKey = ({ start, end, label }: Entity): string => `${start} ${end} ${label}`;

const distance = (a: Range, b: Range): number => Math.abs(a.start - b.start) + Math.abs(a.end - b.end);

/** nervaluate's rule: a hundredth of the gold entity. */
const overlaps = (gold: Range, found: Range): boolean =>
  distance(gold, found) === 0 ||
  100 * (Math.min(gold.end, found.end) - Math.max(gold.start, found.start)) >= Math.max(1, gold.end - gold.start);

/**
 * The points that one post's distinct predictions earn. Except under `strict`, each in turn uses up the gold entity that
 * fits it best, as in nervaluate, even if it earns nothing by it. O(n log n) for entities that do not nest.
 */
export function points(gold: readonly Entity[], predicted: readonly Entity[], match: EntityMatch): number {
  if (gold.length === 0 || predicted.length === 0) return 0;
  if (match === 'strict') {
    const wanted = new Set(gold.map(entityKey));
    return predicted.filter((entity) => wanted.has(entityKey(entity))).length;
  }
  const order = [...gold.keys()].sort((a, b) => gold[a].start - gold[b].start);
  let furthest = 0;
  const reach = order.map((index) => (furthest = Math.max(furthest, gold[index].end)));
  const used = new Set<number>();
  let total = 0;
  for (const found of predicted) {
    const from = firstIndex(order.length, (i) => reach[i] >= found.start);
    const to = firstIndex(order.length, (i) => gold[order[i]].start > found.end);
    const near = order.slice(from, to).filter((index) => !used.has(index) && overlaps(gold[index], found));
    if (near.length === 0) continue;
    const [right] = near
      .sort((a, b) => a - b)
      .filter((index) => (match === 'type' ? gold[index].label === found.label : distance(gold[index], found) === 0))
      .sort((a, b) => distance(gold[a], found) - distance(gold[b], found));
    used.add(right ?? near[0]);
    if (right !== undefined) total++;
    else if (match === 'partial') total += 0.5;
  }
  return total;
}
