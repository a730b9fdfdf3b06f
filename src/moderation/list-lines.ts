// Reads one line of an allow or block list, from a file or from the playground.
import { quote, ToxspanError } from '../common/errors.js';
import { fold } from '../datasets/columns.js';
import { LABELS } from '../detector/attributes.js';
import { checkEntry, type ListEntry } from '../detector/rules/list-entry.js';

const labelNamed = (name: string): ListEntry['label'] => LABELS.find((label) => fold(label) === fold(name));

/** What a line or a table's row says. */
export interface Cells {
  text: string;
  label: string;
  place: string;
  /** Whether it has a bare comma or semicolon, which may have been meant to part two entries. */
  joined?: boolean;
}

/** Spreadsheets quote a cell that has a comma. */
export const unquoted = (cell: string): string =>
  cell.trim().replace(/^"(.*)"$/, (_, inner) => inner.replaceAll('""', '"'));

/** After a comma or semicolon, what is no label belongs to the phrase. */
export function cellsOf({ text: line, place = '' }: { text: string; place?: string }): Cells {
  const cut = line.includes('\t') ? line.indexOf('\t') : Math.max(line.lastIndexOf(','), line.lastIndexOf(';'));
  const after = unquoted(line.slice(cut + 1));
  const parted = cut >= 0 && (line[cut] === '\t' || after === '' || labelNamed(after));
  const cell = parted ? line.slice(0, cut) : line;
  const text = unquoted(cell);
  return { text, label: parted ? after : '', place, joined: text === cell.trim() && /[,;]/.test(text) };
}

/** `word*` is a prefix, and `*word*` matches inside a word. Other stars are letters, as in `f*ck` and `f***`. */
export function entryOf({ text: cell, label: name, place }: Cells): string | ListEntry {
  const label = labelNamed(name);
  if (name && !label) throw new ToxspanError(`${place}: ${quote(name)} is no label; they are ${LABELS.join(', ')}`);
  const [, before, text = cell, after] = /^(\*?)([^*](?:.*[^*])?)(\*?)$/.exec(cell) ?? [];
  if (before && !after)
    throw new ToxspanError(`${place}: no entry matches only a word's end; write ${quote(`${cell}*`)}`);
  if (!label && !after) return text;
  return checkEntry(place, { text, label, match: before ? 'inside' : after ? 'prefix' : undefined });
}

const COMMENT = /^#(?:\s|#|$)/;

export const hasEntry = (line: string): boolean => /[^\s,;]/.test(line) && !COMMENT.test(line);
