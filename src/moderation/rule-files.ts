// Reads the files that hold a site's own rules.

import { locate, quote, ToxspanError } from '../common/errors.js';
import { isObject } from '../common/records.js';
import { parseOptions } from '../common/schema.js';
import { fold, matchingNames } from '../datasets/columns.js';
import { HEADER_LINES } from '../datasets/formats/csv/header.js';
import { countLines } from '../datasets/input.js';
import { checkDepth, parseJson } from '../datasets/json.js';
import { streamDataset } from '../datasets/read.js';
import type { DatasetRow, ReadOptions } from '../datasets/types.js';
import { ATTRIBUTES } from '../detector/attributes.js';
import { checkEntry, type ListEntry } from '../detector/rules/list-entry.js';
import { type Policy, PolicySchema } from '../detector/rules/policy.js';
import { warn } from '../display/messages.js';
import { type Cells, entriesOf, entryOf, hasEntry, unquoted } from './list-lines.js';

async function readRows(path: string, options: ReadOptions = { format: 'text' }): Promise<DatasetRow[]> {
  const rows: DatasetRow[] = [];
  for await (const row of streamDataset(path, { ...options, requireSpans: false })) rows.push(row);
  return rows;
}

/** A fault in a file is bad input, even where the same value in a program would be a wrong call. */
function asInput<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ToxspanError ? new ToxspanError(error.message) : error;
  }
}

function parseLines(path: string, lines: readonly DatasetRow[]): unknown {
  const json = lines.map(({ text }) => text).join('\n');
  try {
    return parseJson(checkDepth(json), 'the file is');
  } catch (error) {
    const { message } = error as Error;
    const position = / at position (\d+)/.exec(message);
    const place = position && lines[countLines(json.slice(0, Number(position[1])))].place;
    throw new ToxspanError(`${place ?? path}: ${message}`);
  }
}

/** The JSON of a policy, or of an object with one under `policy`. Names may be spelt as `IDENTITY_ATTACK` too. */
export async function readPolicy(path: string): Promise<Policy> {
  const json = parseLines(path, await readRows(path));
  return asInput(() =>
    locate(path, () => {
      const given = isObject(json) && 'policy' in json ? json.policy : json;
      if (!isObject(given)) throw new ToxspanError('a policy must be an object, such as {"profanity": false}');
      const policy: Record<string, unknown> = {};
      for (const [key, level] of Object.entries(given)) {
        const name = ATTRIBUTES.find((attribute) => fold(attribute) === fold(key));
        if (!name) throw new ToxspanError(`${quote(key)} is no attribute; they are ${ATTRIBUTES.join(', ')}`);
        if (name in policy) throw new ToxspanError(`${name} is given twice`);
        policy[name] = level;
      }
      return parseOptions('policy', PolicySchema, policy) as Policy;
    }),
  );
}

const ENTRY_COLUMN = /^(?:word|term|text|phrase|entry)s?$/i;

/** The name of the entries' column, if the file is a table: its header has `label` too, or it is named as one. */
function entryColumn(path: string, lines: readonly DatasetRow[]): string | undefined {
  for (const [i, { text }] of lines.slice(0, HEADER_LINES).entries()) {
    const names = text.split(/[\t,;|]/).map(unquoted);
    const column = names.find((name) => ENTRY_COLUMN.test(name));
    if (column && (names.some((name) => fold(name) === 'label') || (i === 0 && /\.[ct]sv(\.gz)?$/i.test(path))))
      return column;
  }
  return undefined;
}

async function readTable(path: string, textColumn: string): Promise<Cells[]> {
  const rows = await readRows(path, { format: 'csv', textColumn, onWarning: warn });
  return rows.map(({ text, fields = {}, place = path }) => {
    const [label] = matchingNames(Object.keys(fields), 'label');
    return { text: text.trim(), label: String(fields[label] ?? '').trim(), place };
  });
}

/** An entry a line, a table of words and labels, or a JSON list of entries as `allow` and `block` take them. */
export async function readList(path: string): Promise<(string | ListEntry)[]> {
  const all = await readRows(path);
  const lines = all.map(({ text, place }) => ({ text: text.trim(), place })).filter(({ text }) => hasEntry(text));
  if (/\.json(\.gz)?$/i.test(path) || /^\[\s*(?:["{\]]|$)/.test(lines[0]?.text ?? '')) {
    const json = parseLines(path, all);
    if (!Array.isArray(json)) throw new ToxspanError(`${path}: a list in JSON must be an array`);
    return asInput(() => json.map((entry, i) => checkEntry(`${path}, entry ${i + 1}`, entry)));
  }
  const column = entryColumn(path, lines);
  const rows = column && (await readTable(path, column));
  const entries = asInput(() => (rows ? rows.map(entryOf) : entriesOf(lines)));
  if (entries.length === 0) warn(`${path} has no entries`);
  return entries;
}
