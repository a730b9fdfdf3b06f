// Sends results to standard output, no faster than they are taken, or to a file that appears only when whole.
import { once } from 'node:events';
import { readlinkSync, realpathSync, statSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream';
import { isatty } from 'node:tty';
import { createGzip } from 'node:zlib';
import { writeFileAtomic } from '../common/atomic.js';
import { OptionError } from '../common/errors.js';
import { withoutGz } from '../common/gzip.js';
import { neutralise } from '../display/neutralise.js';

type Pieces = Iterable<string> | AsyncIterable<string>;

const BLOCK_LENGTH = 65_536;
const MAX_LINKS = 40;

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

/** The open file that a name such as /dev/stdout or /proc/self/fd/2 stands for. Opening it anew would empty it. */
function descriptorOf(path: string | undefined): number | undefined {
  if (path === undefined || path === '-') return 1;
  const ownFolder = new RegExp(`^/(dev|proc/${process.pid}(/task/\\d+)?)/fd$`);
  try {
    for (let name = path, links = 0; links < MAX_LINKS; links++) {
      const folder = realpathSync(dirname(name));
      if (ownFolder.test(folder) && /^\d+$/.test(basename(name))) return Number(basename(name));
      name = resolve(folder, readlinkSync(name));
    }
  } catch {
    // The last name is no link, or is not there.
  }
  return undefined;
}

export const isFile = (path: string | undefined): path is string => descriptorOf(path) === undefined;

/** The standard stream that a path stands for, if any. */
export function streamOf(path: string | undefined): NodeJS.WriteStream | undefined {
  const descriptor = descriptorOf(path);
  return descriptor === 1 ? process.stdout : descriptor === 2 ? process.stderr : undefined;
}

export const toTerminal = (path: string | undefined): boolean => streamOf(path)?.isTTY === true;

async function* spelt(pieces: Pieces): AsyncGenerator<string> {
  for await (const piece of pieces) yield neutralise(piece);
}

/** Pieces that come in a burst share a system call. None waits for input that has yet to come. */
async function writeToStream(pieces: Pieces, stream: NodeJS.WriteStream): Promise<void> {
  let block = '';
  let soon: NodeJS.Immediate | undefined;
  const flush = (): void => {
    clearImmediate(soon);
    soon = undefined;
    if (block) stream.write(block);
    block = '';
  };
  try {
    for await (const piece of pieces) {
      block += piece;
      if (block.length >= BLOCK_LENGTH || stream.isTTY) flush();
      else soon ??= setImmediate(flush);
      if (stream.writableNeedDrain) await once(stream, 'drain');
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
  const shown = (terminal: boolean): Pieces => (terminal && !rendered ? spelt(pieces) : pieces);
  const stream = streamOf(path);
  if (stream || path === undefined) return writeToStream(shown(toTerminal(path)), stream ?? process.stdout);
  const bytes = (all: Pieces): AsyncIterable<string | Uint8Array> =>
    withoutGz(path) === path ? inBlocks(all) : packed(inBlocks(all));
  if (!statSync(path, { throwIfNoEntry: false })?.isCharacterDevice() && descriptorOf(path) === undefined) {
    return writeFileAtomic(path, bytes(pieces));
  }
  const handle = await open(path, 'a');
  await writeFile(handle, isatty(handle.fd) ? shown(true) : bytes(pieces)).finally(() => handle.close());
}
