// JSON Lines: one { text, spans } a line, with any other keys kept.
import { isInteger, isSafeNumber, parse, stringify } from 'lossless-json';
import { locate, quote, ToxspanError } from '../common/errors.js';
import { checkSpans } from '../spans/check.js';
import { spansToCodePoints } from '../spans/code-points.js';
import type { Span } from '../spans/types.js';
import { findColumn, freeName } from './columns.js';
import type { Input } from './input.js';
import { OFFSET_UNITS, type OffsetUnit, type RawRow, type ReadContext, type RowWriter } from './types.js';

/** Long ids, such as a tweet's, become bigints instead of being rounded. Other lines take the quicker parser. */
function parseJson(line: string): unknown {
  if (!/[:,[]\s*-?\d{16}/.test(line)) return JSON.parse(line);
  return parse(line, null, (digits) => (isInteger(digits) && !isSafeNumber(digits) ? BigInt(digits) : Number(digits)));
}

export const stringifyJson = (value: unknown): string => stringify(value) ?? '';

function parseRecord(line: string): Record<string, unknown> {
  let record: unknown;
  let reason = `it is ${quote(line)}`;
  try {
    record = parseJson(line);
  } catch (error) {
    reason += ` (${(error as Error).message})`;
  }
  if (typeof record === 'object' && record !== null && !Array.isArray(record)) return record as Record<string, unknown>;
  throw new ToxspanError(`each line must be one whole JSON object, such as {"text": "…", "spans": []}, but ${reason}`);
}

function readRecord(line: string, place: string, context: ReadContext): RawRow {
  const fields = parseRecord(line);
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
  const unit = OFFSET_UNITS.includes(fields.offsets as OffsetUnit) ? (take('offsets') as OffsetUnit) : context.offsets;
  return { text, spans, goldSpans, tokens, unit, fields, place };
}

export async function* readJsonl(input: Input, context: ReadContext): AsyncGenerator<RawRow> {
  for await (const lines of input.lines()) {
    for (const { text, place } of lines) {
      const line = text.trim();
      if (line) yield locate(place, () => readRecord(line, place, context));
    }
  }
}

export function jsonlWriter(offsets: OffsetUnit): RowWriter {
  return {
    write({ text, spans, goldSpans, tokens, fields = {} }) {
      const inUnit = (list: Span[] | undefined): Span[] | undefined => {
        if (list) checkSpans('spans', list, text);
        return list && offsets === 'codepoints' ? spansToCodePoints(text, list) : list;
      };
      const ours = Object.entries({
        text,
        spans: inUnit(spans),
        goldSpans: inUnit(goldSpans),
        tokens: inUnit(tokens),
        offsets,
      }).filter(([, value]) => value !== undefined);
      const taken = new Set(ours.map(([key]) => key));
      const others = Object.entries(fields).map(([key, value]) => [freeName(key, taken), value]);
      return `${stringifyJson(Object.fromEntries([...ours, ...others]))}\n`;
    },
  };
}
