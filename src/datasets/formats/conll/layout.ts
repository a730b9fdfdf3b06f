// Tells what the cells of CoNLL lines are: tags in their several spellings, tokens, numbers or comments.

export interface Line {
  text: string;
  cells: string[];
}

/** Where a file keeps its tokens and tags, as its first lines show. */
export interface Layout {
  tokenAt: number;
  /** Whether each line starts with a number, so that one which starts with `#` is a comment. */
  numbered: boolean;
  /** The columns after the token that hold tags. */
  tagColumns: number[];
  /** Whether `-` or `_` stands in place of `O`. */
  blankIsOutside: boolean;
  width: number;
}

/** The tag as `B-PER`, from that or `b-PER`, `B_PER`, `PER_B` or `PER-B`. The M of BMES is an I. */
export function toTag(cell: string): string | undefined {
  if (cell === 'O' || cell === 'o') return 'O';
  const found =
    /^(?<prefix>[BIELSUMbielsu])(?:-(?<label>.+))?$/.exec(cell) ??
    /^(?<prefix>[BIELSUM])_(?<label>.+)$/.exec(cell) ??
    /^(?<label>.+)[-_](?<prefix>[BIELSUM])$/.exec(cell);
  if (!found?.groups) return undefined;
  const { prefix, label } = found.groups;
  return prefix.toUpperCase().replace('M', 'I') + (label ? `-${label}` : '');
}

const isTag = (cell = ''): boolean => toTag(cell) !== undefined;

/** `B-PER` is surely a tag, where `I` could be a word. */
export const isLabelledTag = (cell: string): boolean => cell.length > 1 && /^[A-Z]/.test(cell) && isTag(cell);

export const isBlank = (cell: string): boolean => cell === '-' || cell === '_';

/**
 * Returns a function that gives a cell's tag, or nothing if the cell is a bare label. Among parts of speech, `S` and `E`
 * are labels like any other, which the column's `name` or its other `values` show.
 */
export function tagReader(name: string, values: readonly string[]): (cell: string) => string | undefined {
  const tags = values.filter((value) => /^[BIELSU]-./.test(value)).length;
  const labels = values.filter((value) => !/^[-_*]?$/.test(value) && !isTag(value)).length;
  if (tags <= labels && /pos|^(?:lemma|deprel|feats)$/i.test(name)) return () => undefined;
  return tags < labels ? (cell) => (cell === 'O' ? cell : undefined) : toTag;
}

function trimSpaces(cell: string): string {
  if (!cell.includes(' ')) return cell;
  let end = cell.length;
  while (cell[end - 1] === ' ') end--;
  return cell.slice(0, end).replace(/^ +/, '');
}

/** Only tabs and plain spaces separate cells. Where there are tabs, a token may hold spaces. */
export function splitCells(line: string): string[] {
  const cells = line.includes('\t') ? line.split('\t').map(trimSpaces) : line.split(' ');
  return cells.filter(Boolean);
}

/** A document mark, or a comment such as `# sent_id = 7`. */
export const isRemark = ({ text, cells }: Line): boolean => cells[0] === '-DOCSTART-' || /^# \S+ =( |$)/.test(text);

export const isHeader = ({ cells: [, ...names] }: Line): boolean =>
  names.some((name) => /^(?:ne|ner|(?:ner?_)?(?:tag|label)s?)$/i.test(name)) && !names.some(isTag);

/** The lines that show a file's layout: those that cannot be comments, unless there are no others. */
export function tokenLines(texts: readonly string[]): Line[] {
  const lines = texts
    .map((text) => ({ text, cells: splitCells(text) }))
    .filter((line) => line.cells.length > 0 && !isRemark(line));
  const sure = lines.filter(({ text }) => text[0] !== '#');
  if (sure.length === 0) return lines.filter(({ cells }) => cells.length > 1 && cells.slice(1).every(isTag));
  return isHeader(sure[0]) ? sure.slice(1) : sure;
}

export function findLayout(lines: readonly Line[], chosenTokenAt?: number): Layout {
  const columns: string[][] = [];
  for (const { cells } of lines) {
    for (const [at, cell] of cells.entries()) {
      columns[at] ??= [];
      columns[at].push(cell);
    }
  }
  const widths = lines.map(({ cells }) => cells.length).sort((a, b) => a - b);
  const width = widths[widths.length >> 1] ?? 0;
  const share = (at: number, test: (cell: string) => boolean): number => columns[at].filter(test).length / lines.length;
  const holdsTags = (at: number): boolean => share(at, isTag) > 0.5;
  const holdsTagsAndBlanks = (at: number): boolean =>
    columns[at].some(isLabelledTag) &&
    !columns[at].includes('O') &&
    share(at, (cell) => isTag(cell) || isBlank(cell)) > 0.5;
  const holdsNumbers = (at: number): boolean => at < width && share(at, (cell) => /^\d+([-.]\d+)?$/.test(cell)) > 0.8;
  // The word "I" looks like a tag, so only tags all the way down show that a column of numbers is the text.
  const numbersTokens = (at: number): boolean => at + 2 < width && holdsNumbers(at) && share(at + 1, isTag) <= 0.8;
  let tokenAt = chosenTokenAt ?? 0;
  while (chosenTokenAt === undefined && numbersTokens(tokenAt)) tokenAt++;
  const after = [...columns.keys()].slice(tokenAt + 1, width);
  const blankIsOutside =
    after.some(holdsTagsAndBlanks) && !after.some((at) => holdsTags(at) && columns[at].includes('O'));
  const tagColumns = after.filter((at) => holdsTags(at) || (blankIsOutside && holdsTagsAndBlanks(at)));
  return { tokenAt, numbered: tokenAt > 0 && holdsNumbers(0), tagColumns, blankIsOutside, width };
}

/** A line that starts with `#` is a token, as `#tbt O` and `# O` are, only where it fits among the sentence's others. */
export function withoutComments<T extends Line>(
  lines: T[],
  { numbered, tagColumns, blankIsOutside, width }: Layout,
): T[] {
  const isSure = ({ text }: Line): boolean => text[0] !== '#';
  if (numbered) return lines.filter(isSure);
  const [first, last] = [lines.findIndex(isSure), lines.findLastIndex(isSure)];
  return lines.filter((line, index) => {
    if (isSure(line)) return true;
    const { text, cells } = line;
    const fits = cells.length === (lines[first]?.cells.length ?? width);
    const tag = cells[tagColumns.at(-1) ?? cells.length - 1] ?? '';
    const tagged = isTag(tag) || (blankIsOutside && isBlank(tag));
    const untagged = tagColumns.length === 0 && fits && !cells[0].includes(' ');
    if (text[1] === ' ') return untagged || (fits && tagged);
    // Amid tokens, one with a bad tag must be refused and not dropped.
    return untagged || tagged || (first < index && index < last && (cells[0] !== '#' || (fits && !tag.includes(' '))));
  });
}
