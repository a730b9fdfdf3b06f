// spaCy's training pairs, [text, { entities: [[start, end, label]] }], whose offsets count code points.
import { quote, ToxspanError } from '../../common/errors.js';
import type { RawRow, ReadContext } from '../types.js';
import { type Fields, findKey, isObject, without } from './task.js';

/** How a list of pairs starts, and how a pair on a line of its own does. */
export const PAIRS_START = /^\s*\[\s*\[\s*"(?:[^"\\]|\\.)*"\s*,\s*\{/;
export const PAIR_START = /^\s*\[\s*"(?:[^"\\]|\\.)*"\s*,\s*\{/;

export const isPair = (record: unknown): record is [string, Fields] =>
  Array.isArray(record) && record.length === 2 && typeof record[0] === 'string' && isObject(record[1]);

export function readPair([text, notes]: [string, Fields], place: string, context: ReadContext): RawRow {
  const wanted = context.spansColumn ?? 'entities';
  const key = findKey(notes, wanted);
  if (key === undefined && context.needs.spans) {
    const keys = Object.keys(notes).slice(0, 12).map(quote).join(', ') || 'none';
    throw new ToxspanError(`no ${quote(wanted)} among ${keys}; name the right key with --spans-column (spansColumn)`);
  }
  const groups = key === 'spans' ? undefined : notes.spans;
  if (context.needs.spans && isObject(groups) && Object.keys(groups).length > 0) {
    context.seen.place = place;
    context.count('the span groups under "spans" are not read; to read those, pass --spans-column spans');
  }
  const found = key === undefined ? undefined : (notes[key] ?? []);
  return {
    text,
    spans: isObject(found) ? Object.values(found).flat() : found,
    unit: 'codepoints',
    fields: without(notes, key),
    place,
  };
}
