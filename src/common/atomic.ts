// Writes files and folders so that a reader, or a crash, never meets half of one.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { chmod, mkdir, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

export type Content = Uint8Array | string | AsyncIterable<string | Uint8Array>;

/** Runs `work` with an unused name beside `path`, and removes whatever is left there, even on `process.exit`. */
async function withTemporary(path: string, work: (temporary: string) => Promise<void>): Promise<void> {
  const temporary = join(dirname(path), `.${basename(path)}.${randomUUID().slice(0, 8)}.partial`);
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
