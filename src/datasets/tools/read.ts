// Knows an annotation tool's record by its shape, and makes a row of each annotation that counts.
import { OptionError, quote } from '../../common/errors.js';
import { fold } from '../columns.js';
import { statedUnit } from '../offsets.js';
import type { RawRow, ReadContext } from '../types.js';
import { admits, checkAnnotator } from './annotators.js';
import { doccanoKey, readDoccano } from './doccano.js';
import { readTokenTags } from './hugging-face.js';
import { isRegionsCell, readLabelStudioRow, readLabelStudioTask, regionKeys } from './label-studio.js';
import { readProdigy, refusalOf } from './prodigy.js';
import { type Fields, findKey, marksSpans, type Task, type ToolReader } from './task.js';

/** The surest shapes come first. */
const TOOLS: ToolReader[] = [readLabelStudioTask, readLabelStudioRow, readProdigy, readTokenTags, readDoccano];

function rowsOf(task: Task, place: string, context: ReadContext): RawRow[] {
  const { seen } = context;
  context.onLoss?.("the annotation tool's own details");
  const { id, text, tokens, unit = context.offsets } = task;
  if (task.annotations.length === 0) context.count('skipped as not labelled yet');
  return task.annotations.flatMap(({ by = [], skip, spans: readSpans }) => {
    const names = by.filter((name) => name != null && name !== '').map(String);
    if (!admits({ id, text, names, skip }, context)) return [];
    const spans = readSpans();
    seen.rows++;
    seen.spans += (spans as unknown[]).length;
    const hasName = Object.keys(task.fields).some((key) => fold(key) === 'annotator');
    const fields = hasName || names.length === 0 ? { ...task.fields } : { ...task.fields, annotator: names[0] };
    return [{ text, spans, tokens, unit, fields, place, admitted: true }];
  });
}

/** The rows of a tool's record, which may be none. Gives nothing for a record that is no tool's. */
export function readTool(record: Fields, place: string, context: ReadContext, tools = TOOLS): RawRow[] | undefined {
  context.seen.place = place;
  for (const tool of tools) {
    const task = tool(record, context);
    if (task) return rowsOf(task, place, context);
  }
  return undefined;
}

/** The keys under which a tool's spans stand beside ours. */
const rivalKeys = (record: Fields, context: ReadContext): string[] =>
  [...regionKeys(record, context), doccanoKey(record) ?? []].flat().filter((key) => fold(key) !== 'spans');

/** What toxspan wrote is its own, whichever tool's fields it has kept, unless that tool's spans are asked for. */
export function isOwn(record: Fields, context: ReadContext): boolean {
  if (!('spans' in record && statedUnit(record))) return false;
  const { spansColumn } = context;
  if (spansColumn === undefined) return true;
  // Label Studio leaves out the key of a tag that marks nothing.
  const key = findKey(record, spansColumn);
  return key !== undefined && record[key] !== '' && !rivalKeys(record, context).includes(key);
}

/** The rows that `read` makes of a record with `spans`, which may have been through a tool before or since. */
export function readOwn(record: Fields, place: string, context: ReadContext, read: () => RawRow[]): RawRow[] {
  context.seen.place = place;
  const refusal = refusalOf(record);
  if (refusal) {
    context.count(`skipped as ${refusal}`);
    return [];
  }
  // Most records have no other list, and are spared the search.
  const hasLists = Object.keys(record).some(
    (key) => key !== 'spans' && (Array.isArray(record[key]) || isRegionsCell(record[key])),
  );
  const [rival] = hasLists && context.needs.text && context.spansColumn === undefined ? rivalKeys(record, context) : [];
  if (rival && (marksSpans(record) || (record[rival] as unknown[]).length > 0)) {
    throw new OptionError(
      `both "spans" and ${quote(rival)} hold spans; pass --spans-column (spansColumn) as ${rival} for the annotation tool's, or as spans for toxspan's`,
    );
  }
  return read();
}

/** Where spans are not needed, nothing is skipped and the labels stay fields. Two shapes then still hide their text. */
export function readToolText(record: Fields, place: string, context: ReadContext): RawRow | undefined {
  const task = readLabelStudioTask(record, context);
  if (task) return { text: task.text, fields: record, place };
  const tagged = readTokenTags(record, context);
  return tagged && { text: tagged.text, tokens: tagged.tokens, unit: 'utf16', fields: tagged.fields, place };
}

/** What can be said only once all is read. */
export function finishTools(name: string, context: ReadContext): void {
  const { rows, spans } = context.seen;
  checkAnnotator(name, context);
  if (rows > 0 && spans === 0) context.warn(name, 'no annotation marks any span; is it a project of another kind?');
}
