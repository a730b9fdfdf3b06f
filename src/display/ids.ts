// Finds the fields by which a site knows a row, so that a page can show them.
import { quote, ToxspanError } from '../common/errors.js';
import { fold, matchingNames } from '../datasets/columns.js';
import { stringifyJson } from '../datasets/json.js';
import type { DatasetRow } from '../datasets/types.js';

/** A name's last word, as in `_id`, `Comment ID`, `postId` and `comment_url`. */
const LAST_WORD = /(?:^|[^a-z])(?:(?:uu|gu|u)?id|key|pk|permalink|url|uri|link)$/i;
/** Words that are run together in one case, as in `commentid`. Not every name that ends so is an id: `paid`, `valid`. */
const JOINED =
  /^(?:comment|post|message|msg|reply|review|tweet|thread|topic|parent|user|author|item|row|record|doc|document|object|external|content)(?:id|key|url)$/;

const isId = (name: string): boolean =>
  LAST_WORD.test(name.trim().replace(/([a-z])([A-Z])/g, '$1 $2')) || JOINED.test(fold(name));

export type Id = [name: string, value: unknown];

/** A row's ids, with that of the `wanted` column first. Empty ones are left out. */
export function idsOf({ fields = {} }: DatasetRow, wanted?: string): Id[] {
  const names = Object.keys(fields);
  return [...new Set([...(wanted === undefined ? [] : matchingNames(names, wanted)), ...names.filter(isId)])]
    .map((name): Id => [name, fields[name]])
    .filter(([, value]) => (value ?? '') !== '');
}

export const idText = (value: unknown): string => (typeof value === 'string' ? value : stringifyJson(value));

/** Passes the rows on. It fails if the first lacks the `wanted` column, so that a slip shows before any work is done. */
export async function* withIdColumn<Row extends DatasetRow>(
  rows: AsyncIterable<Row>,
  wanted: string,
): AsyncGenerator<Row> {
  let first = true;
  for await (const row of rows) {
    const names = Object.keys(row.fields ?? {});
    if (first && matchingNames(names, wanted).length === 0) {
      const found = names.slice(0, 12).map(quote).join(', ') || 'none';
      throw new ToxspanError(
        `${row.place ?? 'text'}: no ${quote(wanted)} column among ${found}; name the right one with --id-column`,
      );
    }
    first = false;
    yield row;
  }
}
