// Places the tags of a marked-up copy on the original text.
import { checkText } from '../../common/limits.js';
import { firstIndex } from '../algebra.js';
import type { Range } from '../types.js';
import type { Quotation } from './assign.js';
import { type Folded, fold } from './fold.js';
import { type Aligned, type AlignOptions, checkAlignment, finder, place } from './quotes.js';
import { COSTS, Source } from './source.js';
import { readTags } from './tags.js';

/** How many codes before and after a tag are sought with it. */
const CONTEXTS = [256, 32, 12, 6, 3].flatMap((width) => [
  [width, width],
  [width, 0],
  [0, width],
]);

/** The places of the codes [from, to) of the copy that have the most of its context. */
function bestPlaces(source: Source, copy: Folded, from: number, to: number): Range[] {
  const windows = CONTEXTS.map(([before, after]) => [
    Math.max(0, from - before),
    Math.min(copy.codes.length, to + after),
  ]);
  for (const [left, right] of windows.sort((a, b) => b[1] - b[0] - (a[1] - a[0]))) {
    const places = right - left > to - from ? source.inContext(copy, [left, from, to, right]) : [];
    if (places.length > 0) return places;
  }
  return [];
}

/**
 * Finds what a tagged copy of the text marks. Each tag's name is its label, and `quote` counts the opening tags. The
 * words around a tag say which occurrence it means. Where the copy differs from the text, `alignQuotes`'s rules hold.
 *
 * A tag may also read `<entity type="PER">`. One that is never closed is unmatched.
 *
 * @example alignTagged('Ada met Ada', 'Ada met <PER>Ada</PER>') // [8, 11) with the label PER
 */
export function alignTagged(text: string, tagged: string, options: AlignOptions = {}): Aligned {
  checkAlignment('alignTagged', text, options);
  checkText('alignTagged: tagged', tagged);
  const { copy, marked } = readTags(text, tagged);
  const source = new Source(text, options);
  const find = finder(source);
  const folded = fold(copy);
  const { codes, starts, ends } = folded;
  const original = source.folded.codes;
  const isFaithful = codes.length === original.length && codes.every((code, at) => code === original[at]);

  const quotations = marked.map(({ label, start, end = start }): Quotation => {
    const words = copy.slice(start, end);
    const from = firstIndex(codes.length, (at) => ends[at] > start);
    const to = firstIndex(codes.length, (at) => starts[at] >= end);
    if (from >= to || start === end) return { text: words, label, candidates: [] };
    const places = isFaithful ? [source.range(from, to)] : bestPlaces(source, folded, from, to);
    const others = isFaithful ? [] : find(words).map((each) => ({ ...each, cost: each.cost + COSTS.otherContext }));
    return {
      text: words,
      label,
      candidates: [...(places.length > 0 ? [{ places, cost: 0, fuzzy: false }] : []), ...others],
    };
  });
  return place(text, quotations);
}
