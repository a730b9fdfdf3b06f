// Keeps two runs out of one folder. A claim counts only while its process lives, so a killed run's blocks nobody for long.
// The libraries for this renew a lock from the event loop, which a training step can hold for minutes.
import { mkdirSync, readdirSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { sweepPartials } from './atomic.js';
import { OptionError } from './errors.js';
import { ownerOf, ownerTag } from './owner.js';

const PREFIX = '.toxspan-lock.';

/** Two that start at once may each see the other's claim and step back, so each tries a few times. */
const ATTEMPTS = 5;

/** A process on another machine, or in another container, cannot be asked after. So a thread renews each claim. */
const RENEW_MS = 2000;
const STALE_MS = 60_000;
const RENEW = `Promise.all([import('node:fs'), import('node:worker_threads')]).then(([fs, { workerData }]) =>
  setInterval(() => fs.writeFile(workerData, '.', { flag: 'r+' }, () => {}), ${RENEW_MS}))`;

/** Who has another claim on the folder, if anyone has. The claims of ended runs are removed. */
function rival(folder: string, own: string): string | undefined {
  // Both times are the file system's, so the machines' clocks need not agree.
  const changed = (name: string): number => statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  for (const name of readdirSync(folder)) {
    if (name === own || !name.startsWith(PREFIX)) continue;
    const owner = ownerOf(name.slice(PREFIX.length));
    if (typeof owner === 'number') return `process ${owner}`;
    const left = Math.ceil((changed(name) + STALE_MS - changed(own)) / 1000);
    if (owner === 'unknown' && left > 0)
      return `on another machine or in another container; if it was killed, the folder is free in ${left} s`;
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
 * Runs `work` as the only holder of `folder`, or refuses. The folder is made if need be, and removed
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
  let renewer: Worker | undefined;
  process.once('exit', release);
  try {
    for (let attempt = 1; ; attempt++) {
      writeFileSync(join(path, name), '');
      const other = rival(path, name);
      if (other === undefined) break;
      withdraw();
      if (attempt === ATTEMPTS) {
        throw new OptionError(`${folder} is in use by another run (${other}); wait for it, or choose another folder`);
      }
      await setTimeout(50 * Math.random());
      made ??= mkdirSync(path, { recursive: true });
    }
    renewer = new Worker(RENEW, { eval: true, execArgv: [], workerData: join(path, name) });
    renewer.unref();
    await sweepPartials(path);
    return await work();
  } finally {
    await renewer?.terminate();
    process.off('exit', release);
    release();
  }
}
