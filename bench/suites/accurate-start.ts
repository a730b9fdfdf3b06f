// The accurate detector's time to its first result, and its memory, alone and in a pool. Needs `npm run build`.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readDataset } from '../../src/datasets/index.js';
import { dataFile, report, Unavailable } from '../harness.js';
import { figure, markdown } from '../report.js';

const built = (entry: string): URL => new URL(`../../dist/${entry}.js`, import.meta.url);
if (!existsSync(built('accurate'))) throw new Unavailable('needs npm run build');

const texts = (await readDataset(dataFile('semeval2021/tsd_trial.csv'))).slice(0, 50).map(({ text }) => text);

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
