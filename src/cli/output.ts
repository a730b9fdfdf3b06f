// Sends results to standard output, no faster than they are taken, or to a file that appears only when whole.
import { once } from 'node:events';
import { OptionError } from '../common/errors.js';
import { writeFileAtomic } from '../files/atomic.js';
import { neutralise } from '../report/neutralise.js';

type Pieces = Iterable<string> | AsyncIterable<string>;

const BLOCK_LENGTH = 65_536;

/** One system call for many rows. */
async function* inBlocks(pieces: Pieces): AsyncGenerator<string> {
  let block = '';
  for await (const piece of pieces) {
    block += piece;
    if (block.length < BLOCK_LENGTH) continue;
    yield block;
    block = '';
  }
  yield block;
}

export const isFile = (path: string | undefined): path is string => path !== undefined && path !== '-';

export const toTerminal = (path: string | undefined): boolean => !isFile(path) && process.stdout.isTTY === true;

/** A terminal is shown data with its control characters spelt out, unless the pieces are `rendered` for it already. */
export async function writeOutput(pieces: Pieces, path?: string, { rendered = false } = {}): Promise<void> {
  if (path === '') throw new OptionError('--output needs the name of a file');
  if (isFile(path)) return writeFileAtomic(path, inBlocks(pieces));
  for await (const piece of pieces) {
    if (!process.stdout.write(toTerminal(path) && !rendered ? neutralise(piece) : piece))
      await once(process.stdout, 'drain');
  }
}
