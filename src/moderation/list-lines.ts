// Reads the lines of an allow or block list as people type them, from a file or from the playground.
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
}

/** Spreadsheets quote a cell that has a comma. */
export const unquoted = (cell: string): string =>
  cell.trim().replace(/^"(.*)"$/, (_, inner) => inner.replaceAll('""', '"'));

const BULLET = /^(?:[-*+•–·]|\(?\d+[.)])\s+(?:\[[ x]\]\s+)?/i;
const REMARK = /^(?:#(?:\s|#|$)|\/\/\s)/;
const QUOTED = /^(?:"((?:[^"]|"")*)"|'(.*?)'|[“„](.*?)[”“]|‘(.*?)’|`(.*?)`)(?=\s*(?:[\t,;]|$)|\s+(?:#|\/\/))/;
const BARE = /^.*?(?=[\t,;]|\s(?:#|\/\/\s)|$)/;
/** As in `muppet - rude`, `muppet: 12` and `muppet (May)`. */
const NOTED = /\s[-–—=|]\s|\S:\s|\s[([].*[)\]]$|\w\|\w|^\/.+\/[a-z]*$/;

const isCount = ({ text, quoted }: Cell): boolean => !quoted && /^\d+(?:\.\d+)?%?$/.test(text);

type Cell = { text: string; quoted: boolean };

/** The filled cells before any comment, and what could not be read. */
function split(line: string): { cells: Cell[]; rest: string } {
  const cells: Cell[] = [];
  let rest = line;
  for (let more = true; more && !REMARK.test(rest); ) {
    const quoted = QUOTED.exec(rest);
    const [whole] = quoted ?? BARE.exec(rest) ?? [''];
    const text = (quoted ? quoted.slice(1).join('').replaceAll('""', '"') : whole).trim();
    if (text) cells.push({ text, quoted: quoted !== null });
    const [gap] = /^[\s,;]*/.exec(rest.slice(whole.length)) ?? [''];
    rest = rest.slice(whole.length + gap.length);
    more = /[\t,;]/.test(gap);
  }
  return { cells, rest: REMARK.test(rest) ? '' : rest };
}

/** A bullet, a number, quotes, a count and a comment are no part of an entry. A line that could mean two things is refused. */
function cellsOf(line: string, place: string): Cells[] {
  const { cells, rest } = split(
    line
      .replace(BULLET, '')
      .replace(/^\[(\s*['"].*)\]$/, '$1')
      .trim(),
  );
  const words = cells.filter((cell) => !isCount(cell));
  if (words.length === 0 && !rest) return cells.length > 0 ? [{ text: line, label: '', place }] : [];
  const [first, ...others] = words;
  const cutsNumber = cells.length > words.length && /\d,\d/.test(line);
  const isClear = !rest && !cutsNumber && (first.quoted || !NOTED.test(first.text));
  if (isClear && others.length === 0) return [{ text: first.text, label: '', place }];
  if (isClear && others.length === 1 && (labelNamed(others[0].text) || line.includes('\t')))
    return [{ text: first.text, label: others[0].text, place }];
  if (isClear && words.every(({ quoted }) => quoted)) return words.map(({ text }) => ({ text, label: '', place }));
  throw new ToxspanError(
    `${place}: ${quote(line)} may be more than one entry; give each a line, put a phrase in "quotes", and start a note with # and a space`,
  );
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

export const hasEntry = (line: string): boolean => /[^\s,;]/.test(line) && !REMARK.test(line);

/** The error of a line that cannot be read starts with its `place`. */
export const entriesOf = (lines: readonly { text: string; place?: string }[]): (string | ListEntry)[] =>
  lines.flatMap(({ text, place = '' }) => cellsOf(text.trim(), place).map(entryOf));
