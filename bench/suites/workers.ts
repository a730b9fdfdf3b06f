// The built command on one worker against two, and its peak memory as the input grows.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { stringify } from 'csv-stringify/sync';
import { writeFileAtomic } from '../../src/common/atomic.js';
import { readDataset } from '../../src/datasets/read.js';
import { compare, dataFile, report, Unavailable } from '../harness.js';
import { markdown } from '../report.js';

const cli = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
if (!existsSync(cli)) throw new Unavailable('needs npm run build');

/** The rows that are timed. Memory is measured at this many, and at ten times as many. */
const ROWS = Number(process.env.TOXSPAN_BENCH_ROWS ?? 100_000);

const PRINT_PEAK = `data:text/javascript,
  import { isMainThread } from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => console.log(process.resourceUsage().maxRSS));`;

const posts = await readDataset(dataFile('semeval2021/tsd_train.csv'), { onWarning: () => {} });
const folder = mkdtempSync(join(tmpdir(), 'toxspan-'));
process.once('exit', () => rmSync(folder, { recursive: true }));

async function writeInput(format: string, rows: number): Promise<string> {
  async function* lines(): AsyncGenerator<string> {
    if (format === 'csv') yield 'id,text\n';
    for (let id = 0; id < rows; id++) {
      // No two texts are the same, which would flatter a cache.
      const post = `${posts[id % posts.length].text} ${id}`;
      yield format === 'csv' ? stringify([[id, post]]) : `${JSON.stringify({ id, text: post })}\n`;
    }
  }
  const path = join(folder, `input.${format}`);
  await writeFileAtomic(path, lines());
  return path;
}

async function run(input: string, workers: number): Promise<{ output: string; megabytes: number }> {
  const output = join(folder, `output-${workers}.jsonl`);
  const args = ['detect', '--input', input, '--workers', `${workers}`, '--format', 'jsonl', '--output', output];
  const child = spawn(process.execPath, ['--import', PRINT_PEAK, cli, ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [kibibytes, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  assert.equal(code, 0);
  return { output, megabytes: (Number.parseInt(kibibytes, 10) * 1024) / 1e6 };
}

async function checksum(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

for (const [format, name] of Object.entries({ jsonl: 'JSON Lines', csv: 'CSV' })) {
  const input = await writeInput(format, ROWS);
  await compare({
    work: `detect --workers 2, ${ROWS.toLocaleString('en')} posts from ${name}, start-up included`,
    peer: '--workers 1',
    goal: 1.6,
    rounds: 3,
    ours: () => run(input, 2),
    theirs: () => run(input, 1),
    agree: async (two, one) => assert.equal(await checksum(two.output), await checksum(one.output)),
  });
}

const peaks: string[][] = [];
for (const rows of [ROWS, 10 * ROWS]) {
  const input = await writeInput('jsonl', rows);
  const runs = [await run(input, 1), await run(input, 2)];
  peaks.push([rows.toLocaleString('en'), ...runs.map(({ megabytes }) => megabytes.toFixed(0))]);
}
report({ table: markdown(['Rows', 'Peak MB, one worker', 'Two workers'], peaks) });
