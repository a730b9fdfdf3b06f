// JSON Lines: one { text, spans } a line, with any other keys kept.

import { locate, ToxspanError } from '../../common/errors.js';
import { isObject } from '../../common/records.js';
import { spansToCodePoints } from '../../spans/code-points.js';
import type { Span } from '../../spans/types.js';
import { findColumn, uniqueNames } from '../columns.js';
import { type Input, textOf } from '../input.js';
import { checkDepth, parseJson, stringifyJson } from '../json.js';
import { statedUnit } from '../offsets.js';
import { isProdigy } from '../tools/prodigy.js';
import { isOwn, readOwn, readTool, readToolText } from '../tools/read.js';
import { isPair, PAIR_START, PAIRS_START, readPair } from '../tools/spacy.js';
import type { Fields } from '../tools/task.js';
import type { OffsetUnit, RawRow, ReadContext, RowWriter } from '../types.js';
import { listItems } from './json-list.js';

function readOurs(fields: Fields, place: string, context: ReadContext): RawRow {
  const names = Object.keys(fields);
  const take = (key: string | undefined): unknown => {
    if (key === undefined) return undefined;
    const value = fields[key];
    delete fields[key];
    return value;
  };
  const text = take(findColumn('text', names, context));
  if (text !== undefined && typeof text !== 'string') {
    throw new ToxspanError(`the text must be a string, but is ${stringifyJson(text).slice(0, 60)}`);
  }
  const spansKey = findColumn('spans', names, context);
  const spans = spansKey === undefined ? undefined : (take(spansKey) ?? []);
  // These keys are ours only when they look it. Other tools use the same names for other things.
  const isOurs = (list: unknown): boolean => Array.isArray(list) && list.every((item) => item?.start !== undefined);
  const [goldSpans, tokens] = ['goldSpans', 'tokens'].map((key) => (isOurs(fields[key]) ? take(key) : undefined));
  const unit = statedUnit(fields);
  if (unit) take('offsets');
  return {
    text,
    spans,
    goldSpans,
    tokens,
    unit: unit ?? (isProdigy(fields) ? 'codepoints' : context.offsets),
    fields,
    place,
  };
}

function readRecord(record: unknown, place: string, context: ReadContext): RawRow[] {
  if (isPair(record)) return [readPair(record, place, context)];
  if (!isObject(record)) {
    throw new ToxspanError(`each record must be a JSON object, but this is ${stringifyJson(record).slice(0, 60)}`);
  }
  if (!context.needs.spans) {
    const row =
      typeof record[context.textColumn ?? 'text'] === 'string' ? undefined : readToolText(record, place, context);
    return [row ?? readOurs(record, place, context)];
  }
  const rows = isOwn(record, context) ? undefined : readTool(record, place, context);
  return rows ?? readOwn(record, place, context, () => [readOurs(record, place, context)]);
}

/** An item that does not parse may have been cut in the wrong place, so it spoils the rest of the list. */
async function* readList(input: Input, context: ReadContext): AsyncGenerator<RawRow> {
  for await (const { json, place } of listItems(input)) {
    if (context.attempt(place, () => checkDepth(json)) === undefined) continue;
    const record = locate(place, () => parseJson(json, 'a file that starts with [ must be one list, but this is'));
    for (const row of context.attempt(place, () => readRecord(record, place, context)) ?? []) yield row;
  }
}

export async function* readJsonl(input: Input, context: ReadContext): AsyncGenerator<RawRow> {
  const start = await input.head((lines) => lines.some((line) => line.trim()));
  // A list of records does not start with a list, so that is a bad first line, unless the name says JSON.
  const opening = /\.json(\.gz)?$/i.test(input.name) ? /^\s*\[/ : /^\s*\[(?!\s*\[)/;
  const head = start.join('');
  if (PAIRS_START.test(head) || (opening.test(head) && !PAIR_START.test(head))) return yield* readList(input, context);
  for await (const lines of input.lines()) {
    for (const line of lines) {
      if (!line.text.trim()) continue;
      const rows = context.attempt(line.place, () => {
        const record = parseJson(checkDepth(textOf(line).trim()), 'each line must be one whole record, but this is');
        return readRecord(record, line.place, context);
      });
      for (const row of rows ?? []) yield row;
    }
  }
}

export function jsonlWriter(offsets: OffsetUnit): RowWriter {
  return {
    write({ text, spans, goldSpans, tokens, fields = {} }) {
      const inUnit = (list: Span[] | undefined): Span[] | undefined =>
        list && offsets === 'codepoints' ? spansToCodePoints(text, list) : list;
      const ours = Object.entries({
        text,
        spans: inUnit(spans),
        goldSpans: inUnit(goldSpans),
        tokens: inUnit(tokens),
        offsets,
      }).filter(([, value]) => value !== undefined);
      const unique = uniqueNames(ours.map(([key]) => key));
      const others = Object.entries(fields).map(([key, value]) => [unique(key), value]);
      return `${stringifyJson(Object.fromEntries([...ours, ...others]))}\n`;
    },
  };
}
