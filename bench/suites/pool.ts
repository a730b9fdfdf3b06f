// The built pool on two threads, against two processes that each run the library on half of the posts.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readDataset } from '../../src/datasets/read.js';
import { compare, dataFile } from '../harness.js';
import { built } from '../server.js';

const { createDetectorPool }: typeof import('../../src/node.js') = await import(`${built('node')}`);
const posts = (await readDataset(dataFile('semeval2021/tsd_trial.csv'))).map(({ text }) => text);

/** It is sent its posts once. At each later message it marks them, and replies with only their counts of spans. */
const peer = (entry: string): string => `
  import * as library from '${built(entry)}';
  const { detect } = (await library.loadAccurate?.()) ?? library;
  let texts;
  process.on('message', (given) => process.send((texts ??= given).map((text) => detect(text).length)));
  process.send('ready');`;

async function startProcess(entry: string, texts: string[]): Promise<{ run(): Promise<number[]>; stop(): void }> {
  const child = spawn(process.execPath, ['--input-type=module', '--eval', peer(entry)], {
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  await once(child, 'message');
  let unsent = texts;
  return {
    stop: () => child.disconnect(),
    async run() {
      child.send(unsent);
      unsent = [];
      return (await once(child, 'message'))[0];
    },
  };
}

for (const { model, entry, some, goal } of [
  { model: 'accurate', entry: 'accurate', some: posts.slice(0, 50), goal: 1 },
  { model: 'fast', entry: 'detect', some: posts, goal: undefined },
]) {
  const pool = await createDetectorPool({ model, workers: 2 });
  // Both processes have the same posts, so that neither waits for the other.
  const processes = await Promise.all([some, some].map((texts) => startProcess(entry, texts)));
  await compare({
    work: `createDetectorPool, ${model}, two workers, ${(2 * some.length).toLocaleString('en')} posts`,
    peer: 'two processes',
    goal,
    rounds: 9,
    ours: () => Promise.all([...some, ...some].map(async (text) => (await pool.detect(text)).length)),
    theirs: async () => (await Promise.all(processes.map(({ run }) => run()))).flat(),
    agree: (ours, theirs) => assert.deepEqual(ours, theirs),
  });
  for (const { stop } of processes) stop();
  await pool.close();
}
