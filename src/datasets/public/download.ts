// Downloads the public data sets, and checks the copies that are already here.

import { mkdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import * as v from 'valibot';
import { writeFileAtomic } from '../../common/atomic.js';
import { oneOf } from '../../common/choices.js';
import { OptionError, quote, ToxspanError } from '../../common/errors.js';
import { parseOptions } from '../../common/schema.js';
import { sha256 } from '../../common/sha256.js';
import { DATA_NAMES, type DataName, PUBLIC_SETS, type PublicSet } from './sets.js';

export type { DataName };

/** The options of `fetchData`. */
export interface FetchDataOptions {
  /** A folder of your own, where files may be added but are never replaced. Else `TOXSPAN_DATA`, else the cache. */
  folder?: string;
  /** A mirror that serves `REPOSITORY/COMMIT/PATH`, in place of GitHub. */
  baseUrl?: string;
  /** Called with the bytes downloaded, and their total. Not called if nothing needs downloading. */
  onProgress?: (bytes: number, total: number) => void;
}

interface PinnedFile {
  path: string;
  url: string;
  size: number;
  sha256: string;
}

const GITHUB = 'https://raw.githubusercontent.com';

/** Downloads at a time. */
const LANES = 4;

function cacheFolder(): string {
  const base = process.env.XDG_CACHE_HOME ?? '';
  return join(isAbsolute(base) ? base : join(homedir(), '.cache'), 'toxspan', 'data');
}

function pinnedFiles({ repository, commit, path, files }: PublicSet, folder: string, baseUrl: string): PinnedFile[] {
  return files.map((entry) => {
    const [sum, size, name] = entry.split(' ');
    const url = `${baseUrl.replace(/\/$/, '')}/${repository}/${commit}/${path}${name}`;
    return { path: join(folder, basename(name)), url, size: Number(size), sha256: sum };
  });
}

const matches = (bytes: Uint8Array, file: PinnedFile): boolean => sha256(bytes) === file.sha256;

async function isWanted(file: PinnedFile, mayReplace: boolean): Promise<boolean> {
  const bytes = await readFile(file.path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (bytes && matches(bytes, file)) return false;
  if (!bytes || mayReplace) return true;
  throw new ToxspanError(
    `${file.path} differs from the published file (SHA-256 ${file.sha256}), so scores on it would not compare. ` +
      'An editor or git may have changed its line ends. Move it away to have it downloaded again',
  );
}

async function bytesOf(file: PinnedFile, onBytes: (count: number) => void): Promise<Uint8Array> {
  const { download } = await import('../../common/download.js');
  const chunks: Uint8Array[] = [];
  try {
    let size = 0;
    for await (const chunk of download(file.url)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > file.size) break;
      onBytes(chunk.length);
    }
  } catch (error) {
    throw new ToxspanError(
      `could not download ${file.url} (${(error as Error).message}); try again, or save it yourself as ${file.path}`,
      { cause: error },
    );
  }
  const bytes = Buffer.concat(chunks);
  if (matches(bytes, file)) return bytes;
  throw new ToxspanError(`${file.url} did not give the published file (SHA-256 ${file.sha256}), so it was not saved`);
}

async function fetchSets(sets: Record<string, PublicSet>, options: FetchDataOptions): Promise<string> {
  const { folder: own = process.env.TOXSPAN_DATA || undefined, baseUrl = GITHUB, onProgress } = options;
  const folder = resolve(own ?? cacheFolder());
  const wanted: PinnedFile[] = [];
  for (const [name, set] of Object.entries(sets)) {
    for (const file of pinnedFiles(set, join(folder, name), baseUrl)) {
      if (await isWanted(file, own === undefined)) wanted.push(file);
    }
  }
  const total = wanted.reduce((sum, file) => sum + file.size, 0);
  let done = 0;
  const save = async (file: PinnedFile): Promise<void> => {
    const bytes = await bytesOf(file, (count) => {
      done += count;
      onProgress?.(done, total);
    });
    try {
      await mkdir(dirname(file.path), { recursive: true });
      await writeFileAtomic(file.path, bytes);
    } catch (error) {
      throw new ToxspanError(
        `${file.path} is needed, but cannot be written (${(error as NodeJS.ErrnoException).code}); name another folder with --data-dir or TOXSPAN_DATA`,
        { cause: error },
      );
    }
  };
  for (let start = 0; start < wanted.length; start += LANES) {
    // All settle before an error is thrown, so that nothing is written after the caller has moved on.
    const results = await Promise.allSettled(wanted.slice(start, start + LANES).map(save));
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }
  return folder;
}

const Options = v.strictObject({
  folder: v.nullish(v.string()),
  baseUrl: v.nullish(v.string()),
  onProgress: v.nullish(v.function()),
});

/** The folder that holds each named set, in a subfolder of that name. Downloads only what is not there and right. */
export async function fetchData(names: readonly DataName[], options: FetchDataOptions = {}): Promise<string> {
  parseOptions('fetchData', Options, options);
  if (!Array.isArray(names)) throw new OptionError(`fetchData: names must be a list, but is ${quote(names)}`);
  if (options.folder === '') throw new OptionError('--data-dir (folder) needs the name of a folder');
  if (options.baseUrl !== undefined && !(/^https?:/i.test(options.baseUrl) && URL.canParse(options.baseUrl))) {
    throw new OptionError(`--base-url (baseUrl) must be an http or https address, but is ${quote(options.baseUrl)}`);
  }
  const sets = names.map((name) => [name, PUBLIC_SETS[oneOf('fetchData: each name', name, DATA_NAMES)]]);
  return fetchSets(Object.fromEntries(sets), options);
}
