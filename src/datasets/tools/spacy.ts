// spaCy's training pairs, [text, { entities: [[start, end, label]] }], whose offsets count code points.

import { quote, ToxspanError } from '../../common/errors.js';
import { isObject } from '../../common/records.js';
import type { Span } from '../../spans/types.js';
import { readSpans } from '../offsets.js';
import type { RawRow, ReadContext } from '../types.js';
import { type Fields, findKey, without } from './task.js';

/** How a list of pairs starts, and how a pair on a line of its own does. */
export const PAIRS_START = /^\s*\[\s*\[\s*"(?:[^"\\]|\\.)*"\s*,\s*\{/;
export const PAIR_START = /^\s*\[\s*"(?:[^"\\]|\\.)*"\s*,\s*\{/;

export const isPair = (record: unknown): record is [string, Fields] =>
  Array.isArray(record) && record.length === 2 && typeof record[0] === 'string' && isObject(record[1]);

/** A pair does not quote its spans' words, so only their edges can show that the offsets have shifted. */
function checkEdges(text: string, items: unknown, context: ReadContext): void {
  const cutsAccent = (at: number): boolean => /^[\u0300-\u036f]/.test(text.charAt(at));
  const isOff = ({ start, end }: Span): boolean =>
    /\s/.test(text.charAt(start) + text.charAt(end - 1)) || cutsAccent(start) || cutsAccent(end);
  if (readSpans(text, items, 'codepoints').some(isOff)) {
    context.count('a span has a space at its edge, or cuts off an accent; was the text changed after labelling?');
  }
}

export function readPair([text, notes]: [string, Fields], place: string, context: ReadContext): RawRow {
  const wanted = context.spansColumn ?? 'entities';
  const key = findKey(notes, wanted);
  if (key === undefined && context.needs.spans) {
    const keys = Object.keys(notes).slice(0, 12).map(quote).join(', ') || 'none';
    throw new ToxspanError(`no ${quote(wanted)} among ${keys}; name the right key with --spans-column (spansColumn)`);
  }
  context.seen.place = place;
  const groups = key === 'spans' ? undefined : notes.spans;
  if (context.needs.spans && isObject(groups) && Object.keys(groups).length > 0) {
    context.count('the span groups under "spans" are not read; to read those, pass --spans-column spans');
  }
  const found = key === undefined ? undefined : (notes[key] ?? []);
  const spans = isObject(found) ? Object.values(found).flat() : found;
  if (context.needs.spans) checkEdges(text, spans, context);
  return {
    text,
    spans,
    unit: 'codepoints',
    fields: without(notes, key),
    place,
  };
}
