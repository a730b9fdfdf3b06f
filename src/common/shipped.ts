// Reads the shipped accurate detector's files in Node. They are loaded only when they are asked for.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Files } from './bytes.js';

/** Whether a model's name stands for them. A model's folder of that name comes first. */
export const isShipped = (name: string): boolean =>
  name === 'accurate' && !['config.json', 'toxspan.json', 'detector.json'].some((file) => existsSync(join(name, file)));

/** By `import()` and not by path, so that a bundler takes them along. */
const packed = async (): Promise<Record<string, string>> =>
  (await import('../detector/accurate.generated.cjs')).PACKED_FILES;

const unpack = (text: string): Promise<Uint8Array> =>
  promisify(gunzip)(Buffer.from(text, 'base64'), { chunkSize: 2 ** 20 });

export async function shippedFile(file: string): Promise<Uint8Array | undefined> {
  const all = await packed();
  return Object.hasOwn(all, file) ? unpack(all[file]) : undefined;
}

export async function shippedFiles(): Promise<Files> {
  const files = Object.entries(await packed()).map(async ([name, text]) => [name, await unpack(text)]);
  return Object.fromEntries(await Promise.all(files));
}
