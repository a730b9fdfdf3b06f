// Checks the types of what callers pass to the readers and writers.

import { OptionError, quote, ToxspanError } from '../common/errors.js';
import { checkText } from '../common/limits.js';
import { isObject } from '../common/records.js';
import { checkSpans } from '../spans/check.js';
import type { DatasetRow, Rows } from './types.js';

export function checkRows(caller: string, rows: Rows): Rows {
  const { [Symbol.iterator]: now, [Symbol.asyncIterator]: later } = Object(rows);
  if (typeof rows === 'object' && typeof (later ?? now) === 'function') return rows;
  throw new OptionError(`${caller}: the rows must be a list or a stream of { text, spans }, but are ${quote(rows)}`);
}

export const placeOf = (row: DatasetRow, otherwise: string): string =>
  typeof row?.place === 'string' ? row.place : otherwise;

export function checkRow(row: DatasetRow): void {
  checkText('text', row?.text);
  for (const key of ['spans', 'goldSpans', 'tokens'] as const) {
    if (row[key] !== undefined) checkSpans(key, row[key], row.text);
  }
  if (row.spans?.some(({ label }) => typeof (label ?? '') !== 'string')) {
    throw new ToxspanError('spans: a label must be a string');
  }
  if (row.fields !== undefined && !isObject(row.fields)) {
    throw new ToxspanError(`the fields must be an object, but are ${quote(row.fields)}`);
  }
}
