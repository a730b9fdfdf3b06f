// Tells an earlier output, which a new one may replace, from a file that has rows of its own.
import { OptionError, quote } from '../common/errors.js';
import { sha256 } from '../common/sha256.js';
import { streamRows } from './read.js';

/** Lines, or sentences of lines, each by its hash. */
function recorder(bySentence: boolean, found: (hash: string, record: string) => void): (line: string) => void {
  let record = '';
  return (line) => {
    record += line && `${line}\n`;
    if (!record || (bySentence && line)) return;
    found(sha256(record), record);
    record = '';
  };
}

/** Passes `pieces` on, and fails at the end unless they hold every row of the file that they are to replace. */
export async function* superseding(
  path: string,
  pieces: AsyncIterable<string>,
  bySentence: boolean,
): AsyncGenerator<string> {
  const missing = new Map<string, string>();
  const old = recorder(bySentence, (hash, record) => missing.set(hash, record.slice(0, 40).trim()));
  for await (const { text } of streamRows(path, { format: 'text', requireSpans: false })) old(text);
  old('');
  const fresh = recorder(bySentence, (hash) => missing.delete(hash));
  for await (const piece of pieces) {
    for (const line of piece.split(/\r\n?|\n/)) fresh(line);
    yield piece;
  }
  for (const start of missing.values()) {
    throw new OptionError(
      `${path} is in the folder that is read, and has rows that the other files do not give, such as ${quote(start)}; name another --output, or remove it`,
    );
  }
}
