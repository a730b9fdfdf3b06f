// Sends results to standard output, no faster than they are taken, or to a file that appears only when whole.
import { once } from 'node:events';
import { pipeline } from 'node:stream';
import { createGzip } from 'node:zlib';
import { writeFileAtomic } from '../common/atomic.js';
import { OptionError } from '../common/errors.js';
import { withoutGz } from '../datasets/gzip.js';
import { neutralise } from '../research/report/neutralise.js';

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

async function* packed(blocks: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  // An error on the way destroys the last stream, and so is thrown here.
  yield* pipeline(blocks, createGzip(), () => {});
}

export const isFile = (path: string | undefined): path is string => path !== undefined && path !== '-';

export const toTerminal = (path: string | undefined): boolean => !isFile(path) && process.stdout.isTTY === true;

/** Pieces that come in a burst share a system call. None waits for input that has yet to come. */
async function writeToPipe(pieces: Pieces): Promise<void> {
  let block = '';
  let soon: NodeJS.Immediate | undefined;
  const flush = (): void => {
    clearImmediate(soon);
    soon = undefined;
    if (block) process.stdout.write(block);
    block = '';
  };
  try {
    for await (const piece of pieces) {
      block += piece;
      if (block.length >= BLOCK_LENGTH) flush();
      else soon ??= setImmediate(flush);
      if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
    }
  } finally {
    flush();
  }
}

/**
 * A file whose name ends in .gz is packed. A terminal is shown data with its control characters spelt out, unless the
 * pieces are `rendered` for it already.
 */
export async function writeOutput(pieces: Pieces, path?: string, { rendered = false } = {}): Promise<void> {
  if (path === '') throw new OptionError('--output needs the name of a file');
  if (isFile(path)) {
    const blocks = inBlocks(pieces);
    return writeFileAtomic(path, withoutGz(path) === path ? blocks : packed(blocks));
  }
  if (!toTerminal(path)) return writeToPipe(pieces);
  for await (const piece of pieces) {
    if (!process.stdout.write(rendered ? piece : neutralise(piece))) await once(process.stdout, 'drain');
  }
}
