// Writes files and folders so that a reader, or a crash, never meets half of one.
import { rmSync } from 'node:fs';
import { chmod, mkdir, readdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ownerOf, ownerTag } from './owner.js';

export type Content = Uint8Array | string | AsyncIterable<string | Uint8Array>;

/** The owner's tag, or the eight digits that version 0.1.0 wrote in its place. */
const PARTIAL = /^\..+\.([\da-f]{8}(?:-\d+-\d*-[\da-f]{8})?)\.partial$/s;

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

/** Runs `work` with an unused name beside `path`, and removes whatever is left there, even on `process.exit`. */
async function withTemporary(path: string, work: (temporary: string) => Promise<void>): Promise<void> {
  await sweepPartials(dirname(path));
  // The name is cut so that it stays within a file system's 255 bytes.
  const temporary = join(dirname(path), `.${[...basename(path)].slice(0, 48).join('')}.${ownerTag()}.partial`);
  const clean = (): void => rmSync(temporary, { recursive: true, force: true });
  process.once('exit', clean);
  try {
    await work(temporary);
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replace(temporary, path);
    throw error;
  } finally {
    process.off('exit', clean);
    clean();
  }
}

/** Replaces the file only once all of `content` is written. A pipe or a device is written in place. */
export async function writeFileAtomic(path: string, content: Content): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) return writeFile(path, content);
  const target = existing ? await realpath(path) : path;
  await withTemporary(target, async (temporary) => {
    await writeFile(temporary, content, { flush: true });
    if (existing) await chmod(temporary, existing.mode);
    await rename(temporary, target);
  });
}

/**
 * Writes all files aside first, then moves them into the folder in the order given. A new folder appears whole; in
 * an old one, files of other names are left alone.
 */
export async function writeFolderAtomic(folder: string, files: Record<string, Uint8Array>): Promise<void> {
  const exists = await stat(folder).catch(() => undefined);
  await withTemporary(exists ? join(folder, 'files') : folder, async (temporary) => {
    await mkdir(temporary, { recursive: true });
    for (const [name, bytes] of Object.entries(files)) await writeFile(join(temporary, name), bytes, { flush: true });
    if (!exists) return rename(temporary, folder);
    for (const name of Object.keys(files)) await rename(join(temporary, name), join(folder, name));
  });
}
