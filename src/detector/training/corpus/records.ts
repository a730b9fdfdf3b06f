// Reads a pinned file of a public set, whose dialect is known.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type Options, parse } from 'csv-parse/sync';

export type Cells = Record<string, string>;

/** Each row's cells, by the names in the header or in `options.columns`. A set that is left out has none. */
export async function readRecords(path: string, options: Options = {}): Promise<Cells[]> {
  if (!existsSync(dirname(path))) return [];
  return parse(await readFile(path), {
    columns: true,
    delimiter: path.endsWith('.csv') ? ',' : '\t',
    // Two of the sets hold lone carriage returns outside quotes.
    record_delimiter: ['\r\n', '\n'],
    skip_empty_lines: true,
    ...options,
  }) as unknown as Cells[];
}
