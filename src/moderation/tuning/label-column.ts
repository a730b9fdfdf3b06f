// Finds the column that holds people's decisions, from all of a table's rows.
import { quote, ToxspanError } from '../../common/errors.js';
import { fold, matchingNames } from '../../datasets/columns.js';
import type { DatasetRow } from '../../datasets/types.js';
import { chanceOf, isLabelName, isReadable, isUndecided, wordChance } from './labels.js';

/** A column's value in each row that has it. Records of JSON may spell its name in several ways. */
type Column = { name: string; cells: Map<DatasetRow, unknown> };

const listed = (columns: readonly Column[], between: string): string =>
  columns
    .slice(0, 12)
    .map(({ name }) => quote(name))
    .join(between);

function columnsOf(rows: readonly DatasetRow[]): Column[] {
  const columns = new Map<string, Column>();
  for (const row of rows) {
    for (const [name, value] of Object.entries(row.fields ?? {})) {
      const key = columns.get(fold(name))?.cells.has(row) ? ` ${name}` : fold(name);
      const column = columns.get(key) ?? { name, cells: new Map() };
      columns.set(key, column).get(key)?.cells.set(row, value);
    }
  }
  return [...columns.values()];
}

/** The name of the detector's own flag, in a row that `detect` wrote. Where the user's rows had one too, it has a prefix. */
export function detectorsFlag({ fields = {} }: DatasetRow): string | undefined {
  const isScores = (value: unknown): boolean =>
    typeof value === 'string' ? value.includes('"severeToxicity":') : 'severeToxicity' in Object(value);
  const names = Object.keys(fields);
  const ours = (name: string): string[] => names.filter((key) => fold(key).replace(/^(?:toxspan)+/, '') === name);
  if (!ours('attributes').some((key) => isScores(fields[key])) && ours('unscored').length === 0) return undefined;
  return ours('flagged').sort((a, b) => b.length - a.length)[0] ?? 'flagged';
}

/** Whether most of its filled cells pass. */
function mostly({ cells }: Column, passes: (value: unknown) => boolean): boolean {
  const filled = [...cells.values()].filter((value) => !isUndecided(value));
  return 2 * filled.filter(passes).length > filled.length;
}

const holdsWords = (column: Column): boolean => mostly(column, (value) => wordChance(value) !== undefined);

function agree(first: Column, other: Column): boolean {
  const said = ({ name, cells }: Column, row: DatasetRow): number | undefined =>
    isReadable(cells.get(row)) ? chanceOf(name, cells.get(row)) : undefined;
  return [...first.cells.keys(), ...other.cells.keys()].every((row) => said(first, row) === said(other, row));
}

/** Undefined if no column could be meant. The detector's own flag counts only if it is asked for, and was corrected. */
export function labelColumn(rows: readonly DatasetRow[], wanted?: string): Column | undefined {
  const columns = columnsOf(rows);
  const flags = new Set(rows.map(detectorsFlag));
  if (wanted !== undefined) {
    const [name] = matchingNames(
      columns.map(({ name }) => name),
      wanted,
    );
    const column = columns.find((each) => each.name === name);
    if (!column) throw new ToxspanError(`no ${quote(wanted)} column among ${listed(columns, ', ') || 'none'}`);
    const followsSpans = ([{ spans }, value]: [DatasetRow, unknown]): boolean =>
      !spans || (isReadable(value) && chanceOf(name, value) === Number(spans.length > 0));
    if (flags.has(name) && [...column.cells].every(followsSpans))
      throw new ToxspanError(`${quote(name)} holds the detector's own verdicts; give your moderators' decisions`);
    return column;
  }
  const theirs = columns.filter(({ name }) => !flags.has(name));
  const found = theirs.filter(
    (column) => holdsWords(column) || (isLabelName(column.name) && mostly(column, isReadable)),
  );
  // With nothing else to learn from, a column that has the name but other values is read, so that the error shows such a value.
  if (found.length === 0 && !rows.some((row) => row.spans && !detectorsFlag(row)))
    return theirs.find((column) => isLabelName(column.name) && mostly(column, (value) => typeof value !== 'object'));
  if (found.every((column) => agree(found[0], column))) return found.find(holdsWords) ?? found[0];
  throw new ToxspanError(
    `both ${listed(found, ' and ')} may say kept or removed, and they differ; name the right one with --label-column`,
  );
}

/** Why rows without such a column teach nothing. */
export function whyNoLabels(rows: readonly DatasetRow[]): string {
  const flag = rows.map(detectorsFlag).find(Boolean);
  return flag
    ? `${quote(flag)} and the spans are the detector's own; add a column "decision" with kept or removed. If people have corrected them, pass --label-column ${flag} or --spans-column spans`
    : `no spans, and no column that says kept or removed among ${listed(columnsOf(rows), ', ') || 'none'}; name the right one with --label-column`;
}
