// Reads BRAT standoff: a text in NAME.txt, and its annotations in NAME.ann.
import { createReadStream, existsSync } from 'node:fs';
import { locate, quote, ToxspanError } from '../../common/errors.js';
import { checkText } from '../../common/limits.js';
import type { Span } from '../../spans/types.js';
import { Input, textOf } from '../input.js';
import { bare, readQuoted } from '../tools/quoted.js';
import type { RawRow, ReadContext } from '../types.js';

const ANNOTATIONS = /\.ann$/i;
const ENTITY = /^T\S*\s+(\S+)\s+(\d+\s+\d+(?:\s*;\s*\d+\s+\d+)*)(?:\s+(.*))?$/;
const OTHERS: Record<string, string | undefined> = {
  R: 'relations',
  '*': 'relations',
  E: 'events',
  A: 'attributes',
  M: 'attributes',
  N: 'normalisations',
  '#': 'notes',
};

export const isBrat = (name: string): boolean => ANNOTATIONS.test(name);

/** The annotations that stand beside a text, if any do. */
export const annotationsOf = (path: string): string | undefined =>
  ['.ann', '.ANN'].map((ending) => path.replace(/\.txt$/i, ending)).find((name) => name !== path && existsSync(name));

/** Of a folder that holds annotations, only those are read. */
export function bratFiles(paths: string[], context: ReadContext): string[] {
  if (!paths.some(isBrat)) return paths;
  const others = paths.filter((path) => !isBrat(path) && !/\.conf$/i.test(path) && !annotationsOf(path));
  for (const path of others) {
    context.seen.place = path;
    context.count('skipped for having no .ann file');
  }
  return paths.filter(isBrat);
}

async function readText({ name }: Input, { path }: ReadContext): Promise<string> {
  const found = path && ['.txt', '.TXT'].map((ending) => path.replace(ANNOTATIONS, ending)).find(existsSync);
  if (!found || found === path) {
    throw new ToxspanError(`${name}: BRAT needs two files, NAME.ann and its text in NAME.txt`);
  }
  const input = new Input(found, createReadStream(found));
  let text = '';
  for await (const piece of input.chunks()) {
    text += piece;
    checkText(found, text);
  }
  return text;
}

interface Entity {
  label: string;
  pieces: number[][];
  words?: string;
  place: string;
}

/**
 * The text as the offsets count it. An editor or git may have changed its line ends or the form of its accents, and BRAT
 * counts a byte order mark.
 */
function asCounted(text: string, entities: readonly Entity[]): string {
  const fits = (candidate: string): boolean => {
    const points = [...candidate];
    return entities.every(
      ({ pieces, words }) =>
        words === undefined ||
        bare(words) === bare(pieces.map(([start, end]) => points.slice(start, end).join('')).join('')),
    );
  };
  if (fits(text)) return text;
  const unix = text.replace(/\r\n?/g, '\n');
  const forms = [text, unix, unix.replaceAll('\n', '\r\n')].flatMap((own) => [own, `\ufeff${own}`]);
  const normalised = ['NFC', 'NFD'].flatMap((form) => forms.map((own) => own.normalize(form)));
  return [...new Set([...forms, ...normalised])].find(fits) ?? text;
}

function spansOf(text: string, { label, pieces, words, place }: Entity, context: ReadContext): Span[] {
  context.seen.place = place;
  const items = pieces.map(([start, end]) => ({ start, end, label }));
  const spans: Span[] = [];
  for (const span of locate(place, () => readQuoted(text, items, context, words)).sort((a, b) => a.start - b.start)) {
    const last = spans.at(-1);
    // BRAT cuts a span at each line end.
    if (last && !text.slice(last.end, span.start).trim()) last.end = Math.max(last.end, span.end);
    else spans.push(span);
  }
  if (spans.length > 1) {
    context.warn(place, `the discontinuous span ${quote(words ?? label)} is read as ${spans.length} spans`);
  }
  return spans;
}

export async function* readBrat(input: Input, context: ReadContext): AsyncGenerator<RawRow> {
  context.onLoss?.("BRAT's ids");
  const written = await readText(input, context);
  const lines = [];
  for await (const some of input.lines()) lines.push(some.filter(({ text }) => text.trim()));
  const all = lines.flat();
  const row = context.attempt(undefined, (): RawRow => {
    const entities: Entity[] = [];
    const left = new Set<string>();
    for (const line of all) {
      const { place } = line;
      const text = locate(place, () => textOf(line)).trim();
      const [, label, ranges, words] = ENTITY.exec(text) ?? [];
      const kind = /^(?:[A-Z]\d\S*|[*#]\S*)\s/.test(text) ? OTHERS[text[0]] : undefined;
      if (label) {
        const pieces = ranges.split(';').map((range) => range.trim().split(/\s+/).map(Number));
        entities.push({ label, pieces, words, place });
      } else if (!kind) {
        throw new ToxspanError(`${place}: expected a line such as "T1\\tPerson 0 3\\tAda", but found ${quote(text)}`);
      } else if (!left.has(kind)) {
        left.add(kind);
        context.seen.place = place;
        context.count(`${kind} are left out`);
      }
    }
    const text = asCounted(written, entities);
    const spans = entities.flatMap((entity) => spansOf(text, entity, context));
    spans.sort((a, b) => a.start - b.start || b.end - a.end);
    return { text, spans, unit: 'utf16', fields: {}, place: input.name };
  });
  if (row) yield row;
}
