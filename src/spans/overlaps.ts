// Finds the spans that share characters.
import type { Span } from './types.js';

export interface Overlap {
  first: Span;
  second: Span;
  /** Whether `second` lies inside `first`. Otherwise they cross. */
  nested: boolean;
}

/** Each span that shares characters with an earlier one. Those of one range count as one. O(n log n). */
export function* overlaps(spans: readonly Span[]): Generator<Overlap> {
  let first: Span | undefined;
  for (const second of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (second.start === second.end || (second.start === first?.start && second.end === first.end)) continue;
    if (first && second.start < first.end) yield { first, second, nested: second.end <= first.end };
    if (!first || second.end > first.end) first = second;
  }
}

export const hasNested = (spans: readonly Span[]): boolean => [...overlaps(spans)].some(({ nested }) => nested);
