// Reads tables: SemEval's CSV, and the same as people and spreadsheets save it.
import { type Options, parse } from 'csv-parse';
import { locate, ToxspanError } from '../../../common/errors.js';
import { findColumn, fold, uniqueNames } from '../../columns.js';
import { countLines, type Input, MAX_RECORD_LENGTH } from '../../input.js';
import { parseList } from '../../offsets.js';
import { isQuotation } from '../../quotations.js';
import { isRegionsCell, readLabelStudioRow } from '../../tools/label-studio.js';
import { isOwn, readOwn, readTool } from '../../tools/read.js';
import type { RawRow, ReadContext } from '../../types.js';
import { isMarked, unguard } from './formulas.js';
import { findHeader, HEADER_LINES, type Header } from './header.js';

interface CsvRecord {
  record: string[];
  raw: string;
}

interface PlacedRecord extends CsvRecord {
  place: string;
  /** The numbers of its first and last lines. */
  first: number;
  last: number;
}

const QUOTING = 'put a text with commas, quotes or line ends in "quotes", and double each quote inside it';

/** The header and the rows below it. Lines are counted here, to name the one on which a row starts. */
async function* records(input: Input, header: Header): AsyncGenerator<PlacedRecord> {
  const ready: CsvRecord[] = [];
  const options: Options = {
    ...header.dialect,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    raw: true,
    // Taken here and not from the stream, which drops the rows it holds when a later one fails.
    on_record: (record) => void ready.push(record as unknown as CsvRecord),
  };
  const parser = parse(options).on('error', () => {});
  let line = header.skip + 1;
  let unfinished = 0;
  async function* feed(chunk?: string): AsyncGenerator<PlacedRecord> {
    const failed = await new Promise((done) => (chunk === undefined ? parser.end(done) : parser.write(chunk, done)));
    unfinished = ready.length > 0 ? 0 : unfinished + (chunk?.length ?? 0);
    for (const { record, raw } of ready.splice(0)) {
      const first = line;
      line += countLines(raw);
      yield { record, raw, place: input.place(first), first, last: /[\r\n]/.test(raw.slice(-1)) ? line - 1 : line };
    }
    if (failed) throw new ToxspanError(`${input.place(line)}: a quote in this row is not closed; ${QUOTING}`);
    if (unfinished > MAX_RECORD_LENGTH) {
      throw new ToxspanError(
        `${input.place(line)}: the row is past the limit of ${MAX_RECORD_LENGTH} characters; is a quote not closed?`,
      );
    }
  }
  for await (const chunk of input.chunks(header.skip)) yield* feed(chunk);
  yield* feed();
}

/**
 * Whether the lines of a row look like rows themselves, as when one text starts with a quote and a later one ends with
 * one. Commas are common in texts, so between those it takes ids that count up.
 */
function swallowsRows({ raw }: CsvRecord, columns: number, delimiter: string): boolean {
  const lines = raw.split(/[\r\n]+/).flatMap((line) => (line.trim() ? [line.split(delimiter)] : []));
  if (lines.length < 2 || columns < 2 || lines.some(({ length }) => length < columns)) return false;
  if (/[\t|]/.test(delimiter) && lines.every(({ length }) => length === columns)) return true;
  const countsUp = (ids: string[]): boolean => ids.every((id, i) => /^\d+$/.test(id) && +id === +ids[0] + i);
  return [0, -1].some((column) => countsUp(lines.map((cells) => `${cells.at(column)}`.trim())));
}

/** A quote inside a bare cell is text. One that ends a quoted cell early would shift offsets or swallow rows. */
function checkRecord({ record, raw, first, last }: PlacedRecord, columns: number, delimiter: string): void {
  if (last > first && swallowsRows({ record, raw }, columns, delimiter)) {
    throw new ToxspanError(
      `a quote opens here and closes in line ${last}, though each of these lines looks like a row; ${QUOTING}`,
    );
  }
  const row = last > first ? `this row (to line ${last})` : 'this row';
  if (record.some((cell) => cell[0] === '"' && !raw.includes(`"${cell.replaceAll('"', '""')}"`))) {
    throw new ToxspanError(`a quoted cell in ${row} goes on after its closing quote; ${QUOTING}`);
  }
  if (record.length < columns || record.slice(columns).some((cell) => cell.trim())) {
    throw new ToxspanError(
      `the header has ${columns} cells, but ${row} has ${record.length}; put a text or list with separators or line ends in "quotes"`,
    );
  }
}

function rowReader(names: string[], context: ReadContext): (cells: string[], place: string) => RawRow {
  const [textAt, spansAt] = (['text', 'spans'] as const).map((role) => {
    const name = findColumn(role, names, context);
    return name === undefined ? -1 : names.indexOf(name);
  });
  const unique = uniqueNames();
  const keys = names.map((name, column) => unique(unguard(name) || `column_${column + 1}`));
  const others = [...names.keys()].filter((column) => column !== textAt && column !== spansAt);
  const goldAt = others.find((column) => names[column] === 'goldSpans') ?? -1;

  return (written, place) => {
    const cells = isMarked(written[spansAt] ?? '') ? written.map(unguard) : written;
    const text: string | undefined = cells[textAt];
    let spans = spansAt < 0 ? undefined : parseList(cells[spansAt]);
    if (text !== written[textAt]) spans = (spans as number[]).filter(Boolean).map((offset) => offset - 1);
    if (Array.isArray(spans) && !spans.every(isQuotation) && text?.includes('\r\n')) {
      context.warn(
        place,
        'the text holds \\r\\n line ends; if they were \\n when it was labelled, its offsets have shifted',
      );
    }
    const goldSpans = /^\[[\d, ]*\]$/.test(cells[goldAt] ?? '') ? cells[goldAt] : undefined;
    const kept = others.filter((column) => (names[column] || cells[column]) && !(goldSpans && column === goldAt));
    const fields = Object.fromEntries(kept.map((column) => [keys[column], cells[column] ?? '']));
    return { text, spans, goldSpans, unit: context.offsets, fields, place };
  };
}

/** Label Studio's table needs no spans column, so the usual reader is made only if a row turns out to be ours. */
function rowsReader(names: string[], context: ReadContext): (cells: string[], place: string) => RawRow[] {
  const folded = names.map(fold);
  const isExport = context.needs.spans && folded.includes('annotationid');
  let readRow = isExport ? undefined : rowReader(names, context);
  const textAt = folded.indexOf(fold(context.textColumn ?? 'text'));
  // An export that was converted has the tool's other columns beside our spans, but none for regions.
  let regionsAt = folded.findIndex((name) => /^labels?$/.test(name));
  return (cells, place) => {
    const found = context.needs.spans ? cells.findIndex((cell, at) => at !== textAt && isRegionsCell(cell)) : -1;
    if (found >= 0) regionsAt = found;
    const ours = (): RawRow[] => {
      readRow ??= rowReader(names, context);
      return [readRow(cells, place)];
    };
    if (found < 0 && !(isExport && (!folded.includes('spans') || cells[regionsAt]?.trim() === ''))) return ours();
    const record = Object.fromEntries(names.map((name, column) => [name, cells[column] ?? '']));
    const rows = isOwn(record, context) ? undefined : readTool(record, place, context, [readLabelStudioRow]);
    return rows ?? readOwn(record, place, context, ours);
  };
}

export async function* readCsv(input: Input, context: ReadContext): AsyncGenerator<RawRow> {
  const lines = await input.head((start) => start.length >= HEADER_LINES);
  const header = findHeader(lines, context);
  if (!header) throw new ToxspanError(`${input.name}: there is no header line, such as spans,text`);
  const { names, skip } = header;
  const readRows = locate(input.place(skip + 1), () => rowsReader(names, context));
  if (lines.slice(0, skip).some((line) => /[^\s,;|"]/.test(line) && !/^sep=.$/i.test(line))) {
    context.warn(input.place(skip + 1), 'this is taken as the header, and the lines above it are skipped');
  }
  const columns = names.findLastIndex(Boolean) + 1;
  let belowHeader = false;
  for await (const row of records(input, header)) {
    const { record, raw, place } = row;
    // Joined files repeat their header. In a single column, only quotes tell an empty text from a blank line.
    const isHeader = !belowHeader || (columns > 1 && names.every((name, column) => record[column]?.trim() === name));
    const isBlank = record.every((cell) => !cell.trim()) && !(columns === 1 && raw.includes('"'));
    const fault = input.faultIn(row.first, row.last);
    if (fault && !belowHeader) throw new ToxspanError(`${place}: ${fault}`);
    belowHeader = true;
    if (isHeader || isBlank) continue;
    const read = context.attempt(place, () => {
      if (fault) throw new ToxspanError(fault);
      checkRecord(
        row,
        record.length > columns ? Math.min(record.length, names.length) : columns,
        `${header.dialect.delimiter}`,
      );
      return readRows(record, place);
    });
    for (const each of read ?? []) yield each;
  }
}
