// The accurate detector on one thread: against Detoxify's model, and in batches. Also the time to its first result, and
// the memory that it takes alone and for each thread of a pool. Needs `npm run build`.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { readDataset } from '../../src/datasets/index.js';
import { compare, dataFile, report, Unavailable } from '../harness.js';
import { figure, markdown } from '../report.js';

const built = (entry: string): URL => new URL(`../../dist/${entry}.js`, import.meta.url);
if (!existsSync(built('accurate'))) throw new Unavailable('needs npm run build');

const { loadAccurate, loadAccurateOn }: typeof import('../../src/accurate.js') = await import(built('accurate').href);
const { plainBackend }: typeof import('../../src/index.js') = await import(built('index').href);
const [detector, batching] = [await loadAccurate(), await loadAccurateOn(plainBackend())];
const posts = (await readDataset(dataFile('semeval2021/tsd_trial.csv'))).map(({ text }) => text);
const texts = posts.slice(0, 50);

await compare({
  work: `The accurate detector, ${texts.length} trial posts one by one`,
  peer: 'toxic-bert in PyTorch',
  goal: 6,
  rounds: 5,
  ours: () => texts.filter((text) => detector.detect(text).length > 0).length,
  theirs: { python: 'toxic_bert.one_by_one', input: { model: 'unitary/toxic-bert', texts } },
  agree: (ours, theirs: number[]) => `flags ${ours}, against ${theirs.filter((chance) => chance >= 0.5).length}`,
});

const short = posts.filter(({ length }) => length <= 50).slice(0, 50);
await compare({
  work: `The accurate detector, ${short.length} short posts together`,
  peer: 'one by one',
  rounds: 5,
  ours: () => Promise.all(short.map((text) => batching.detect(text))),
  theirs: () => short.map((text) => detector.detect(text)),
  agree(ours, theirs) {
    if (!isDeepStrictEqual(ours, theirs)) throw new Error('a batch changes the results');
  },
});

/** The medians, over three new processes, of the time to the first result, and of the memory after some work. */
function start(entry: string, open: string): number[] {
  const script = `const start = performance.now();
    const detector = await (await import(${JSON.stringify(built(entry))})).${open};
    await detector.detect('You are an idiot.');
    const first = performance.now() - start;
    await Promise.all(${JSON.stringify(texts)}.map((text) => detector.detect(text)));
    gc();
    setTimeout(() => console.log(JSON.stringify([first, process.memoryUsage.rss() / 1e6])), 200);`;
  const flags = ['--expose-gc', '--input-type=module', '--eval', script];
  const runs: number[][] = [1, 2, 3].map(() => JSON.parse(execFileSync(process.execPath, flags, { encoding: 'utf8' })));
  return [0, 1].map((column) => runs.map((run) => run[column]).sort((a, b) => a - b)[1]);
}

const pool = (workers: number): number[] =>
  start('node', `createDetectorPool({ model: 'accurate', workers: ${workers} })`);
const [alone, one, three] = [start('accurate', 'loadAccurate()'), pool(1), pool(3)];
report({
  table: markdown(
    ['The accurate detector', 'Import to first result, ms', 'Process, MB'],
    [
      ['loadAccurate', ...alone.map(figure)],
      ['A pool with one worker', ...one.map(figure)],
      ['Each further worker', '', figure((three[1] - one[1]) / 2)],
    ],
  ),
});
