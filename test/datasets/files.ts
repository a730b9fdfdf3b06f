// Reads and writes data sets held in strings.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { formatDataset, readDataset, streamDataset } from '../../src/datasets/index.js';
import { scratchFolder } from '../support/environment.js';

export function file(name: string, content: string | Buffer) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

const quiet = { onWarning: () => {} };

export const read = (name, content, options = {}) => readDataset(file(name, content), { ...quiet, ...options });

/** The bytes in chunks of `size`, to cut characters and line ends in two. */
export function bytes(text: string | Buffer, size = 65_536) {
  const buffer = Buffer.from(text);
  return Readable.from(
    Array.from({ length: Math.ceil(buffer.length / size) }, (_, i) => buffer.subarray(i * size, (i + 1) * size)),
  );
}

/** Rows without their place. */
export const rows = async (source, options = {}) =>
  (await collect(streamDataset(source, { ...quiet, ...options }))).map(({ place, ...row }) => row);

export const write = async (items, options) => (await collect(formatDataset(items, { ...quiet, ...options }))).join('');

export async function warnings(work) {
  const messages = [];
  await work({ onWarning: (message) => messages.push(message) });
  return messages;
}
