// How steps read files in Node: text by the line, and models from a folder or the Hugging Face hub.
import { createReadStream, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { FileAccess } from './bytes.js';
import { checkPath } from './choices.js';
import { quote, ToxspanError } from './errors.js';
import { unpack } from './gzip.js';
import { isShipped, shippedFile } from './shipped.js';

const HUB_NAME = /^(?:\w[\w.-]*\/)?\w[\w.-]*$/;

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

async function* lines(path: string): AsyncIterable<string> {
  checkPath('lines: the file', path);
  const input = Readable.from(unpack(path, createReadStream(path)[Symbol.asyncIterator]() as AsyncGenerator<Buffer>));
  try {
    yield* createInterface({ input, crlfDelay: Infinity });
  } catch (error) {
    if (error instanceof ToxspanError) throw error;
    throw new ToxspanError(`cannot read ${path}: ${(error as Error).message}`, { cause: error });
  } finally {
    input.destroy();
  }
}

async function modelFile(nameOrFolder: string, file: string): Promise<Uint8Array | undefined> {
  checkPath('modelFile: the model', nameOrFolder);
  checkPath('modelFile: the file', file);
  // A model's own index may name its files.
  if (file.split(/[\\/]/).includes('..')) throw new ToxspanError(`${quote(file)} is outside the model ${nameOrFolder}`);
  if (isShipped(nameOrFolder)) return shippedFile(file);
  const local = isFolder(nameOrFolder);
  if (!local && existsSync(nameOrFolder)) throw new ToxspanError(`${nameOrFolder} is a file; give the model's folder`);
  if (!local && !HUB_NAME.test(nameOrFolder)) {
    throw new ToxspanError(`there is no folder ${nameOrFolder}, nor is that a name on the Hugging Face hub`);
  }
  const path = local ? join(nameOrFolder, file) : await (await import('./hub.js')).hubFile(nameOrFolder, file);
  if (!path || !existsSync(path)) return undefined;
  // `readFile` stops at 2 GiB, which XLM-R large passes.
  return Buffer.concat(await createReadStream(path, { highWaterMark: 2 ** 24 }).toArray());
}

export const fileAccess: FileAccess = { lines, modelFile };
