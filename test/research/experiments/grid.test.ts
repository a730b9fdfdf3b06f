import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { decodeProbabilities, ensemble, scoreSpans } from 'toxspan';
import { loadModel, readPredictions } from 'toxspan/node';
import { expect, test } from 'vitest';
import { Corpus } from '../../../src/research/experiments/corpus.js';
import { configOf, parseGrid } from '../../../src/research/experiments/grid.js';
import { GRID_NAMES, namedGrid, SCALES } from '../../../src/research/experiments/grids.js';
import { planRun } from '../../../src/research/experiments/plan.js';
import { runGridOn } from '../../../src/research/experiments/reproduce.js';
import { renderTables } from '../../../src/research/experiments/tables.js';
import { rememberedModel } from '../../../src/storage/remembered.js';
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

test('runs are compared on trial before test is scored, unless one has kept no predictions', async () => {
  const { run } = bench();
  const compare = async () =>
    (await run({ weak, linear: { ...linear, baseline: 'weak' } }, { seeds: [1, 2], trialOnly: true })).rows;
  const [first, second] = await compare();
  const { difference, interval } = second.devGain;
  expect(difference).toBeCloseTo(second.trial.mean - first.trial.mean, 10);
  expect(interval.map((end) => Math.sign(end - difference))).toEqual([-1, 1]);
  expect(renderTables([first, second], String)).toMatch(/\| Trial \| Gain on trial \|\n.*\) on `weak`/s);
  rmSync(join(first.folders[1], 'dev-predictions.jsonl'));
  expect((await compare())[1]).toMatchObject({ trial: second.trial, devGain: undefined });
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
  [{ a: { ...linear, protocol: 'extra-data' }, b: { members: ['a'], holdOut: true } }, /"a" learns from the held-out/],
  [{ a: { ...linear, seeds: 3 } }, /seeds does not go with a preset/],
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

test('runs keep the keys that their finished folders have', async () => {
  const runs = {
    a: { preset: 'linear' },
    b: { preset: 'tagger', encoder: 'x/y', config: { training: { epochs: 1 } }, protocol: 'extra-data' },
    c: { members: ['a', 'b'], weights: [1, 2], tune: { gate: true } },
    d: { preset: 'linear', teacher: 'c', unlabelled: 'wikipedia-talk' },
  };
  const corpus = new Corpus(bench().data, parseGrid({ runs, metric: 'f1' }));
  const plans = await Promise.all(Object.keys(runs).map((name) => planRun(corpus, 'out', name, 2)));
  expect(plans.map(({ key }) => key)).toEqual(['e399e690', '385d5389', '49416713', 'f6cac5bf']);
});

test('the held-out posts are chosen on, and no teacher or student learns from them', async () => {
  const { out, run } = bench();
  const unlabelled = join(out, 'more.jsonl');
  writeFileSync(unlabelled, '{"text":"the MUPPET is back!"}\n{"text":"Something new"}\n');
  const { rows, trainings } = await run(
    { held: { ...linear, holdOut: true }, student: { ...linear, teacher: 'held', unlabelled, tune: {} } },
    { trialOnly: true, seeds: [1, 2] },
  );
  expect(trainings.map(({ texts }) => texts)).toEqual([72, 72, 73, 73]);
  for (const { protocol, trial, strictTrial, heldOut, pooled } of rows) {
    expect(protocol).toBe('extra-data');
    expect(pooled.mean).toBeCloseTo((36 * trial.mean + 36 * strictTrial.mean + heldOut.mean) / 73, 10);
  }
  const log = readFileSync(join(rows[0].folders[0], 'log.jsonl'), 'utf8').trim().split('\n');
  const { bestEpoch, scores } = recordIn(rows[0].folders[0]);
  expect(JSON.parse(log[bestEpoch]).dev.f1).toBeCloseTo(scores.pooled.f1, 10);
  expect(renderTables(rows, String)).toContain('| Strict trial | Held out | All three |\n');
});

test('the seeds of an ensemble of seeds share no member', async () => {
  const runs = { weak, linear, all: { members: ['weak', 'linear'], weights: [1, 0], seeds: 2 } };
  const { rows, started } = await bench().run(runs, { seeds: [2], only: ['all'] });
  expect(started).toEqual([
    'weak 3 trial',
    'weak 4 trial',
    'linear 3 trial',
    'linear 4 trial',
    'all 2 trial',
    'all 2 test',
  ]);
  const folder = join(rows[2].folders[0], '../../weak');
  const members = await Promise.all(readdirSync(folder).map((name) => loadModel(join(folder, name))));
  expect(rows[2].test.mean).toBeCloseTo((await ensemble(members).evaluate(splits.test)).f1, 10);
});

test('a gate head learns the strict gold, and gates through the cache and on the command line', async () => {
  const config = { ...small, training: { epochs: 12 } };
  const { out, run } = bench();
  const { rows } = await run(
    {
      gated: { preset: 'linear', config, gateHead: { weight: 4 }, protocol: 'extra-data', tune: { gate: true } },
      linear,
    },
    { backend: 'plain' },
  );
  const [gated, plain] = rows.map(({ folders }) => folders[0]);
  const texts = ['You are a clown. today', 'You are a fool. today', ''];
  const model = await loadModel(gated, { backend: 'plain' });
  const heads = await model.predictHeads(texts);
  expect(heads.slice(0, 2).map(({ gate }) => gate.empty > 0.5)).toEqual([true, false]);
  const remembered = await rememberedModel(gated, join(out, '.outputs'), 'plain');
  for (const system of [model, remembered, ensemble([await loadModel(plain), remembered], { weights: [3, 1] })]) {
    const scores = (await system.probabilities(texts)).map((words) => words.at(-1)?.textScore);
    expect(scores).toEqual(heads.map(({ gate }) => gate && expect.closeTo(1 - gate.empty, 6)));
  }
  // Between the two, the head and the likeliest word disagree.
  const [words] = await model.probabilities(texts);
  const [head, top] = [words[0].textScore, Math.max(...words.map(({ score }) => score))];
  const gate = (head + top) / 2;
  for (const rule of ['threshold', 'expected-f1'])
    expect(decodeProbabilities(words, { rule, gate }).length > 0).toBe(head > top);
  const { stdout } = await toxspan([
    'detect',
    '--model',
    gated,
    '--backend',
    'plain',
    '--gate',
    `${gate}`,
    '--format',
    'jsonl',
    texts[0],
  ]);
  expect(JSON.parse(stdout).spans.length > 0).toBe(head > top);
});

test('scores are also given without the posts that train has', async () => {
  const { data, run } = bench();
  const copies = [splits.trial[0], splits.test[0], splits.test[1]].map(({ text }) => `[],${text.toUpperCase()}\n`);
  appendFileSync(join(data, 'semeval2021/tsd_train.csv'), copies.join(''));
  const [row] = (await run({ weak })).rows;
  const model = await loadModel(row.folders[0]);
  for (const [split, leftOut] of Object.entries({ trial: 1, test: 2 })) {
    const { f1 } = await model.evaluate(splits[split].slice(leftOut));
    expect(recordIn(row.folders[0]).scores[split].unseen).toMatchObject({ f1, leftOut });
    expect(row[split].unseen).toMatchObject({ mean: expect.closeTo(f1, 10), leftOut });
  }
});

test('the command reports on the real trial split', async (context) => {
  const data = dirname(dirname(dataFile(context, 'semeval2021/tsd_trial.csv')));
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'mine.json'), JSON.stringify({ runs: { weak } }));
  const { code, stdout } = await toxspan([...'reproduce --grid mine.json --trial-only --data-dir'.split(' '), data], {
    cwd,
  });
  const [row] = JSON.parse(readFileSync(join(cwd, 'runs/reproduce/mine-tables.json'), 'utf8'));
  expect([code, row.test]).toEqual([0, undefined]);
  expect(stdout).toContain(row.trial.mean.toFixed(4));
  expect(Object.keys(recordIn(join(cwd, row.folders[0])).data)).toEqual([
    'tsd_train.csv',
    'tsd_trial.csv',
    'tsd_test.csv',
  ]);
});
