// The built server with the accurate detector: a short comment and a 20 kB post, alone and behind four 1 MB requests.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { readDataset } from '../../src/datasets/read.js';
import { dataFile, report, summarise } from '../harness.js';
import { figure, markdown } from '../report.js';
import { bodyOf, startBuiltServer } from '../server.js';

const posts = (await readDataset(dataFile('semeval2021/tsd_trial.csv'))).map(({ text }) => text).join('\n\n');
const textOf = (length: number): string => posts.repeat(Math.ceil(length / posts.length)).slice(0, length);
const [SHORT, POST] = ['Thanks, but you are an idiot.', textOf(20_000)].map(bodyOf);
const LONG = JSON.stringify({ texts: [textOf(1_000_000)] });

async function times(url: string, body: string, count: number): Promise<number[]> {
  const all: number[] = [];
  while (all.length < count) {
    // So that it arrives at any moment of the long work, and not just as a piece of it ends.
    await sleep(10 + ((all.length * 17) % 40));
    const start = performance.now();
    const response = await fetch(`${url}/v1alpha1/comments:analyze`, { method: 'POST', body });
    await response.json();
    assert.equal(response.status, 200);
    all.push(performance.now() - start);
  }
  return all;
}

const rows: string[][] = [];
for (const workers of [1, 2]) {
  const { url, health, stop } = await startBuiltServer(['--workers', `${workers}`]);
  await times(url, POST, 1);
  await times(url, SHORT, 20);
  const [short, post] = [await times(url, SHORT, 60), await times(url, POST, 3)];

  const leave = new AbortController();
  for (let i = 0; i < 4; i++)
    fetch(`${url}/analyze`, { method: 'POST', body: LONG, signal: leave.signal }).catch(() => {});
  while ((await health()).requests < 4) await sleep(10);
  const [shortBehind, postBehind] = [await times(url, SHORT, 60), await times(url, POST, 3)];
  assert.equal((await health()).requests, 4);
  leave.abort();
  stop();

  const [ours, theirs] = [shortBehind, short].map(summarise);
  report({
    work: `serve --workers ${workers}, a short comment behind four long requests`,
    peer: 'the same alone',
    ratio: theirs.median / ours.median,
    goal: 0.33,
    ours,
    theirs,
    note: `the slowest took ${figure(Math.max(...shortBehind))} ms`,
  });
  rows.push([`${workers}`, ...[post, postBehind].map((each) => figure(summarise(each).median))]);
}
report({ table: markdown(['Workers', 'A 20 kB post, ms', 'Behind four long requests, ms'], rows) });
