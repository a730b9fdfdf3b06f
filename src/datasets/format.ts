// Tells a file's format from its name or, for names such as .txt and .tsv that say little, from its first lines.
import { ToxspanError } from '../common/errors.js';
import { withoutGz } from '../common/gzip.js';
import { isBrat } from './formats/brat.js';
import { findLayout, isBlank, isLabelledTag, tokenLines, toTag } from './formats/conll/layout.js';
import { EMPTY_SENTENCE, LAYOUT_LINES } from './formats/conll/read.js';
import { looksLikeConllu } from './formats/conllu.js';
import { findHeader, HEADER_LINES } from './formats/csv/header.js';
import { SUBMISSION_LINE } from './formats/lines.js';
import { AS_CSV, type Input } from './input.js';
import { formatOfName } from './names.js';
import { PAIR_START, PAIRS_START } from './tools/spacy.js';
import type { DatasetFormat, ReadContext } from './types.js';

/** doccano exports a zip file, and the Hugging Face hub holds Parquet. */
export function refuseBinary(name: string): void {
  if (/\.zip$/i.test(name)) throw new ToxspanError(`${name}: unzip it, and name the file inside`);
  if (/\.(xls[xmb]|ods|numbers)$/i.test(name)) throw new ToxspanError(`${name}: this is a workbook; ${AS_CSV}`);
  if (/\.(parquet|arrow)$/i.test(name)) {
    throw new ToxspanError(`${name}: Parquet and Arrow are not read; save it as JSON Lines, as Dataset.to_json does`);
  }
}

/** Most lines have a tag in one place. A sentence can end in "I" too, so it takes a tab or a tag that is no word. */
function looksLikeConll(start: readonly string[], { needs }: ReadContext): boolean {
  const lines = tokenLines(start);
  const { tagColumns, blankIsOutside, width } = findLayout(lines);
  const column = tagColumns.at(-1) ?? width - 1;
  const atEnd = column === width - 1;
  const tagged = lines
    .map(({ text, cells }) => ({ text, cells, tag: cells.at(atEnd ? -1 : column) ?? '' }))
    .filter(({ cells, tag }) => cells.length > 1 && (toTag(tag) || (blankIsOutside && isBlank(tag))));
  // Where spans are needed, the lines cannot be plain text, so one is enough.
  const sameWidth = (needs.spans || tagged.length > 1) && tagged.every(({ cells }) => cells.length === width);
  const isSure = ({ text, tag }: (typeof tagged)[number]): boolean =>
    tag === 'O' || isLabelledTag(tag) ? sameWidth || text.includes('\t') : atEnd && tag !== 'M' && text.includes('\t');
  return 3 * tagged.length >= 2 * lines.length && tagged.some(isSure);
}

/** The list has no end here if the line is longer than the head. */
const isSubmissionLine = (line: string): boolean => /^\[[\d, ]*\]?$/.test(SUBMISSION_LINE.exec(line.trim())?.[2] ?? '');

export async function findFormat(input: Input, context: ReadContext): Promise<DatasetFormat> {
  const named = formatOfName(withoutGz(input.name));
  if (isBrat(input.name)) return 'brat';
  if (named === 'conll' || /\.conllup?$/i.test(withoutGz(input.name))) {
    const start = await input.head((lines) => lines.length >= LAYOUT_LINES);
    return !context.textColumn && looksLikeConllu(start.slice(0, LAYOUT_LINES), withoutGz(input.name))
      ? 'conllu'
      : 'conll';
  }
  if (named && (named !== 'csv' || context.needs.text)) return named;
  // Texts that are typed or logged come slowly, and each wants its answer, so one line must do for them.
  const enough = context.needs.spans ? HEADER_LINES : 1;
  // Indented JSON opens with lines of brackets alone, which say nothing yet.
  const start = await input.head(
    (lines) => lines.filter((line) => line.trim()).length >= enough && /[^\s[{]/.test(lines.join('')),
  );
  const lines = start.filter((line) => line.trim()).slice(0, HEADER_LINES);
  if (lines.length === 0) return context.needs.spans ? 'jsonl' : 'text';
  const first = lines[0].trim();
  if (/^\s*\[?\s*\{\s*"/.test(start.join(''))) return 'jsonl';
  if (/^[[{]$/.test(first) && (context.needs.spans || /^[\s[]*["\]]/.test(start.join('')))) return 'jsonl';
  if (PAIRS_START.test(start.join('')) || PAIR_START.test(first)) return 'jsonl';
  if (!named && !context.textColumn && looksLikeConllu(start, '')) return 'conllu';
  const header = findHeader(start, context);
  if (header?.hasText && header.hasSpans) return 'csv';
  if (context.needs.spans && lines.some(isSubmissionLine)) return 'semeval';
  if (named) return named;
  if (first === EMPTY_SENTENCE.trim() || looksLikeConll(start, context)) return 'conll';
  // "text, call me" is a comment; "id,text" is a header.
  const namesOnly = header && start[header.skip] === lines[0] && header.names.length > 1 && !header.dialect.ltrim;
  const isTable = context.textColumn ?? context.spansColumn ?? /\.tsv$/i.test(withoutGz(input.name));
  // Plain text has no columns, so lines of one width are tokens with their features.
  const widths = new Set(tokenLines(start).map(({ cells }) => cells.length));
  if (context.featureColumns && widths.size === 1) return 'conll';
  if (isTable || (namesOnly && (header.hasText || header.hasSpans))) return 'csv';
  if (!context.needs.spans) return 'text';
  if (!context.needs.text) {
    throw new ToxspanError(
      `${input.name}: this is not submission lines (0, a tab, [3, 4, 5]), JSON Lines, CSV or CoNLL`,
    );
  }
  throw new ToxspanError(
    `${input.name}: this is not a table with text and spans columns, JSON Lines or CoNLL; if it is, name the format with --from (format)`,
  );
}
