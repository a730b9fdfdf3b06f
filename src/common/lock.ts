// Keeps two runs out of one folder. A lock counts only while its process lives, so a killed run's blocks nobody.
import { mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { sweepPartials } from './atomic.js';
import { OptionError } from './errors.js';
import { ownerOf, ownerTag } from './owner.js';

const PREFIX = '.toxspan-lock.';

/** Two that start at once may each see the other's claim and step back, so each tries a few times. */
const ATTEMPTS = 5;

/** The process that has another claim on the folder, if one has. The claims of ended ones are removed. */
function rival(folder: string, own: string): number | undefined {
  for (const name of readdirSync(folder)) {
    if (name === own || !name.startsWith(PREFIX)) continue;
    const owner = ownerOf(name.slice(PREFIX.length));
    if (typeof owner === 'number') return owner;
    rmSync(join(folder, name), { force: true });
  }
  return undefined;
}

/** Removes `folder` and its parents up to `top`, as far as they are empty. */
function removeEmpty(folder: string, top: string): void {
  try {
    for (let path = folder; path.length >= top.length; path = dirname(path)) rmdirSync(path);
  } catch {}
}

/**
 * Runs `work` as the only holder of `folder` on this machine, or refuses. The folder is made if need be, and removed
 * again if it then stays empty. Each run writes its claim before it looks for others, so no two can both find none.
 */
export async function withFolderLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const path = resolve(folder);
  const name = PREFIX + ownerTag();
  let made = mkdirSync(path, { recursive: true });
  const withdraw = (): void => rmSync(join(path, name), { force: true });
  const release = (): void => {
    withdraw();
    if (made) removeEmpty(path, made);
  };
  process.once('exit', release);
  try {
    for (let attempt = 1; ; attempt++) {
      writeFileSync(join(path, name), '');
      const pid = rival(path, name);
      if (pid === undefined) break;
      withdraw();
      if (attempt === ATTEMPTS) {
        throw new OptionError(
          `${folder} is in use by another run (process ${pid}); wait for it, or choose another folder`,
        );
      }
      await setTimeout(50 * Math.random());
      made ??= mkdirSync(path, { recursive: true });
    }
    await sweepPartials(path);
    return await work();
  } finally {
    process.off('exit', release);
    release();
  }
}
