// Reads a pinned file of a public set, whose dialect is known.
import { readFile } from 'node:fs/promises';
import { type Options, parse } from 'csv-parse/sync';
import { unzipSync } from 'fflate';

export type Cells = Record<string, string>;

/**
 * Each row's cells, by the names in the header or in `options.columns`. A path such as `set.zip:inner.csv` names a file
 * inside an archive.
 */
export async function readRecords(path: string, options: Options = {}): Promise<Cells[]> {
  const [file, inner] = path.split(/(?<=\.zip):/);
  const bytes = await readFile(file);
  const text = new TextDecoder().decode(inner ? unzipSync(bytes)[inner] : bytes);
  if (path.endsWith('.json')) return JSON.parse(text);
  return parse(text, {
    columns: true,
    delimiter: path.endsWith('.csv') ? ',' : '\t',
    // Two of the sets hold lone carriage returns outside quotes.
    record_delimiter: ['\r\n', '\n'],
    skip_empty_lines: true,
    ...options,
  }) as unknown as Cells[];
}
