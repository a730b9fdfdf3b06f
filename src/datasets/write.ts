// Writes rows in any format, and says what the format could not hold.

import * as v from 'valibot';
import { writeFileAtomic } from '../common/atomic.js';
import { checkPath, oneOf } from '../common/choices.js';
import { OptionError, ToxspanError } from '../common/errors.js';
import { parseOptions } from '../common/schema.js';
import { SCHEMES } from '../tagging/schemes.js';
import { checkRow, checkRows, placeOf } from './arguments.js';
import { attemptWith } from './attempt.js';
import { conllWriter } from './formats/conll/write.js';
import { csvWriter } from './formats/csv/write.js';
import { jsonlWriter } from './formats/jsonl.js';
import { submissionWriter } from './formats/lines.js';
import { MAX_RECORD_LENGTH } from './input.js';
import { formatOfName } from './names.js';
import { type Lose, OFFSET_UNITS, type Rows, type RowWriter, WRITE_FORMATS, type WriteOptions } from './types.js';

const Options = v.strictObject({
  format: v.nullish(v.picklist(WRITE_FORMATS)),
  scheme: v.nullish(v.picklist(SCHEMES), 'BIO'),
  keepColumns: v.nullish(v.boolean()),
  offsets: v.nullish(v.picklist(OFFSET_UNITS), 'utf16'),
  onWarning: v.nullish(v.function()),
  onBadRow: v.nullish(v.function()),
});

function createWriter(options: WriteOptions, lose: Lose): RowWriter {
  const { scheme, offsets } = parseOptions('formatDataset', Options, options);
  return {
    csv: () => csvWriter(lose),
    jsonl: () => jsonlWriter(offsets),
    conll: () => conllWriter(scheme, lose, options.keepColumns),
    semeval: () => submissionWriter(lose),
  }[oneOf('formatDataset: format', options.format, WRITE_FORMATS)]();
}

/**
 * The rows as text, a row at a time. CSV and CoNLL settle their columns in a first pass over an array, or over what a
 * function returns each time it is called. A stream can be read only once, so there the first row settles them, and CSV refuses
 * a field that comes later.
 */
export async function* formatDataset(rows: Rows | (() => Rows), options: WriteOptions): AsyncGenerator<string> {
  const losses = new Map<string, number>();
  const lose: Lose = (what) => losses.set(what, (losses.get(what) ?? 0) + 1);
  const writer = createWriter(options, lose);
  async function* pass(work: RowWriter['write'], onBadRow: WriteOptions['onBadRow']): AsyncGenerator<string> {
    const attempt = attemptWith(onBadRow);
    let index = 0;
    for await (const row of checkRows('formatDataset', typeof rows === 'function' ? rows() : rows)) {
      const written = attempt(placeOf(row, `row ${index}`), () => {
        checkRow(row);
        const text = work(row, index);
        if (text.length <= MAX_RECORD_LENGTH || options.format === 'conll') return text;
        throw new ToxspanError(`the row would be past the limit of ${MAX_RECORD_LENGTH} characters`);
      });
      index++;
      if (written !== undefined) yield written;
    }
  }
  const { survey } = writer;
  if (survey && (typeof rows === 'function' || Array.isArray(rows))) {
    // Bad rows are reported by the second pass.
    for await (const _ of pass((row) => survey(row) ?? '', options.onBadRow && (() => {})));
  }
  for await (const text of pass(writer.write, options.onBadRow)) {
    if (/\p{Cs}/u.test(text)) lose('half of a character, as in a cut emoji, is written as \ufffd');
    yield (writer.header?.() ?? '') + text;
  }
  if (writer.header) yield writer.header();
  for (const [what, count] of losses)
    (options.onWarning ?? console.warn)(`${what}: ${count} ${count === 1 ? 'row' : 'rows'}`);
}

/** Replaces the file only once every row is written. The format is taken from the name if it is not given. */
export async function writeDataset(path: string, rows: Rows | (() => Rows), options: WriteOptions = {}): Promise<void> {
  checkPath('writeDataset: the file', path);
  parseOptions('writeDataset', Options, options);
  const format = options.format ?? formatOfName(path);
  if (!format)
    throw new OptionError(`writeDataset: ${path} does not end in .csv, .jsonl or .conll, so give the format`);
  await writeFileAtomic(path, formatDataset(rows, { ...options, format }));
}
