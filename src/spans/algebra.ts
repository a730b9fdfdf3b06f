// Set operations on spans. Each returns new spans in text order, without empty ones.
import { noOptions } from '../common/choices.js';
import { checkText } from '../common/limits.js';
import { checkLabelledSpans, checkSpans } from './check.js';
import type { Range, Span } from './types.js';

export function byPosition(a: Range, b: Range): number {
  return a.start - b.start || a.end - b.end;
}

/** Grows `span` to cover `other` too. It keeps the higher score. */
export function absorb(span: Span, other: Span): void {
  span.end = Math.max(span.end, other.end);
  if (other.score !== undefined) span.score = Math.max(span.score ?? 0, other.score);
}

/** The first index in [0, length) that passes a test which fails up to some index and passes from there on. */
export function firstIndex(length: number, passes: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * Joins spans of the same label that overlap or touch. A joined span has the highest of their scores. O(n log n).
 *
 * @example mergeSpans([{ start: 0, end: 3 }, { start: 3, end: 5 }]) // [{ start: 0, end: 5 }]
 */
export function mergeSpans(spans: readonly Span[]): Span[] {
  noOptions('mergeSpans', arguments[1]);
  checkLabelledSpans('mergeSpans', spans);
  const merged: Span[] = [];
  const latest = new Map<string | undefined, Span>();
  for (const span of spans.toSorted(byPosition)) {
    if (span.start === span.end) continue;
    const open = latest.get(span.label);
    if (open && span.start <= open.end) {
      absorb(open, span);
    } else {
      const copy = { ...span };
      latest.set(span.label, copy);
      merged.push(copy);
    }
  }
  return merged.sort(byPosition);
}

/** What either list covers, label by label. */
export function unionSpans(a: readonly Span[], b: readonly Span[]): Span[] {
  noOptions('unionSpans', arguments[2]);
  for (const spans of [a, b]) checkLabelledSpans('unionSpans', spans);
  return mergeSpans([...a, ...b]);
}

/** The parts of `a` that `b` covers too, whatever its labels. They keep the labels and scores of `a`. */
export function intersectSpans(a: readonly Span[], b: readonly Span[]): Span[] {
  noOptions('intersectSpans', arguments[2]);
  checkLabelledSpans('intersectSpans', a);
  checkSpans('intersectSpans', b);
  const cover = mergeSpans(b.map(({ start, end }) => ({ start, end })));
  const shared: Span[] = [];
  for (const span of mergeSpans(a)) {
    let index = firstIndex(cover.length, (i) => cover[i].end > span.start);
    for (; index < cover.length && cover[index].start < span.end; index++) {
      const { start, end } = cover[index];
      shared.push({ ...span, start: Math.max(span.start, start), end: Math.min(span.end, end) });
    }
  }
  return shared.sort(byPosition);
}

/** Takes white space off both ends of each span. */
export function trimSpans(text: string, spans: readonly Span[]): Span[] {
  noOptions('trimSpans', arguments[2]);
  checkText('trimSpans', text);
  checkSpans('trimSpans', spans, text);
  return spans
    .flatMap((span) => {
      const rest = text.slice(span.start, span.end).trimStart();
      const start = span.end - rest.length;
      return rest ? [{ ...span, start, end: start + rest.trimEnd().length }] : [];
    })
    .sort(byPosition);
}
