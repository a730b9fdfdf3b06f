// Reads CoNLL-U: ten named columns a word, with the entities' tags in MISC or in a column after it.
import { locate, quote, ToxspanError } from '../../common/errors.js';
import { MAX_TEXT_LENGTH } from '../../common/limits.js';
import type { Span, Token } from '../../spans/types.js';
import { chunk } from '../../tagging/decode.js';
import { parseTag } from '../../tagging/schemes.js';
import { wantedAttributes } from '../attributes.js';
import { fold } from '../columns.js';
import { type Input, type Line, textOf } from '../input.js';
import { realign } from '../tokens.js';
import type { RawRow, ReadContext, WrittenLine } from '../types.js';
import { findLayout, isLabelledTag, tagReader, tokenLines, toTag } from './conll/layout.js';

import { LAYOUT_LINES } from './conll/read.js';

const COLUMNS = ['id', 'form', 'lemma', 'upos', 'xpos', 'feats', 'head', 'deprel', 'deps', 'misc'];
const TAG_KEYS = ['ner', 'ne', 'name', 'namedentity', 'entity', 'bio', 'chunk'];
const ID = /^\d+([-.]\d+)?$/;
const DECLARATION = /^#\s*global\.columns\s*=(.*)/;

type TagOf = ReturnType<typeof tagReader>;
type Word = WrittenLine & { place: string; misc: Map<string, string>; glued: boolean };

/** Ten columns with tags in one of them are plain CoNLL, unless the name or a declaration says otherwise. */
export function looksLikeConllu(start: readonly string[], name: string): boolean {
  if (start.some((line) => DECLARATION.test(line))) return true;
  const lines = tokenLines(start);
  const fitting = lines.filter(({ cells }) => cells.length >= COLUMNS.length && ID.test(cells[0]));
  if (/\.conllup?$/i.test(name)) return 2 * fitting.length >= lines.length;
  const tabbed = fitting.filter(({ text }) => text.includes('\t'));
  if (2 * tabbed.length <= lines.length) return false;
  const isMisc = (at: number): boolean => COLUMNS[at] === 'misc' && tabbed.some(({ cells }) => cells[at].includes('='));
  return findLayout(lines).tagColumns.every(isMisc);
}

/** A bare tag counts as `NER=` with that tag. */
function parseMisc(cell = '_'): Map<string, string> {
  return new Map(
    cell.split('|').map((item) => {
      const at = item.indexOf('=');
      return at < 0
        ? [item === 'O' || isLabelledTag(item) ? 'ner' : '', item]
        : [fold(item.slice(0, at)), item.slice(at + 1)];
    }),
  );
}

function readWords(lines: readonly Line[], names: readonly string[], context: ReadContext): Word[] {
  const [idAt, formAt, miscAt] = ['id', 'form', 'misc'].map((name) => names.indexOf(name));
  const words: Word[] = [];
  const multiwords: { first: number; count: number; whole: Word }[] = [];
  const notes = new Set<string>();
  for (const line of lines) {
    const { place } = line;
    const text = locate(place, () => textOf(line));
    const cells = text.trim().split(text.trim().includes('\t') ? / *\t */ : / +/);
    // Where a word stands first in its line, it may start with # too.
    const isWord =
      idAt !== 0 && cells.length === names.length && (!text.startsWith('# ') || toTag(cells[cells.length - 1]));
    if (text[0] === '#' && !isWord) continue;
    const id = cells[idAt] ?? '1';
    if (cells.length < names.length || !ID.test(id) || !cells[formAt]) {
      throw new ToxspanError(`${place}: expected ${names.length} columns of CoNLL-U, but found ${quote(text)}`);
    }
    const misc = parseMisc(cells[miscAt]);
    const word = { text, cells, place, misc, glued: misc.get('spaceafter')?.toLowerCase() === 'no' };
    const [from, to] = id.split('-').map(Number);
    if (id.includes('.')) notes.add('empty nodes have no place in the text, and are left out');
    else if (to === undefined) words.push(word);
    else multiwords.push({ first: words.length, count: to - from + 1, whole: word });
  }
  for (const { first, count, whole } of multiwords) {
    const parts = words.slice(first, first + count);
    const spell = parts.map(({ cells }) => cells[formAt]).join('') === whole.cells[formAt];
    if (!spell) notes.add('a multiword token is written as its words, which do not spell it');
    for (const [at, part] of parts.entries()) {
      part.glued = at === parts.length - 1 ? whole.glued : spell;
      // Stanza tags the whole token, and not its words.
      for (const [key, value] of whole.misc) {
        const tag = toTag(value);
        if (!tag || part.misc.has(key)) continue;
        part.misc.set(key, tag === 'O' ? tag : (at === 0 && /^[BSU]/.test(tag) ? 'B' : 'I') + tag.slice(1));
      }
    }
  }
  for (const note of notes) context.count(note);
  return words;
}

/** Each word's cell for the spans, or nothing if the sentence has none. */
function spanCells(words: Word[], names: readonly string[], context: ReadContext): string[] | undefined {
  const wanted = context.spansColumn && fold(context.spansColumn);
  const isWanted = (name: string): boolean => (wanted ? name === wanted : TAG_KEYS.includes(name.replace(/.*:/, '')));
  const extra = !wanted && words[0].cells.length > names.length ? words[0].cells.length - 1 : -1;
  const column = wanted && /^\d+$/.test(wanted) ? Number(wanted) - 1 : Math.max(names.findIndex(isWanted), extra);
  if (column >= 0)
    return words[0].cells[column] === undefined ? undefined : words.map(({ cells }) => cells[column] ?? '_');
  const keys = wanted ? [wanted] : TAG_KEYS;
  const key = keys.find((name) => words.some(({ misc }) => misc.has(name) && (wanted || toTag(misc.get(name) ?? ''))));
  if (!key && words.some(({ misc }) => misc.get('entity')?.includes('('))) {
    context.count('mentions in brackets, as in Entity=(person), are not read');
  }
  return (key && words.map(({ misc }) => misc.get(key) ?? '_')) || undefined;
}

/** A value that is no tag, such as the part of speech `NOUN`, labels its own word. */
function toSpans(cells: string[], words: Word[], tokens: Token[], tagOf: TagOf): Span[] {
  const spell = (cell: string): string => (/^[-_*]?$/.test(cell) ? 'O' : (tagOf(cell) ?? `B-${cell}`));
  const tags = cells.map((cell, at) => locate(words[at].place, () => parseTag(spell(cell))));
  return chunk(tags).map(({ startToken, endToken, ...label }) => ({
    start: tokens[startToken].start,
    end: tokens[endToken - 1].end,
    ...label,
  }));
}

function readSentence(
  lines: readonly Line[],
  names: readonly string[],
  tagOf: TagOf,
  context: ReadContext,
): RawRow | undefined {
  context.seen.place = lines[0].place;
  const words = readWords(lines, names, context);
  if (words.length === 0) return undefined;
  const formAt = names.indexOf('form');
  let joined = '';
  const spaced = words.map(({ cells, glued }): Token => {
    const token = { text: cells[formAt], start: joined.length, end: joined.length + cells[formAt].length };
    joined += token.text + (glued ? '' : ' ');
    return token;
  });
  const comment = (key: string): string | undefined =>
    lines
      .map(({ text }) => /^#\s*(\w+)\s*=(.*)/.exec(text))
      .find((found) => found?.[1] === key)?.[2]
      .trim();
  const [stated = '', id] = ['text', 'sent_id'].map(comment);
  const placed = realign(stated, spaced, spaced);
  const tokens = placed ?? spaced;
  const cells = spanCells(words, names, context);
  const fields: RawRow['fields'] = id === undefined ? {} : { sent_id: id };
  const wanted = wantedAttributes(context);
  for (const [at, name] of names.entries()) {
    const values = words.map((word) => word.cells[at]);
    if (wanted.includes(`column_${at + 1}`)) fields[`column_${at + 1}`] = values;
    if (name !== 'id' && name !== 'form') fields[name] = values;
  }
  return {
    text: placed ? stated : joined.trimEnd(),
    spans: cells && toSpans(cells, words, tokens, tagOf),
    tokens,
    lines: words,
    unit: 'utf16',
    fields,
    place: words[0].place,
  };
}

/** How the column or key of `spansColumn` is read, as the file's first lines show. */
function chosenTags(start: readonly string[], names: readonly string[], { spansColumn }: ReadContext): TagOf {
  if (spansColumn === undefined) return toTag;
  const wanted = fold(spansColumn);
  const column = /^\d+$/.test(wanted) ? Number(wanted) - 1 : names.indexOf(wanted);
  const values = tokenLines(start).map(
    ({ cells }) => cells[column] ?? parseMisc(cells[names.indexOf('misc')]).get(wanted) ?? '_',
  );
  return tagReader(names[column] ?? wanted, values);
}

async function* sentencesOf(input: Input): AsyncGenerator<Line[]> {
  const sentence: Line[] = [];
  let length = 0;
  for await (const lines of input.lines()) {
    for (const line of lines) {
      if (line.text.trim()) {
        sentence.push(line);
        length += line.text.length;
        if (length <= 20 * MAX_TEXT_LENGTH) continue;
        throw new ToxspanError(`${sentence[0].place}: the sentence is too long; put a blank line between sentences`);
      }
      if (sentence.length > 0) yield sentence.splice(0);
      length = 0;
    }
  }
  if (sentence.length > 0) yield sentence;
}

export async function* readConllu(input: Input, context: ReadContext): AsyncGenerator<RawRow> {
  let names = COLUMNS;
  let rows = 0;
  let tagOf: TagOf | undefined;
  context.onLoss?.('the comments and numbering of CoNLL-U');
  const start = await input.head((lines) => lines.length >= LAYOUT_LINES);
  let tagged = false;
  for await (const lines of sentencesOf(input)) {
    names = DECLARATION.exec(lines[0].text)?.[1].trim().split(/\s+/).map(fold) ?? names;
    tagOf ??= chosenTags(start, names, context);
    const row = context.attempt(undefined, () => readSentence(lines, names, tagOf as TagOf, context));
    if (!row) continue;
    rows++;
    tagged ||= row.spans !== undefined;
    // Many files tag only the words that are in an entity.
    if (context.needs.spans) row.spans ??= [];
    yield row;
  }
  if (rows > 0 && !tagged && context.needs.spans) {
    const sought = context.spansColumn ? `has ${quote(context.spansColumn)}` : 'has a tag such as NER=B-PER';
    throw new ToxspanError(
      `${input.name}: no word ${sought}; name a key of MISC, or a column such as upos, with --spans-column (spansColumn)`,
    );
  }
}
