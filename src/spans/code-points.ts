// Between JavaScript's UTF-16 indices and the code points that Python and SemEval count.
import { noOptions } from '../common/choices.js';
import { quote, ToxspanError } from '../common/errors.js';
import { checkText } from '../common/limits.js';
import { firstIndex, mergeSpans } from './algebra.js';
import { checkSpans, describeSpan } from './check.js';
import type { Span } from './types.js';

/** The UTF-16 index of each character that takes two units. */
function wideCharacters(text: string): number[] {
  return Array.from(text.matchAll(/[\ud800-\udbff][\udc00-\udfff]/g), (match) => match.index);
}

/** The same spans, counted in code points. */
export function spansToCodePoints(text: string, spans: readonly Span[]): Span[] {
  noOptions('spansToCodePoints', arguments[2]);
  checkText('spansToCodePoints', text);
  checkSpans('spansToCodePoints', spans, text);
  const wide = wideCharacters(text);
  const convert = (index: number): number => index - firstIndex(wide.length, (i) => wide[i] >= index);
  return spans.map((span) => ({ ...span, start: convert(span.start), end: convert(span.end) }));
}

/** Spans that were counted in code points, as UTF-16 spans. */
export function spansFromCodePoints(text: string, spans: readonly Span[]): Span[] {
  noOptions('spansFromCodePoints', arguments[2]);
  checkText('spansFromCodePoints', text);
  checkSpans('spansFromCodePoints', spans);
  const wide = wideCharacters(text);
  const length = text.length - wide.length;
  const convert = (point: number): number => point + firstIndex(wide.length, (i) => wide[i] - i >= point);
  return spans.map((span) => {
    if (span.end > length) {
      throw new ToxspanError(`span ${describeSpan(span)} lies outside the text, which has ${length} code points`);
    }
    return { ...span, start: convert(span.start), end: convert(span.end) };
  });
}

/**
 * SemEval's offsets, one for each marked code point and in any order, as UTF-16 spans.
 *
 * @example offsetsToSpans('🙂idiot', [1, 2, 3, 4, 5]) // [{ start: 2, end: 7 }]
 */
export function offsetsToSpans(text: string, codePointOffsets: Iterable<number>): Span[] {
  noOptions('offsetsToSpans', arguments[2]);
  checkText('offsetsToSpans', text);
  if (typeof codePointOffsets?.[Symbol.iterator] !== 'function') {
    throw new ToxspanError(`offsetsToSpans: the offsets must be a list of numbers, but are ${quote(codePointOffsets)}`);
  }
  const length = text.length - wideCharacters(text).length;
  const offsets = Float64Array.from(codePointOffsets, (offset) => {
    if (Number.isInteger(offset) && offset >= 0 && offset < length) return offset;
    throw new ToxspanError(`offset ${quote(offset)} is not a position in the text, which has ${length} code points`);
  });
  const runs: Span[] = [];
  for (const offset of offsets.sort()) {
    const last = runs.at(-1);
    if (last && offset <= last.end) last.end = offset + 1;
    else runs.push({ start: offset, end: offset + 1 });
  }
  return spansFromCodePoints(text, runs);
}

/** The sorted offset of every code point that the spans cover, as SemEval wants them. */
export function spansToOffsets(text: string, spans: readonly Span[]): number[] {
  noOptions('spansToOffsets', arguments[2]);
  checkText('spansToOffsets', text);
  checkSpans('spansToOffsets', spans, text);
  const offsets: number[] = [];
  for (const { start, end } of spansToCodePoints(text, mergeSpans(spans.map(({ start, end }) => ({ start, end }))))) {
    for (let offset = start; offset < end; offset++) offsets.push(offset);
  }
  return offsets;
}
