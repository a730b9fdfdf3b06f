// Writes files and folders so that a reader, or a crash, never meets half of one.
// The libraries for this take a file's content whole, where our output is a stream of any length.
import { existsSync, rmSync } from 'node:fs';
import { mkdir, open, readdir, readlink, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { ownerOf, ownerTag } from './owner.js';

export type Content = Uint8Array | string | AsyncIterable<string | Uint8Array>;

const PARTIAL = /^\..+\.([\da-f]{8}-\d+-\d*-[\da-f]{8})\.partial$/s;

/** A file whose process cannot be asked after, as on another machine, is given up after a day without a change. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;

/** A folder with more entries is swept only once, so that filling it takes linear time. */
const CROWDED = 200;
const crowded = new Set<string>();

/** Removes what killed processes left half-written in a folder. What cannot be removed is no fault of this run. */
export async function sweepPartials(folder: string): Promise<void> {
  if (crowded.has(folder)) return;
  const names = await readdir(folder).catch(() => []);
  if (names.length > CROWDED) crowded.add(folder);
  for (const name of names) {
    const tag = PARTIAL.exec(name)?.[1];
    if (!tag) continue;
    const path = join(folder, name);
    const owner = ownerOf(tag);
    try {
      if (owner === 'ended' || (owner === 'unknown' && Date.now() - (await stat(path)).mtimeMs > ABANDONED_MS)) {
        await rm(path, { recursive: true });
      }
    } catch {}
  }
}

/** Where a path leads, through any links, even to a file that is yet to be made. */
async function targetOf(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    const link = await readlink(path).catch(() => undefined);
    return link === undefined ? path : targetOf(resolve(await realpath(dirname(path)), link));
  }
}

/** Has `make` write each path under an unused name beside it, and then moves them all into place. */
async function replace(paths: string[], make: (temporary: string, index: number) => Promise<void>): Promise<void> {
  const targets = await Promise.all(paths.map(targetOf));
  for (const folder of new Set(targets.map(dirname))) await sweepPartials(folder);
  // The name is cut so that it stays within a file system's 255 bytes.
  const temporaries = targets.map((path) =>
    join(dirname(path), `.${[...basename(path)].slice(0, 48).join('')}.${ownerTag()}.partial`),
  );
  const clean = (): void => {
    for (const temporary of temporaries) rmSync(temporary, { recursive: true, force: true });
  };
  process.once('exit', clean);
  try {
    for (const [i, temporary] of temporaries.entries()) await make(temporary, i);
    for (const [i, temporary] of temporaries.entries()) await rename(temporary, targets[i]);
  } catch (error) {
    for (const [i, temporary] of temporaries.entries())
      if (error instanceof Error) error.message = error.message.replace(temporary, paths[i]);
    throw error;
  } finally {
    process.off('exit', clean);
    clean();
  }
}

/** The new file has the owner and permissions of `old` before it has any content. */
async function writeLike(old: string, path: string, content: Content): Promise<void> {
  const like = await stat(old).catch(() => undefined);
  const file = await open(path, 'wx', like && 0o600);
  try {
    if (like) {
      // Only root may give a file away, but any member may keep its group.
      await file.chown(like.uid, like.gid).catch(() => file.chown(-1, like.gid).catch(() => {}));
      await file.chmod(like.mode);
    }
    await writeFile(file, content);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Replaces the file only once all of `content` is written. A pipe or a device is written in place. */
export async function writeFileAtomic(path: string, content: Content): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) return writeFile(path, content);
  await replace([path], (temporary) => writeLike(path, temporary, content));
}

/**
 * Writes all files aside first, then moves them into the folder in the order given. A new folder appears whole; in
 * an old one, files of other names are left alone.
 */
export async function writeFolderAtomic(folder: string, files: Record<string, Uint8Array>): Promise<void> {
  const contents = Object.values(files);
  if (existsSync(folder)) {
    const paths = Object.keys(files).map((name) => join(folder, name));
    return replace(paths, (temporary, i) => writeLike(paths[i], temporary, contents[i]));
  }
  await replace([folder], async (temporary) => {
    await mkdir(temporary, { recursive: true });
    for (const [name, bytes] of Object.entries(files)) await writeFile(join(temporary, name), bytes, { flush: true });
  });
}
