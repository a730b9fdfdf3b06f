// Label Studio's exports: JSON, a record a task, and JSON-MIN and CSV, a record an annotation.

import { quote, ToxspanError } from '../../common/errors.js';
import { isObject } from '../../common/records.js';
import type { Span } from '../../spans/types.js';
import { fold } from '../columns.js';
import { checkDepth, parseJson } from '../json.js';
import type { ReadContext } from '../types.js';
import { namesOne } from './annotators.js';
import { readQuoted } from './quoted.js';
import { checkEmptied, type Fields, findKey, objects, type ToolReader, takeText, without } from './task.js';

/** Regions of HTML and of dialogues hold their labels under the other names. */
const LABEL_KEYS = ['labels', 'hypertextlabels', 'htmllabels', 'paragraphlabels'];

const isRegion = (value: unknown): value is Fields => isObject(value) && LABEL_KEYS.some((key) => key in value);

/** `--spans-column` names a `<Labels>` tag. Without it, all count. */
const isChosen = (name: unknown, { spansColumn }: ReadContext): boolean =>
  spansColumn === undefined || fold(String(name)) === fold(spansColumn);

function toSpans(text: string, regions: Fields[], context: ReadContext): Span[] {
  const items = regions.flatMap((region) => {
    if (!Array.isArray(region.labels) || 'startOffset' in region) {
      throw new ToxspanError("only the regions of a <Labels> tag on a <Text> tag are offsets into the task's text");
    }
    return region.labels.length === 0 ? [region] : region.labels.map((label) => ({ ...region, label }));
  });
  return readQuoted(text, items, context).sort((a, b) => a.start - b.start || b.end - a.end);
}

function resultSpans(text: string, annotation: Fields, context: ReadContext): Span[] {
  const results = objects('result', annotation.result);
  if (!results.every(({ value }) => isRegion(value)))
    context.count('choices, relations and other results are left out');
  const chosen = results.filter((result) => isRegion(result.value) && isChosen(result.from_name, context));
  if (chosen.some((result) => result.to_name !== chosen[0].to_name)) {
    const names = [...new Set(chosen.map((result) => quote(result.from_name)))].join(', ');
    throw new ToxspanError(
      `the regions lie in several texts; name one with --text-column, and its labels (${names}) with --spans-column`,
    );
  }
  return toSpans(
    text,
    chosen.map((result) => result.value as Fields),
    context,
  );
}

function faultOf(annotation: Fields): string | undefined {
  if (annotation.was_cancelled || annotation.skipped) return 'cancelled';
  const reviews = objects('reviews', annotation.reviews).toSorted((a, b) =>
    String(a.created_at).localeCompare(String(b.created_at)),
  );
  const rejected = annotation.last_action ? annotation.last_action === 'rejected' : reviews.at(-1)?.accepted === false;
  return rejected ? 'rejected' : undefined;
}

/** A task in full. Before version 1.0, annotations were called completions. */
export const readLabelStudioTask: ToolReader = (record, context) => {
  const { data, id } = record;
  if (!isObject(data) || findKey(record, context.textColumn ?? 'text')) return undefined;
  const list = record.annotations ?? record.completions;
  if (list === undefined && ('spans' in record || !findKey(data, context.textColumn ?? 'text'))) return undefined;
  const strings = Object.keys(data).filter((key) => typeof data[key] === 'string');
  const { text, fields } = takeText(data, context, strings.length === 1 ? strings[0] : undefined);
  const all = objects('annotations', list);
  // An annotator who is asked for by name is wanted whatever the ground truth is.
  const hasTruth = !namesOne(context) && all.some((item) => item.ground_truth && !faultOf(item));
  const annotations = all.map((item) => ({
    by: isObject(item.completed_by) ? [item.completed_by.email, item.completed_by.id] : [item.completed_by],
    skip: faultOf(item) ?? (hasTruth && !item.ground_truth ? 'overruled by the ground truth' : undefined),
    spans: () => resultSpans(text, item, context),
  }));
  return { id, text, unit: 'utf16', fields: id === undefined ? fields : { id, ...fields }, annotations };
};

/** In CSV, regions are a cell of JSON. */
export const isRegionsCell = (value: unknown): value is string =>
  typeof value === 'string' && /^\s*\[\s*\{.*labels["']/s.test(value);

function regionsIn(key: string, value: unknown): Fields[] | undefined {
  const list = isRegionsCell(value) ? parseJson(checkDepth(value), `the regions under ${quote(key)} are`) : value;
  return Array.isArray(list) && list.length > 0 && list.every(isRegion) ? list : undefined;
}

/** The keys of a flat record that hold regions with offsets. */
export const regionKeys = (record: Fields, { textColumn = 'text' }: ReadContext): string[] =>
  Object.keys(record).filter((key) => {
    const value = record[key];
    const holdsRegions = Array.isArray(value) ? isRegion(value[0]) && 'start' in value[0] : isRegionsCell(value);
    return holdsRegions && fold(key) !== fold(textColumn);
  });

/** A record of JSON-MIN or CSV has an annotation's id, its annotator and its lead time, unless some were taken out. */
function isFlatExport(record: Fields, context: ReadContext): boolean {
  const has = (name: string): boolean => findKey(record, name) !== undefined;
  const regions = regionKeys(record, context).map(fold);
  if (has('spans') && isChosen('spans', context) && context.spansColumn !== undefined && !regions.includes('spans'))
    return false;
  if (regions.some((key) => key !== 'spans' && isChosen(key, context))) return true;
  if (!has('annotation_id')) return false;
  if (has('lead_time') || regions.length > 0) return true;
  // Other programs name annotators too, and have their spans or tags in a list.
  return has('annotator') && !has(context.spansColumn ?? 'spans') && !Object.values(record).some(Array.isArray);
}

/** A tag without regions has no key, and a task without annotations has an empty annotation id. */
export const readLabelStudioRow: ToolReader = (record, context) => {
  if (!isFlatExport(record, context)) return undefined;
  const get = (name: string): unknown => record[findKey(record, name) ?? name];
  const { text, fields } = takeText(record, context);
  const keys = Object.keys(fields).filter((key) => isChosen(key, context) && regionsIn(key, fields[key]));
  const spans = (): Span[] => {
    const regions = keys.flatMap((key) => regionsIn(key, fields[key]) ?? []);
    checkEmptied(record, regions, context);
    return toSpans(text, regions, context);
  };
  const annotationId = String(get('annotation_id') ?? '').trim();
  if (Number.isNaN(Number(annotationId)))
    throw new ToxspanError(`annotation_id must be a number, but is ${quote(annotationId)}`);
  const annotations = annotationId || keys.length > 0 ? [{ by: [get('annotator')], spans }] : [];
  const kept = Object.entries(without(fields, ...keys)).filter(([, value]) => value !== '');
  return { id: get('id'), text, unit: 'utf16', fields: Object.fromEntries(kept), annotations };
};
