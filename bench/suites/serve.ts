// The built server under wrk: its rate against the library alone on as many threads, and ten times that load.
import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { mean } from '../../src/common/mean.js';
import { readDataset } from '../../src/datasets/read.js';
import { dataFile, report, Unavailable } from '../harness.js';
import { figure, markdown } from '../report.js';
import { bodyOf, built, startBuiltServer } from '../server.js';

if (spawnSync('wrk', ['--version']).error) throw new Unavailable('needs wrk');

/** The length of the overload. The other runs are shares of it. */
const SECONDS = Number(process.env.TOXSPAN_BENCH_SECONDS ?? 60);
const THREADS = 2;
const QUEUE = 128;
const ROUNDS = 2;
/** In the overload, the connections beside those that wait for a score. */
const KNOCKING = 300;

const run = promisify(execFile);
const share = (part: number): number => Math.ceil(SECONDS * part);

// Few enough that every run goes through them all, so that both sides read the same mix of lengths.
const texts = (await readDataset(dataFile('semeval2021/tsd_trial.csv'))).slice(0, 100).map(({ text }) => text);
const folder = mkdtempSync(join(tmpdir(), 'toxspan-'));
process.once('exit', () => rmSync(folder, { recursive: true }));
const BODIES = join(folder, 'bodies.jsonl');
writeFileSync(BODIES, texts.map(bodyOf).join('\n'));

interface Load {
  seconds: number;
  /** Requests that got no answer. */
  lost: number;
  statuses: Record<string, number>;
}

async function startServer(flags: string[]) {
  const { url, pid, health, stop } = await startBuiltServer([
    '--workers',
    `${THREADS}`,
    '--queue',
    `${QUEUE}`,
    ...flags,
  ]);
  return {
    health,
    stop,
    megabytes: async () => (Number((await run('ps', ['-o', 'rss=', '-p', `${pid}`])).stdout) * 1024) / 1e6,
    async load(seconds: number, connections: number, pause = 0): Promise<Load> {
      const script = fileURLToPath(new URL('../peers/load.lua', import.meta.url));
      const { stdout } = await run(
        'wrk',
        ['-t1', `-c${connections}`, `-d${seconds}`, '--timeout=30', `-s${script}`, `${url}/v1alpha1/comments:analyze`],
        { env: { ...process.env, BODIES, PAUSE: `${pause}` } },
      );
      while ((await health()).requests > 0) await sleep(100);
      return JSON.parse(stdout.trim().split('\n').at(-1) as string);
    },
  };
}

/** Given a number of seconds, it calls `analyze` for that long, and answers with its rate. */
const libraryThread = (entry: string): string => `
  import { parentPort, workerData as texts } from 'node:worker_threads';
  import * as library from '${built(entry)}';
  const { analyze } = (await library.loadAccurate?.()) ?? library;
  parentPort.on('message', (seconds) => {
    let [count, start] = [0, performance.now()];
    while (performance.now() - start < 1000 * seconds) analyze(texts[count++ % texts.length]);
    parentPort.postMessage((1000 * count) / (performance.now() - start));
  });`;

function startLibrary(entry: string) {
  const program = new URL(`data:text/javascript,${encodeURIComponent(libraryThread(entry))}`);
  const threads = Array.from({ length: THREADS }, () => new Worker(program, { workerData: texts, execArgv: [] }));
  return {
    stop: () => Promise.all(threads.map((thread) => thread.terminate())),
    async rate(seconds: number): Promise<number> {
      for (const thread of threads) thread.postMessage(seconds);
      return (await Promise.all(threads.map((thread) => once(thread, 'message')))).reduce((sum, [n]) => sum + n, 0);
    },
  };
}

type Server = Awaited<ReturnType<typeof startServer>>;

/** Requests a second, and the library's comments a second. They take turns, after a round to warm up. */
async function rates(server: Server, entry: string, seconds: number): Promise<number[]> {
  const library = startLibrary(entry);
  const rounds: number[][] = [];
  for (const length of [Math.ceil(seconds / 4), ...Array(ROUNDS).fill(seconds)]) {
    const alone = await library.rate(length);
    const { statuses, lost, seconds: taken } = await server.load(length, 32);
    assert.deepEqual([Object.keys(statuses), lost], [['200'], 0]);
    rounds.push([statuses[200] / taken, alone]);
  }
  await library.stop();
  return [0, 1].map((side) => mean(rounds.slice(1).map((round) => round[side])));
}

async function overload(server: Server, rate: number): Promise<string> {
  // The refused connections bring nine times the rate, and a little more, as each refusal takes time too.
  const loading = server.load(SECONDS, THREADS + QUEUE + KNOCKING, Math.ceil((1000 * KNOCKING) / (9.5 * rate)));
  const [memory, waits]: number[][] = [[], []];
  for (let second = 1; second <= SECONDS; second++) {
    const [tick, start] = [sleep(1000), performance.now()];
    await server.health();
    waits.push(performance.now() - start);
    await tick;
    if (second % share(1 / 6) === 0) memory.push(await server.megabytes());
  }
  const { statuses, lost, seconds } = await loading;
  const { 200: scored = 0, 429: refused = 0, ...others } = statuses;
  const failed = Object.values(others).reduce((sum, count) => sum + count, lost);
  return markdown(
    ['Load', '200', '429', 'Other or no answer', 'Slowest `/health`, ms', `Memory every ${share(1 / 6)} s, MB`],
    [
      [
        `${((scored + refused + failed) / seconds / rate).toFixed(1)} times, for ${SECONDS} s`,
        ...[scored, refused, failed].map((count) => count.toLocaleString('en')),
        figure(Math.max(...waits)),
        memory.map((megabytes) => megabytes.toFixed(0)).join(', '),
      ],
    ],
  );
}

const rows: string[][] = [];
let overloaded = '';
for (const { kind, flags, entry, seconds, goal } of [
  { kind: 'accurate', flags: [], entry: 'accurate', seconds: share(1 / 4), goal: 0.8 },
  { kind: 'fast', flags: ['--fast'], entry: 'detect', seconds: share(1 / 10), goal: null },
]) {
  const server = await startServer(flags);
  const [served, alone] = await rates(server, entry, seconds);
  report({
    work: `serve, ${kind}, 32 connections`,
    peer: `analyze on ${THREADS} threads`,
    ratio: served / alone,
    goal,
  });
  rows.push([kind, figure(served), figure(alone), (served / alone).toFixed(2)]);
  if (kind === 'accurate') overloaded = await overload(server, served);
  server.stop();
}
report({ table: markdown(['Detector', 'Requests a second', 'The library alone', 'Ratio'], rows) });
report({ table: overloaded });
