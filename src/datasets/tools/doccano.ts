// doccano's JSON Lines, in the shapes of its several versions and kinds of project.

import { quote, ToxspanError } from '../../common/errors.js';
import { isObject } from '../../common/records.js';
import { readSpans, statedUnit } from '../offsets.js';
import type { OffsetUnit, ReadContext } from '../types.js';
import { type Annotation, checkEmptied, type Fields, findKey, type ToolReader, takeText, without } from './task.js';

const SPAN_KEYS = ['label', 'labels', 'entities', 'annotations'];

/**
 * doccano counts code points up to version 1.4, and UTF-16 units from 1.5. It writes `annotation_approver` up to 1.2,
 * `relations` from 1.6 and `Comments` from 1.8.1. Without one of these, a record could be any version's, or a script's.
 */
function exportUnit(record: Fields): OffsetUnit | undefined {
  if (!('id' in record)) return undefined;
  if ('Comments' in record || 'relations' in record) return 'utf16';
  return 'annotation_approver' in record ? 'codepoints' : undefined;
}

const isSpan = (item: unknown): boolean =>
  Array.isArray(item) || (isObject(item) && ('start_offset' in item || 'start' in item));

/** Early versions give a label's number. Relations refer to the id. */
function toSpan(item: unknown, keepId: boolean): unknown {
  if (!isObject(item) || !('start_offset' in item)) return item;
  const { start_offset: start, end_offset: end, label, id } = item;
  return { start, end, label: typeof label === 'number' ? String(label) : label, ...(keepId && { id }) };
}

/** A project can be set to count grapheme clusters, which its export does not say. Spans then slip into words. */
function checkEdges(text: string, items: unknown[], context: ReadContext): void {
  const firstCluster = text.search(/[\u{10000}-\u{10ffff}\p{M}]|\r\n/u);
  if (firstCluster < 0) return;
  const cutsWord = (at: number): boolean => at > firstCluster && /^[A-Za-z]{2}$/.test(text.slice(at - 1, at + 1));
  if (readSpans(text, items, 'utf16').some(({ start, end }) => cutsWord(start) || cutsWord(end))) {
    context.count('a span cuts a word after an emoji or accent; if doccano counted grapheme clusters, it has shifted');
  }
}

const isFilled = (list: unknown): boolean => Array.isArray(list) && list.length > 0;

const listKeys = (record: Fields, names = SPAN_KEYS): string[] =>
  names
    .flatMap((name) => findKey(record, name) ?? [])
    .filter((key) => SPAN_KEYS.includes(key.toLowerCase()) && Array.isArray(record[key]) && record[key].every(isSpan));

/** The key of doccano's spans. An empty list counts only in what is surely its export. */
export function doccanoKey(record: Fields): string | undefined {
  const keys = listKeys(record);
  return keys.find((key) => isFilled(record[key])) ?? (exportUnit(record) && keys[0]);
}

/** Whether a record that has `spans` too has been through doccano, whose spans are then the newer. */
const isCorrected = (record: Fields): boolean =>
  exportUnit(record) !== undefined ||
  ('id' in record &&
    Array.isArray(record.label) &&
    (typeof record.data === 'string' || Array.isArray(record.label[0])));

export const readDoccano: ToolReader = (record, context) => {
  const hasOurs = findKey(record, 'spans') !== undefined;
  if (context.spansColumn === undefined && hasOurs && !isCorrected(record)) return undefined;
  const keys = listKeys(record, context.spansColumn === undefined ? undefined : [context.spansColumn]);
  if (keys.length === 0) return undefined;
  const filled = keys.filter((key) => isFilled(record[key]));
  if (filled.length > 1) {
    throw new ToxspanError(
      `${filled.map(quote).join(' and ')} both hold spans; name one with --spans-column (spansColumn)`,
    );
  }
  const key = filled[0] ?? keys[0];
  const { text, fields } = takeText(without(record, key), context, 'data' in record ? 'data' : undefined);
  const stated = statedUnit(record);
  if (stated) delete fields.offsets;
  // Beside our spans, the stated unit is theirs.
  const known = stated && !hasOurs ? undefined : exportUnit(record);
  const unit = known ?? stated;
  const keepId = Array.isArray(record.relations) && record.relations.length > 0;
  const byUser = new Map<unknown, unknown[]>();
  for (const item of record[key] as unknown[]) {
    const user = isObject(item) ? item.user : undefined;
    if (!byUser.has(user)) byUser.set(user, []);
    byUser.get(user)?.push(toSpan(item, keepId));
  }
  if (byUser.size === 0) byUser.set(undefined, []);
  const annotations = Array.from(
    byUser,
    ([user, items]): Annotation => ({
      by: [user],
      spans() {
        if (known === 'utf16') checkEdges(text, items, context);
        checkEmptied(record, items, context);
        return items;
      },
    }),
  );
  return { id: record.id, text, unit, fields, annotations };
};
