// Opens a command's input, with a progress bar while it is read.

import { type Progress, startProgress } from '../common/progress.js';
import { streamRows } from '../datasets/read.js';
import type { DatasetRow, DatasetSource, ReadOptions, Rewriting } from '../datasets/types.js';

export const toSource = (path: string): DatasetSource => (path === '-' ? process.stdin : path);

/** `label` is left out where results go to the terminal, and show the progress themselves. */
export async function* readRows(
  path: string,
  options: ReadOptions & Rewriting & { requireSpans?: boolean },
  label?: string,
): AsyncGenerator<DatasetRow> {
  let bar: Progress | undefined;
  let rows = 0;
  let bytes = 0;
  const onProgress = (read: number, total?: number): void => {
    if (label) bar ??= startProgress(label, total);
    bytes = total ? read : 0;
  };
  try {
    for await (const row of streamRows(toSource(path), { ...options, onProgress })) {
      yield row;
      rows++;
      bar?.update(bytes || rows, bytes ? `| ${rows} rows` : 'rows');
    }
  } finally {
    bar?.stop();
  }
}
