// Finds a table's header among its first lines, and from it the separator.
import { type Options, parse } from 'csv-parse/sync';
import { columnName, matchingNames } from '../../columns.js';
import type { ReadContext } from '../../types.js';

/** A title, a date and a few notes fit above the header. */
export const HEADER_LINES = 20;

const SEPARATORS = [',', ';', '\t', '|'];

export interface Header {
  /** Lines above it. */
  skip: number;
  names: string[];
  hasText: boolean;
  hasSpans: boolean;
  dialect: Pick<Options, 'delimiter' | 'ltrim' | 'rtrim'>;
}

function cellsOf(line: string, delimiter: string): string[] {
  if (!line.includes('"')) return line.split(delimiter).map((cell) => cell.trim());
  try {
    return parse(line, { delimiter, relax_quotes: true, trim: true })[0] ?? [];
  } catch {
    // Quotes that do not pair up: with this separator, the line is no header.
    return [line];
  }
}

const width = (header: Header): number => header.names.filter(Boolean).length;
const wantedColumns = (header: Header): number => Number(header.hasText) + Number(header.hasSpans);

function readLine(line: string, skip: number, context: ReadContext): Header {
  const readings = SEPARATORS.map((delimiter): Header => {
    const names = cellsOf(line, delimiter);
    const [hasText, hasSpans] = (['text', 'spans'] as const).map(
      (role) => matchingNames(names, columnName(role, context)).length > 0,
    );
    // Spaces around a text are part of it, unless the header shows that this file pads its cells.
    const ltrim = line.includes(`${delimiter} `);
    const rtrim = ltrim && line.includes(` ${delimiter}`);
    // One column has no separator, so a comma in it is text. No decoded text holds this run of noncharacters by chance.
    const dialect = { delimiter: names.length > 1 ? delimiter : '\uffff\ufffe', ltrim, rtrim };
    return { skip, names, hasText, hasSpans, dialect };
  });
  return readings.sort((a, b) => wantedColumns(b) - wantedColumns(a) || b.names.length - a.names.length)[0];
}

/** The line that names the wanted columns. Failing that, the likeliest header, so that an error can list its names. */
export function findHeader(lines: readonly string[], context: ReadContext): Header | undefined {
  const candidates: Header[] = [];
  for (const [skip, line] of lines.slice(0, HEADER_LINES).entries()) {
    const header = readLine(line, skip, context);
    if (wantedColumns(header) === 2) return header;
    if (width(header) > 0) candidates.push(header);
  }
  const widerThanAbove = candidates.filter((header, index) =>
    candidates.slice(0, index).every((above) => width(above) < Math.max(width(header), 2)),
  );
  // One name alone could be a value, as in `7,text,hello`, so only a title, which is narrower, may stand above it.
  return (
    widerThanAbove.find((header) => wantedColumns(header) === 1) ??
    candidates.find((header) => width(header) > 1 && header.names.every((name) => /^[\p{L}\d_ .:-]*$/u.test(name))) ??
    candidates[0]
  );
}
