// The two formats of bare lines: SemEval's submission lines, and one text a line.
import { locate, quote, ToxspanError } from '../../common/errors.js';
import { type Input, textOf } from '../input.js';
import { formatOffsets } from '../offsets.js';
import type { Lose, RawRow, ReadContext, RowWriter } from '../types.js';

/** The row's index, a tab or the like, and the list of offsets. */
export const SUBMISSION_LINE = /^"?(\d+)(?:\.0+)?"?(?:[,;] ?|[ \t]+)"?(\[[^"]*)"?$/;

export async function* readSubmission(input: Input, context: ReadContext): AsyncGenerator<RawRow> {
  if (context.needs.text) {
    throw new ToxspanError(
      `${input.name}: these are submission lines, which hold no texts; they can only be predictions`,
    );
  }
  let atTop = true;
  for await (const lines of input.lines()) {
    for (const line of lines) {
      const { place } = line;
      const text = locate(place, () => textOf(line));
      // A title or header may stand on top. No row can go missing by that, since each gold row must be predicted.
      atTop &&= !text.includes('[');
      if (atTop || !text.trim()) continue;
      const match = SUBMISSION_LINE.exec(text.trim());
      if (!match) {
        throw new ToxspanError(
          `${place}: expected a row index, a tab and a list such as [3, 4, 5], but found ${quote(text)}`,
        );
      }
      yield { index: Number(match[1]), spans: match[2], unit: context.offsets, fields: {}, place };
    }
  }
}

export function submissionWriter(lose: Lose): RowWriter {
  return { write: (row, index) => `${index}\t${formatOffsets(row, lose)}\n` };
}

/** A blank line is an empty text, so that a row's index is always its line's. */
export async function* readTextLines(input: Input, context: ReadContext): AsyncGenerator<RawRow> {
  if (context.needs.spans) {
    throw new ToxspanError(
      `${input.name}: lines of plain text hold no spans; the formats that do are csv, jsonl and conll`,
    );
  }
  for await (const lines of input.lines()) {
    for (const line of lines) {
      const text = context.attempt(line.place, () => textOf(line));
      if (text !== undefined) yield { text, fields: {}, place: line.place };
    }
  }
}
