// Reads spans in the shapes and units that files hold them in, and writes SemEval's offset lists.
import { inspect } from 'node:util';
import { quote, ToxspanError } from '../common/errors.js';
import { checkText } from '../common/limits.js';
import { checkSpans } from '../spans/check.js';
import { offsetsToSpans, spansFromCodePoints, spansToOffsets } from '../spans/code-points.js';
import type { Span } from '../spans/types.js';
import { fold } from './columns.js';
import { checkDepth } from './json.js';
import { isQuotation, placeQuotations } from './quotations.js';
import { linesOfTokens } from './tokens.js';
import { type DatasetRow, type Lose, OFFSET_UNITS, type OffsetUnit, type RawRow } from './types.js';

/** The unit that a record gives for itself. */
export const statedUnit = ({ offsets }: Record<string, unknown>): OffsetUnit | undefined =>
  OFFSET_UNITS.find((name) => typeof offsets === 'string' && fold(offsets) === name);

function wrongShape(value: unknown): ToxspanError {
  const shown = typeof value === 'string' ? quote(value) : inspect(value, { breakLength: Infinity }).slice(0, 80);
  return new ToxspanError(
    `the spans must be a list such as [3, 4, 5], [{"start": 3, "end": 6}] or [{"text": "Ada"}], but here is ${shown}`,
  );
}

/** A list written as text: JSON, or offsets as Python and NumPy print them. An empty cell is an empty list. */
export function parseList(cell: string): unknown {
  const list = cell.trim();
  if (list === '') return [];
  if (/^\[[\d\s,]*\]$/.test(list)) return list.match(/\d+/g)?.map(Number) ?? [];
  checkDepth(list);
  try {
    return JSON.parse(list);
  } catch {
    throw wrongShape(cell);
  }
}

/** Whether a span has more than its place and label. */
export const hasDetails = (span: Span): boolean =>
  Object.entries(span).some(([key, value]) => value !== undefined && !['start', 'end', 'label'].includes(key));

export function formatOffsets({ text, spans = [] }: DatasetRow, lose: Lose): string {
  const offsets = spansToOffsets(text, spans);
  if (spans.some((span) => span.label)) lose('offset lists cannot hold labels');
  if (spans.some(hasDetails)) lose("offset lists cannot hold scores or spans' other keys");
  if (offsets.filter((offset, index) => offsets[index - 1] !== offset - 1).length !== spans.length) {
    lose('offset lists join nested and touching spans');
  }
  return `[${offsets.join(', ')}]`;
}

const unquote = (offset: number): number =>
  typeof offset === 'string' && /^\d+$/.test(offset) ? Number(offset) : offset;

/** `{ start, end, label?, score? }` or `[start, end, label?]`. Other keys are kept; a null is a missing value. */
function toSpan(item: unknown): Span {
  if (typeof item !== 'object' || item === null || (Array.isArray(item) ? item.length > 3 : !('start' in item))) {
    throw wrongShape(item);
  }
  const { start, end, ...rest } = (
    Array.isArray(item) ? { start: item[0], end: item[1], label: item[2] } : item
  ) as Span;
  const span = { start: unquote(start), end: unquote(end), ...rest };
  if (span.label == null || span.label === '') delete span.label;
  else if (typeof span.label !== 'string')
    throw new ToxspanError(`a label must be a string, but is ${quote(span.label)}`);
  if (span.score == null) delete span.score;
  else if (typeof span.score !== 'number')
    throw new ToxspanError(`a score must be a number, but is ${quote(span.score)}`);
  return span;
}

/**
 * UTF-16 spans. A list of bare offsets is SemEval's form, which always counts code points. With `onUnplaced`, spans may
 * be given by their words alone, and follow those that have offsets.
 */
export function readSpans(
  text: string,
  value: unknown,
  unit: OffsetUnit | undefined,
  onUnplaced?: (words: string) => void,
): Span[] {
  const list = typeof value === 'string' ? parseList(value) : value;
  if (!Array.isArray(list)) throw wrongShape(list);
  if (list.length === 0) return [];
  if (typeof list[0] === 'number') return offsetsToSpans(text, list);
  // Offsets in quotes, as in ["4", "5"], are a slip and not quotations.
  if (onUnplaced && list.some(isQuotation) && !list.every((item) => typeof item === 'string' && /^\d+$/.test(item))) {
    const located = list.filter((item) => !isQuotation(item));
    const placed = placeQuotations(text, list.filter(isQuotation), onUnplaced);
    return [...readSpans(text, located, unit), ...placed.map(toSpan)];
  }
  const spans = list.map(toSpan);
  checkSpans('spans', spans);
  if (unit === 'codepoints') return spansFromCodePoints(text, spans);
  const firstWide = unit ? -1 : text.search(/[\ud800-\udbff][\udc00-\udfff]/);
  if (firstWide >= 0 && spans.some((span) => span.end > firstWide)) {
    throw new ToxspanError(
      `after ${quote(text.slice(firstWide, firstWide + 2))} it matters what start and end count, and the record does not say; ` +
        'pass --offsets (offsets) as codepoints if a Python script or doccano up to 1.4 wrote it, or utf16 if JavaScript or doccano from 1.5 did',
    );
  }
  checkSpans('spans', spans, text);
  return spans;
}

export function resolveRow(
  { text = '', spans, goldSpans, tokens, lines, unit, fields, place }: RawRow,
  onUnplaced?: (words: string) => void,
): DatasetRow {
  checkText('text', text);
  const row: DatasetRow = { text, fields, place };
  if (spans !== undefined) row.spans = readSpans(text, spans, unit, onUnplaced);
  if (goldSpans !== undefined) row.goldSpans = readSpans(text, goldSpans, unit);
  if (tokens !== undefined) {
    row.tokens = readSpans(text, tokens, unit).map((token) => ({ text: text.slice(token.start, token.end), ...token }));
    if (lines) linesOfTokens.set(row.tokens, lines);
  }
  return row;
}
