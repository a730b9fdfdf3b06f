// Reads the files that hold a site's own rules.
import { locate, quote, ToxspanError } from '../common/errors.js';
import { parseOptions } from '../common/schema.js';
import { fold } from '../datasets/columns.js';
import { countLines } from '../datasets/input.js';
import { checkDepth, parseJson } from '../datasets/json.js';
import { streamDataset } from '../datasets/read.js';
import { isObject } from '../datasets/tools/task.js';
import type { DatasetRow } from '../datasets/types.js';
import { ATTRIBUTES } from '../detector/attributes.js';
import { checkEntry, type ListEntry } from '../detector/list-entry.js';
import { LABELS } from '../detector/outputs.js';
import { type Policy, PolicySchema } from '../detector/policy.js';
import { warn } from './messages.js';

async function readLines(path: string): Promise<DatasetRow[]> {
  const lines: DatasetRow[] = [];
  for await (const line of streamDataset(path, { format: 'text', requireSpans: false })) lines.push(line);
  return lines;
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
  const json = parseLines(path, await readLines(path));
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

const labelNamed = (name: string): ListEntry['label'] => LABELS.find((label) => fold(label) === fold(name));

/** Spreadsheets quote a cell that has a comma. */
const unquoted = (cell: string): string => cell.trim().replace(/^"(.*)"$/, (_, inner) => inner.replaceAll('""', '"'));

/** A line's text and label. After a comma or semicolon, what is no label belongs to the phrase. */
function cellsOf(line: string, place: string): [text: string, label?: ListEntry['label']] {
  const cut = line.includes('\t') ? line.indexOf('\t') : Math.max(line.lastIndexOf(','), line.lastIndexOf(';'));
  const name = unquoted(line.slice(cut + 1));
  const label = cut < 0 ? undefined : labelNamed(name);
  if (label || (cut >= 0 && name === '')) return [unquoted(line.slice(0, cut)), label];
  if (line[cut] !== '\t') return [unquoted(line)];
  throw new ToxspanError(`${place}: ${quote(name)} is no label; they are ${LABELS.join(', ')}`);
}

/** `word*` is a prefix, and `*word*` matches inside a word. Other stars are letters, as in `f*ck` and `f***`. */
function entryOf(line: string, place: string): string | ListEntry {
  const [cell, label] = cellsOf(line, place);
  const [, before, text = cell, after] = /^(\*?)([^*](?:.*[^*])?)(\*?)$/.exec(cell) ?? [];
  if (before && !after)
    throw new ToxspanError(`${place}: no entry matches only a word's end; write ${quote(`${cell}*`)}`);
  if (!label && !after) return text;
  return checkEntry(place, { text, label, match: before ? 'inside' : after ? 'prefix' : undefined });
}

const COMMENT = /^#(?:\s|#|$)/;
const HEADER = /^"?(?:word|term|text|phrase|entry)s?"?\s*[\t,;]\s*"?label"?$/i;

/** An entry a line, or a JSON list of entries as `allow` and `block` take them. */
export async function readList(path: string): Promise<(string | ListEntry)[]> {
  const all = await readLines(path);
  const lines = all
    .map(({ text, place = path }) => ({ text: text.trim(), place }))
    .filter(({ text }) => /[^\s,;]/.test(text) && !COMMENT.test(text));
  if (/\.json(\.gz)?$/i.test(path) || /^\[\s*(?:["{\]]|$)/.test(lines[0]?.text ?? '')) {
    const json = parseLines(path, all);
    if (!Array.isArray(json)) throw new ToxspanError(`${path}: a list in JSON must be an array`);
    return asInput(() => json.map((entry, i) => checkEntry(`${path}, entry ${i + 1}`, entry)));
  }
  // One title may stand above a header.
  const rows = lines.slice(HEADER.test(lines[1]?.text ?? '') ? 1 : 0).filter(({ text }) => !HEADER.test(text));
  const entries = asInput(() => rows.map(({ text, place }) => entryOf(text, place)));
  const joined = entries.findIndex(
    (entry, i) => typeof entry === 'string' && /^[^"].*[,;]/.test(rows[i].text) && /[,;]/.test(entry),
  );
  if (joined >= 0)
    warn(`${rows[joined].place}: this is read as one phrase; give each entry a line, or put quotes around it`);
  if (entries.length === 0) warn(`${path} has no entries`);
  return entries;
}
