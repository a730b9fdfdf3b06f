// Keeps a training run's checkpoint on disk.

import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { writeFolderAtomic } from '../common/atomic.js';
import { checkPath } from '../common/choices.js';
import { locate, quote, ToxspanError } from '../common/errors.js';
import { parseOptions } from '../common/schema.js';
import { MANIFEST, type Manifest, readManifest } from '../pipeline/saving/format.js';
import type { CheckpointStore } from '../pipeline/training/checkpoint.js';

const OURS = /^checkpoint-(\d+)$/;

async function entries(folder: string): Promise<string[]> {
  return existsSync(folder) ? (await readdir(folder)).filter((name) => OURS.test(name)) : [];
}

/** The number of the latest whole checkpoint, or 0. */
export async function latestCheckpoint(folder: string): Promise<number> {
  return Math.max(0, ...(await entries(folder)).map((name) => Number(OURS.exec(name)?.[1])));
}

/** The steps and settings of the latest checkpoint, if there is one. */
export async function checkpointManifest(folder: string): Promise<Manifest | undefined> {
  const latest = await latestCheckpoint(folder);
  if (latest === 0) return undefined;
  const files = { [MANIFEST]: await readFile(join(folder, `checkpoint-${latest}`, MANIFEST)) };
  return locate('cannot resume the checkpoint', () => readManifest(files));
}

const Options = v.strictObject({
  interval: v.optional(v.pipe(v.number(), v.minValue(0, 'must be 0 or more seconds'))),
});

/** Each checkpoint appears whole, as `checkpoint-N` in the folder, and only then are earlier ones removed. */
export function checkpointFolder(folder: string, options: { interval?: number } = {}): CheckpointStore {
  checkPath('checkpointFolder: the folder', folder);
  const { interval } = parseOptions('checkpointFolder', Options, options);
  return {
    interval,
    async read() {
      const latest = await latestCheckpoint(folder);
      if (latest === 0) return undefined;
      const path = join(folder, `checkpoint-${latest}`);
      const names = await readdir(path);
      return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await readFile(join(path, name))])));
    },
    async write(files) {
      if (!files || !Object.values(files).every(ArrayBuffer.isView)) {
        throw new ToxspanError(
          `checkpointFolder: write takes the files of a checkpoint, each a Uint8Array by name, but they are ${quote(files)}`,
        );
      }
      const earlier = await entries(folder);
      await writeFolderAtomic(join(folder, `checkpoint-${(await latestCheckpoint(folder)) + 1}`), files);
      for (const name of earlier) await rm(join(folder, name), { recursive: true });
    },
  };
}
