// Writes SemEval's CSV: spans, text, then the rows' other fields.
import { stringify } from 'csv-stringify/sync';
import { OptionError, quote } from '../../../common/errors.js';
import { uniqueNames } from '../../columns.js';
import { stringifyJson } from '../../json.js';
import { formatOffsets } from '../../offsets.js';
import type { DatasetRow, Lose, RowWriter } from '../../types.js';
import { guard, markGuarded } from './formulas.js';

/** Spreadsheets split at semicolons and tabs too. */
const line = (cells: string[]): string => stringify([cells], { quoted_match: /[;\t]/ });

const toCell = (value: unknown): string =>
  value == null ? '' : typeof value === 'string' ? value : stringifyJson(value);

const fieldsOf = ({ fields, goldSpans, text }: DatasetRow, lose: Lose): Record<string, unknown> =>
  goldSpans ? { ...fields, goldSpans: formatOffsets({ text, spans: goldSpans }, lose) } : (fields ?? {});

export function csvWriter(lose: Lose): RowWriter {
  const keys = new Set<string>();
  let started = false;
  const survey = (row: DatasetRow): void => {
    for (const key of Object.keys(fieldsOf(row, () => {}))) keys.add(key);
  };
  const header = (): string => {
    if (started) return '';
    started = true;
    const unique = uniqueNames(['spans', 'text']);
    return line(['spans', 'text', ...Array.from(keys, (key) => guard(unique(key)))]);
  };

  return {
    survey,
    header,
    write(row) {
      if (!started) survey(row);
      const fields = new Map(Object.entries(fieldsOf(row, lose)));
      const [late] = [...fields].find(([key, value]) => !keys.has(key) && value != null) ?? [];
      if (late !== undefined) {
        throw new OptionError(
          `the field ${quote(late)} has no column, since the first row of the stream lacks it; read from a file, or write JSON Lines`,
        );
      }
      if (row.tokens) lose('CSV does not keep tokens');
      const others = Array.from(keys, (key) => toCell(fields.get(key)));
      const guarded = others.map((cell) => (/^-\d+(\.\d+)?$/.test(cell) ? cell : guard(cell)));
      const text = guard(row.text);
      const shift = text.length - row.text.length;
      const spans = row.spans?.map((span) => ({ ...span, start: span.start + shift, end: span.end + shift }));
      const offsets = formatOffsets({ text, spans }, lose);
      const changed = shift > 0 || guarded.some((cell, column) => cell !== others[column]);
      return line([changed ? markGuarded(offsets) : offsets, text, ...guarded]);
    },
  };
}
