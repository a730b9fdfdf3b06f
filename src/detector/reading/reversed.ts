// Text after a right-to-left override is shown backwards, and is read as it is shown.
import { byPosition, firstIndex } from '../../spans/algebra.js';
import type { Range } from '../../spans/types.js';

/** Up to the character that ends the override, or to the end of the line. */
const OVERRIDDEN = /(?<=\u202e)[^\u202c-\u202e\u2069\r\n]+/g;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;
const CHARACTER = /\P{M}\p{M}{0,99}|\p{M}/gsu;

export interface Reversed {
  /** Of the same length. */
  text: string;
  /** Takes ranges from either text to the other, in order. One that crosses an override's edge is cut there. */
  mirror<T extends Range>(ranges: readonly T[]): T[];
}

/** Undefined for a text without an override. */
export function reversed(source: string): Reversed | undefined {
  if (!source.includes('\u202e')) return undefined;
  // The overridden stretches lie between an odd edge and the next.
  const edges = [0];
  const text = source.replace(OVERRIDDEN, (stretch, start: number) => {
    if (RIGHT_TO_LEFT.test(stretch)) return stretch;
    edges.push(start, start + stretch.length);
    return (stretch.match(CHARACTER) as string[]).reverse().join('');
  });
  edges.push(Infinity);
  const parts = <T extends Range>(range: T): T[] => {
    const found: T[] = [];
    for (let i = firstIndex(edges.length, (at) => edges[at] > range.start) - 1; edges[i] < range.end; i++) {
      const [start, end] = [Math.max(range.start, edges[i]), Math.min(range.end, edges[i + 1])];
      const sum = edges[i] + edges[i + 1];
      if (start < end) found.push(i % 2 ? { ...range, start: sum - end, end: sum - start } : { ...range, start, end });
    }
    return found;
  };
  return { text, mirror: (ranges) => ranges.flatMap(parts).sort(byPosition) };
}
