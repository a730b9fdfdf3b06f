// Reads CoNLL columns: a token a line, a blank line between sentences, and a column of tags for each layer of nesting.
import { locate, OptionError, quote, ToxspanError } from '../../../common/errors.js';
import { MAX_TEXT_LENGTH } from '../../../common/limits.js';
import { columnNumber } from '../../../spans/attributes.js';
import type { Span } from '../../../spans/types.js';
import { chunk } from '../../../tagging/decode.js';
import { parseTag } from '../../../tagging/schemes.js';
import { wantedAttributes } from '../../attributes.js';
import type { Input } from '../../input.js';
import { joinTokens } from '../../tokens.js';
import type { RawRow, ReadContext } from '../../types.js';
import {
  findLayout,
  isBlank,
  isHeader,
  isLabelledTag,
  isRemark,
  type Layout,
  type Line,
  splitCells,
  tokenLines,
  toTag,
  withoutComments,
} from './layout.js';

/** Stands for a text without tokens, which would otherwise vanish and shift every later row's index. */
export const EMPTY_SENTENCE = '# text = ';

/** The lines at the top from which the layout is told. */
export const LAYOUT_LINES = 200;

type PlacedLine = Line & { place: string };

function columnNumbers(option: string, value: string): number[] {
  if (/^[1-9]\d*(,[1-9]\d*)*$/.test(value)) return value.split(',').map((number) => Number(number) - 1);
  throw new OptionError(`CoNLL columns have no names, so ${option} must be a number from 1, but is ${quote(value)}`);
}

/** If tags fill the columns after the token, each is a layer. If not, as with parts of speech, only the last counts. */
function layersIn(width: number, { tokenAt, tagColumns, width: usualWidth }: Layout): number[] {
  const after = [...Array(width).keys()].slice(tokenAt + 1);
  if (tagColumns.length >= usualWidth - tokenAt - 1) return after;
  return (tagColumns.at(-1) ?? usualWidth) < usualWidth - 1 ? tagColumns.slice(-1) : after.slice(-1);
}

const featureColumnsOf = (context: ReadContext): number[] =>
  wantedAttributes(context)
    .flatMap((name) => columnNumber(name) ?? [])
    .map((number) => number - 1);

/** A file that lacks a feature column has its tags in that place, and they must not pass for features. */
function checkFeatures({ name }: Input, { tokenAt, tagColumns, width }: Layout, context: ReadContext): void {
  const features = featureColumnsOf(context);
  if (features.includes(tokenAt)) {
    throw new ToxspanError(`${name}: column ${tokenAt + 1} holds the tokens, so it cannot be a feature column`);
  }
  const last = tagColumns.at(-1);
  if (last === undefined || !features.includes(last) || context.spansColumn) return;
  const doubt = `the feature column ${last + 1} is needed, but column ${last + 1} holds the tags`;
  if (context.needs.spans) throw new ToxspanError(`${name}: ${doubt}`);
  if (width === tokenAt + 2 && !context.format) {
    throw new ToxspanError(`${name}: ${doubt}; if those are the features, pass --from conll (format)`);
  }
  context.warn(name, `column ${last + 1} holds tags, which are read as features`);
}

/** Returns a function that gives the columns which a sentence of predictions has added to the gold's own lines. */
function addedColumns({ tokenAt }: Layout, { seen }: ReadContext): (lines: Line[]) => number[] | undefined {
  let repeatsGold = true;
  return (lines) => {
    const { gold } = seen;
    if (gold?.length !== lines.length || !gold.every(({ cells }, at) => cells.includes(lines[at].cells[tokenAt])))
      return;
    const { length } = gold[0].cells;
    repeatsGold &&=
      lines[0].cells.length > length &&
      gold.every(({ cells }, at) => cells.every((cell, column) => cell === lines[at].cells[column]));
    return repeatsGold ? [...lines[0].cells.keys()].slice(length) : undefined;
  };
}

/**
 * Between spaces, `B-Place Name` looks like a tag and one more column. It is so only if that column follows `O` too.
 * Returns a function that refuses such a line otherwise.
 */
function spacedLabels(
  start: readonly Line[],
  { tagColumns }: Layout,
  context: ReadContext,
): (line: PlacedLine) => void {
  const goesOn = ({ text, cells }: Line, at: number): boolean =>
    !text.includes('\t') && /^\p{L}/u.test(cells[at + 1] ?? '') && !toTag(cells[at + 1]);
  const doubtful = context.spansColumn
    ? []
    : tagColumns.filter(
        (at) => !start.some(({ cells }) => !isLabelledTag(cells[at] ?? '') && !toTag(cells[at + 1] ?? 'O')),
      );
  return (line) => {
    const at = doubtful.find((column) => isLabelledTag(line.cells[column] ?? '') && goesOn(line, column));
    if (at === undefined) return;
    throw new ToxspanError(
      `${line.place}: the label in ${quote(line.cells.slice(at).join(' '))} has a space; part the columns by tabs, ` +
        `or if that is another column, pass --spans-column ${at + 1} (spansColumn)`,
    );
  };
}

function layoutOf(input: Input, lines: Line[], context: ReadContext): Layout {
  const { textColumn, spansColumn } = context;
  const tokenAt = textColumn === undefined ? undefined : columnNumbers('--text-column (textColumn)', textColumn)[0];
  const layout = findLayout(lines, tokenAt);
  if (tokenAt === undefined && layout.tokenAt > 0 && lines.length === 1) {
    context.warn(input.name, "the number is taken as the token's place; if it is the token, pass --text-column 1");
  }
  checkFeatures(input, layout, context);
  const numbers = layout.tagColumns.map((column) => column + 1);
  if (!spansColumn && numbers.length > 1 && !numbers.includes(layout.width)) {
    context.warn(
      input.name,
      `columns ${numbers} hold tags, and the last is read; choose with --spans-column (spansColumn)`,
    );
  }
  return layout;
}

function sentenceReader(
  start: Line[],
  layout: Layout,
  context: ReadContext,
): (lines: PlacedLine[]) => RawRow | undefined {
  const { tokenAt } = layout;
  const chosen = context.spansColumn ? columnNumbers('--spans-column (spansColumn)', context.spansColumn) : undefined;
  const spell = (cell: string): string => toTag(cell) ?? (layout.blankIsOutside && isBlank(cell) ? 'O' : cell);
  const features = featureColumnsOf(context);
  const added = addedColumns(layout, context);
  const checkLabel = spacedLabels(start, layout, context);
  const untagged = !context.needs.spans && layout.tagColumns.length === 0;

  return (written) => {
    const lines = withoutComments(written, layout);
    if (lines.length < written.length) context.onLoss?.('comments');
    if (lines.length === 0) return undefined;
    lines.forEach(checkLabel);
    const width = lines[0].cells.length;
    const layers =
      chosen ??
      added(lines) ??
      (untagged ? [] : layersIn(width, layout).filter((column) => !features.includes(column)));
    if (context.needs.spans && layers.length === 0 && features.includes(width - 1)) {
      throw new ToxspanError(`${lines[0].place}: no column of tags follows the feature column ${width}`);
    }
    const least = Math.max(tokenAt + Number(context.needs.spans), ...layers) + 1;
    for (const { cells, place } of lines) {
      if (cells.length !== width || width < least) {
        const expected = cells.length < least ? `at least ${least}` : `${width}, like the sentence's first line`;
        throw new ToxspanError(
          `${place}: expected a token and its tags in columns (${expected}), but found ${quote(cells.join(' '))}`,
        );
      }
    }
    const { text, tokens } = joinTokens(lines.map(({ cells }) => cells[tokenAt]));
    const spans = new Map<string, Span>();
    for (const column of layers) {
      const tags = lines.map(({ cells, place }) => locate(place, () => parseTag(spell(cells[column]))));
      for (const { startToken, endToken, ...label } of chunk(tags)) {
        const key = `${startToken} ${endToken} ${label.label}`;
        if (spans.has(key)) {
          context.warn(
            lines[startToken].place,
            'two columns mark the same span; if they are gold and predicted tags, pick one with --spans-column (spansColumn)',
          );
        }
        spans.set(key, { start: tokens[startToken].start, end: tokens[endToken - 1].end, ...label });
      }
    }
    const others = [...lines[0].cells.keys()].filter((column) => column !== tokenAt && !layers.includes(column));
    return {
      text,
      spans: layers.length > 0 ? [...spans.values()].sort((a, b) => a.start - b.start || b.end - a.end) : undefined,
      tokens,
      lines,
      unit: 'utf16',
      fields: Object.fromEntries(
        others.map((column) => [`column_${column + 1}`, lines.map(({ cells }) => cells[column])]),
      ),
      place: lines[0].place,
    };
  };
}

export async function* readConll(input: Input, context: ReadContext): AsyncGenerator<RawRow> {
  const start = tokenLines((await input.head((lines) => lines.length >= LAYOUT_LINES)).slice(0, LAYOUT_LINES));
  const layout = layoutOf(input, start, context);
  const readSentence = sentenceReader(start, layout, context);
  let sentence: PlacedLine[] = [];
  let length = 0;
  let atTop = true;
  // Set from a line that spoils its sentence until that sentence ends.
  let skipping = false;
  const refuse = (place: string, fault: string): void => {
    context.attempt(place, () => {
      throw new ToxspanError(fault);
    });
    sentence = [];
    skipping = true;
  };
  const finish = (): RawRow | undefined =>
    sentence.length > 0 ? context.attempt(undefined, () => readSentence(sentence)) : undefined;
  for await (const lines of input.lines()) {
    for (const { text, place, fault } of lines) {
      const cells = splitCells(text);
      if (cells.length === 0) {
        const row = finish();
        if (row) yield row;
        sentence = [];
        length = 0;
        skipping = false;
        continue;
      }
      if (skipping) continue;
      const line = { text, cells, place };
      if (fault) {
        refuse(place, fault);
      } else if (text.trimEnd() === EMPTY_SENTENCE.trimEnd() && withoutComments(sentence, layout).length === 0) {
        sentence = [];
        yield { text: '', spans: [], tokens: [], fields: {}, place };
      } else if (isRemark(line)) {
        context.onLoss?.('comments and -DOCSTART- lines');
      } else {
        if (atTop && isHeader(line)) context.onLoss?.('the header');
        else sentence.push(line);
        atTop &&= text[0] === '#';
        length += (cells[layout.tokenAt] ?? '').length + 1;
        if (length > MAX_TEXT_LENGTH + 1) {
          refuse(
            sentence[0]?.place ?? place,
            `the sentence is past the limit of ${MAX_TEXT_LENGTH} characters; put a blank line between sentences`,
          );
        }
      }
    }
  }
  const row = finish();
  if (row) yield row;
}
