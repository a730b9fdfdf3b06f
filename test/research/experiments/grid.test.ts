import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scoreSpans } from 'toxspan';
import { readPredictions } from 'toxspan/node';
import { expect, test } from 'vitest';
import { configOf, parseGrid } from '../../../src/research/experiments/grid.js';
import { GRID_NAMES, namedGrid, SCALES } from '../../../src/research/experiments/grids.js';
import { runGridOn } from '../../../src/research/experiments/reproduce.js';
import { renderTables } from '../../../src/research/experiments/tables.js';
import { buildModel } from '../../../src/storage/training-folder.js';
import { toxspan } from '../../cli/run.js';
import { small } from '../../pipeline/toy.js';
import { dataFile, scratchFolder } from '../../support/environment.js';
import { splits, writeData } from './data.js';

const linear = { preset: 'linear', config: small };
const weak = { preset: 'linear', config: { ...small, training: { maxSteps: 2 } } };

function bench() {
  const [data, out] = [writeData(scratchFolder()), scratchFolder()];
  const run = async (runs, options = {}) => {
    const events = [];
    const rows = await runGridOn(data, parseGrid({ runs }), {
      out,
      onProgress: (event) => events.push(event),
      ...options,
    });
    const started = events
      .filter(({ type }) => type === 'run')
      .map(({ name, seed, stage }) => `${name} ${seed} ${stage}`);
    return { rows, started, trainings: events.filter(({ type }) => type === 'start') };
  };
  return { data, out, run };
}

const recordIn = (folder) => JSON.parse(readFileSync(join(folder, 'run.json'), 'utf8'));

test('a row has the mean and deviation of its seeds, each of which can be scored again', async () => {
  const { rows } = await bench().run({ weak, linear: { ...linear, baseline: 'weak' } }, { seeds: [1, 2, 3] });
  const scores = [];
  for (const folder of rows[0].folders) {
    const { f1 } = scoreSpans(splits.test, await readPredictions(join(folder, 'test-predictions.txt'), splits.test));
    expect(recordIn(folder)).toMatchObject({ protocol: 'official', seed: scores.push(f1), scores: { test: { f1 } } });
  }
  const mean = scores.reduce((a, b) => a + b) / 3;
  const { test: figure } = rows[0];
  expect(figure.mean).toBeCloseTo(mean, 10);
  expect(figure.deviation).toBeGreaterThan(0);
  expect(figure.deviation).toBeCloseTo(Math.hypot(...scores.map((f1) => f1 - mean)) / Math.SQRT2, 10);
  expect(figure.interval.map((end) => Math.sign(end - mean))).toEqual([-1, 1]);
  expect(rows[1].gain.difference).toBeCloseTo(rows[1].test.mean - mean, 10);
});

test('a finished run is skipped, until its config, seed or data changes', async () => {
  const { data, run } = bench();
  const both = { members: ['linear'] };
  await run({ linear, both });
  expect((await run({ linear: { ...linear, table: 'Another' }, both })).started).toEqual([]);
  expect((await run({ linear }, { seeds: [1, 2] })).started).toEqual(['linear 2 trial', 'linear 2 test']);
  expect((await run({ linear: weak, both })).started).toHaveLength(4);
  expect((await run({ linear, both })).started).toEqual([]);
  appendFileSync(join(data, 'semeval2021/tsd_train.csv'), '[],One more\n');
  expect((await run({ linear })).trainings).toHaveLength(1);
});

test('an interrupted run goes on from its checkpoint, to the same end', async () => {
  const [broken, whole] = [bench(), bench()];
  const stop = new AbortController();
  const onProgress = ({ type, epoch }) => type === 'epoch' && epoch === 2 && stop.abort();
  await expect(broken.run({ linear }, { signal: stop.signal, onProgress })).rejects.toThrow(/abort/);
  const runs = [await broken.run({ linear }), await whole.run({ linear })];
  expect(runs.map(({ trainings }) => trainings[0].step)).toEqual([18, 0]);
  const [a, b] = runs.map(({ rows }) => readFileSync(join(rows[0].folders[0], 'weights.safetensors')));
  expect(a.equals(b)).toBe(true);
  expect(readdirSync(runs[0].rows[0].folders[0]).filter((name) => name.startsWith('checkpoint'))).toEqual([]);
});

test('test stays unscored while settings are chosen, and needs no training afterwards', async () => {
  const { run } = bench();
  const { rows } = await run({ linear }, { trialOnly: true });
  expect(rows[0]).toMatchObject({ trial: { mean: 1 }, test: undefined });
  expect(existsSync(join(rows[0].folders[0], 'test-predictions.txt'))).toBe(false);
  expect((await run({ linear })).started).toEqual(['linear 1 test']);
});

test('whatever is built on extra data is reported apart, and chosen on both labellings', async () => {
  const { rows, trainings } = await bench().run({
    linear: { ...linear, analyze: true, paper: { test: 0.6922 } },
    raters: { ...linear, protocol: 'extra-data' },
    both: { members: ['linear', 'raters'], tune: { gate: true } },
    student: { ...linear, teacher: 'both', unlabelled: 'wikipedia-talk' },
  });
  expect(rows.map(({ protocol }) => protocol)).toEqual(['official', 'extra-data', 'extra-data', 'extra-data']);
  expect(trainings.map(({ texts, settings }) => [Math.min(texts, 100), settings.softTargets])).toEqual([
    [72, false],
    [73, true],
    [100, true],
  ]);
  // The two labellings differ on "clown" alone, a sixth of the posts.
  expect(rows[2].trial.mean + rows[2].strictTrial.mean).toBeCloseTo(2 - 1 / 6);
  const headings = renderTables(rows, String).match(/^### .*/gm);
  expect(headings).toEqual(
    ['Results', 'Results \\(extra data\\)', 'Table 7', 'Table 8', 'Figure 5'].map((start) =>
      expect.stringMatching(`^### ${start}`),
    ),
  );
});

test('a run that cannot be done says why, with its command, and the others go on', async () => {
  const { rows } = await bench().run({ lost: { preset: 'bilstm-crf', vectors: 'no|such.txt' }, linear });
  expect(rows[1].test.mean).toBe(1);
  const tables = renderTables(rows, (name) => `go ${name}`);
  expect(tables).toMatch(/\| `lost` \|.*not run/);
  expect(tables).toContain('- `go lost`: the file no\\|such.txt is missing');
});

test.each([
  [{}, /must hold a run/],
  [{ '../a': linear }, /must be a name/],
  [{ a: {} }, /run a: give either a preset or members/],
  [{ a: { members: ['a'] } }, /"a" is not a run above this one/],
  [{ a: { ...linear, combine: 'vote' } }, /combine does not go with a preset/],
  [{ a: { preset: 'linear', config: { training: { epoch: 2 } } } }, /run a: .*unknown option "epoch"/],
  [{ a: { preset: 'linear', config: { training: { seed: 2 } } } }, /comes from --seeds/],
  [{ a: { ...linear, protocol: 'extra-data' }, b: { members: ['a'], protocol: 'official' } }, /cannot be official/],
])('a wrong grid is refused before any work: %j', (runs, message) => {
  expect(() => parseGrid({ runs })).toThrow(message);
});

test('every run of the named grids builds', async () => {
  const runs = GRID_NAMES.flatMap((name) =>
    SCALES.flatMap((scale) => Object.values(parseGrid(namedGrid(name, scale)).runs)),
  );
  const configs = runs.flatMap((run) => configOf(run) ?? []);
  expect(configs.length).toBeGreaterThan(25);
  for (const config of configs) expect(await buildModel(config, 'cpu')).toHaveProperty('train');
});

test('the command writes tables and results from the real data', async (context) => {
  const data = dirname(dirname(dataFile(context, 'semeval2021/tsd_test.csv')));
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'mine.json'), `\ufeff${JSON.stringify({ runs: { weak } })}`);
  const { code, stdout } = await toxspan(
    [...'reproduce --grid mine.json --seeds 1-2 --results kept --data-dir'.split(' '), data],
    { cwd },
  );
  expect([code, stdout]).toEqual([0, readFileSync(join(cwd, 'runs/reproduce/mine-tables.md'), 'utf8')]);
  const [row] = JSON.parse(readFileSync(join(cwd, 'runs/reproduce/mine-tables.json'), 'utf8'));
  expect(stdout).toContain(`${row.test.mean.toFixed(4)} ± ${row.test.deviation.toFixed(4)}`);
  expect(readdirSync(join(cwd, 'kept'))).toEqual(['weak', 'weak-seed-2']);
  expect(Object.keys(recordIn(join(cwd, 'kept/weak')).data)).toEqual([
    'tsd_train.csv',
    'tsd_trial.csv',
    'tsd_test.csv',
  ]);
  expect(await toxspan(['reproduce', '--seeds', '5-1'])).toMatchObject({ code: 2 });
});
