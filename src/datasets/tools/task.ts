// What the annotation tools' records have in common.

import { quote, ToxspanError } from '../../common/errors.js';
import { isObject } from '../../common/records.js';
import type { Token } from '../../spans/types.js';
import { findColumn, matchingNames } from '../columns.js';
import type { OffsetUnit, ReadContext } from '../types.js';

export type Fields = Record<string, unknown>;

/** One person's work on a text. */
export interface Annotation {
  /** The names that this person goes by, the one to show first. */
  by?: unknown[];
  /** Why it is no label: `rejected`, say. */
  skip?: string;
  /** Not called for work that is skipped, whose faults do not matter. */
  spans(): unknown;
}

export interface Task {
  id?: unknown;
  text: string;
  tokens?: Token[];
  /** What the spans count, if that is known. */
  unit?: OffsetUnit;
  fields: Fields;
  annotations: Annotation[];
}

/** Gives nothing for a record of another shape. */
export type ToolReader = (record: Fields, context: ReadContext) => Task | undefined;

/** The objects of a list that may be missing. */
export function objects(name: string, list: unknown): Fields[] {
  if (list == null) return [];
  if (Array.isArray(list) && list.every(isObject)) return list;
  throw new ToxspanError(`${quote(name)} must be a list of objects`);
}

export const without = (record: Fields, ...keys: (string | undefined)[]): Fields =>
  Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));

/** The first of `wanted` that the record has, in any letter case. */
export function findKey(record: Fields, ...wanted: string[]): string | undefined {
  const keys = Object.keys(record);
  return wanted.flatMap((name) => matchingNames(keys, name))[0];
}

/** Whether a record's own `spans`, as JSON or as a cell, mark anything. */
export function marksSpans(record: Fields): boolean {
  const spans = record[findKey(record, 'spans') ?? 'spans'];
  return Array.isArray(spans) ? spans.length > 0 : typeof spans === 'string' && /\d/.test(spans);
}

/** Texts that go into a tool with our predictions come out with them still there, beside the corrections. */
export function checkEmptied(record: Fields, found: readonly unknown[], context: ReadContext): void {
  if (found.length === 0 && context.spansColumn === undefined && marksSpans(record)) {
    context.count('the annotation marks nothing, and overrules "spans"; to read those, pass --spans-column spans');
  }
}

/** The text, and the record without it. `otherKey` serves where no key is named and none is called `text`. */
export function takeText(record: Fields, context: ReadContext, otherKey?: string): { text: string; fields: Fields } {
  const textColumn = context.textColumn ?? findKey(record, 'text') ?? otherKey ?? 'text';
  const key = findColumn('text', Object.keys(record), { ...context, textColumn }) ?? textColumn;
  const text = record[key];
  if (typeof text !== 'string') throw new ToxspanError(`the text, under ${quote(key)}, must be a string`);
  return { text, fields: without(record, key) };
}
