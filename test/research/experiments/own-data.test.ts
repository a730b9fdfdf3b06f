import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scoreSpans } from 'toxspan';
import { loadModel, readDataset, readPredictions, runGrid } from 'toxspan/node';
import { expect, test } from 'vitest';
import { Corpus } from '../../../src/research/experiments/corpus.js';
import { planRun } from '../../../src/research/experiments/plan.js';
import { toxspan } from '../../cli/run.js';
import { small } from '../../pipeline/toy.js';
import { scratchFolder } from '../../support/environment.js';

const linear = { preset: 'linear', config: small };
const weak = { preset: 'linear', config: { ...small, training: { maxSteps: 1 } } };

/** Only the second column tells the tags, and our own tokenizer would split every token. */
const conll = (from, to) =>
  Array.from({ length: to - from }, (_, i) =>
    [0, 1, 2, 3]
      .map((at) => {
        const [kind, tag] = ['n B-NP', 'v B-VP', 'x O'][(((from + i) * 7) >> at) % 3].split(' ');
        return `w${from + i},${at} ${kind} ${tag}\r\n`;
      })
      .join(''),
  ).join('\r\n');

function bench() {
  const cwd = scratchFolder();
  const data = { featureColumns: '2' };
  for (const [name, text] of Object.entries({
    train: conll(0, 60),
    dev: conll(60, 70),
    test: conll(58, 80).replace('B-NP', 'O'),
  })) {
    data[name] = join(cwd, `${name}.txt`);
    writeFileSync(data[name], text);
  }
  const run = async (grid, options = {}) => {
    const started = [];
    const onProgress = ({ type, name, stage }) => type === 'run' && started.push(`${name} ${stage}`);
    return { rows: await runGrid({ data, ...grid }, { out: join(cwd, 'out'), onProgress, ...options }), started };
  };
  return { cwd, data, run };
}

test('labelled files are scored by entity F1, with their tokens, columns and labels', async () => {
  const { data, run } = bench();
  const runs = { weak, linear: { ...linear, baseline: 'weak' }, tuned: { members: ['linear'], tune: {} } };
  const { rows } = await run({ runs }, { seeds: [1, 2] });
  const gold = await readDataset(data.test, { featureColumns: '2' });
  const scores = [];
  for (const folder of rows[0].folders) {
    const predicted = await readPredictions(join(folder, 'test-predictions.jsonl'), gold);
    expect(predicted).toEqual(await (await loadModel(folder)).predict(gold));
    scores.push([0, 2].map((from) => scoreSpans(gold.slice(from), predicted.slice(from)).entityF1));
  }
  const over = (i) => ({
    mean: expect.closeTo((scores[0][i] + scores[1][i]) / 2, 10),
    deviation: expect.closeTo(Math.abs(scores[0][i] - scores[1][i]) / Math.SQRT2, 10),
  });
  expect(rows[0].test).toMatchObject({ ...over(0), unseen: { ...over(1), leftOut: 2 } });
  for (const row of rows.slice(1)) {
    expect(row).toMatchObject({ metric: 'entityF1', protocol: 'own-data', dev: { mean: 1 }, trial: undefined });
    expect([row.test.mean < 1, row.test.unseen.mean]).toEqual([true, 1]);
  }
  expect(rows[1].gain.difference).toBeCloseTo(rows[1].test.mean - rows[0].test.mean, 10);
  expect(rows[1].devGain.difference).toBeCloseTo(rows[1].dev.mean - rows[0].dev.mean, 10);
});

test('another test file is scored without training, and other training data or another metric trains', async () => {
  const { data, run } = bench();
  const runs = { linear };
  expect((await run({ runs, data: { ...data, test: undefined } })).started).toEqual(['linear trial']);
  expect((await run({ runs })).started).toEqual(['linear test']);
  expect((await run({ runs })).started).toEqual([]);
  copyFileSync(data.dev, data.test);
  expect((await run({ runs }, { trialOnly: true })).rows[0].test).toBeUndefined();
  expect(await run({ runs })).toMatchObject({ started: ['linear test'], rows: [{ test: { mean: 1 } }] });
  expect(await run({ runs }, { metric: 'f1' })).toMatchObject({ started: { length: 2 }, rows: [{ metric: 'f1' }] });
  writeFileSync(data.train, conll(0, 60).replace(' n ', ' v '));
  expect((await run({ runs })).started).toHaveLength(2);
  const { rows } = await run({ runs, data: { ...data, dev: undefined } });
  expect(rows[0]).toMatchObject({ dev: undefined, test: { mean: 1 }, error: undefined });
});

test("labelled data changes a preset's defaults, but not a run's own config", async () => {
  const runs = { bio: { preset: 'tagger' }, io: { preset: 'tagger', config: { head: { scheme: 'IO' } } } };
  const corpus = new Corpus('', { data: bench().data, runs });
  const plans = await Promise.all(['bio', 'io'].map((name) => planRun(corpus, 'out', name, 1)));
  expect(plans.map(({ recipe }) => recipe.config.head.scheme)).toEqual(['BIO', 'IO']);
});

test.for([
  [{ dev: undefined, test: undefined }, linear, 'must name a dev or a test file'],
  [{ dev: undefined }, { ...linear, tune: {} }, 'tune needs a dev file'],
  [{}, { ...linear, protocol: 'extra-data' }, "need SemEval's data"],
  [{ test: 'lost.txt' }, linear, 'lost.txt: there is no such file'],
  [{ featureColumns: [7] }, linear, /train\.txt, line 1/],
])('wrong data is refused before any work: %j', async ([changes, a, message]) => {
  const { cwd, data, run } = bench();
  await expect(run({ data: { ...data, ...changes }, runs: { a } })).rejects.toThrow(message);
  expect(readdirSync(cwd)).not.toContain('out');
});

test("the command takes the files as flags, and keeps every seed's results", async () => {
  const { cwd } = bench();
  writeFileSync(join(cwd, 'mine.json'), `\ufeff${JSON.stringify({ runs: { weak } })}`);
  const files = '--train train.txt --dev dev.txt --test test.txt --feature-columns 2';
  const call = `reproduce --grid mine.json ${files} --seeds 1-2 --results kept --threads 1`;
  const { code, stdout } = await toxspan(call.split(' '), { cwd });
  expect([code, stdout]).toEqual([0, readFileSync(join(cwd, 'runs/reproduce/mine-tables.md'), 'utf8')]);
  const [row] = JSON.parse(readFileSync(join(cwd, 'runs/reproduce/mine-tables.json'), 'utf8'));
  expect(stdout).toContain(`${row.test.mean.toFixed(4)} ± ${row.test.deviation.toFixed(4)}`);
  expect(stdout).toMatch(/^### Results: Entity F1\n\n.*\| Dev \| Test \|.*Test, 2 left out/s);
  expect(stdout).not.toMatch(/trial/i);
  expect(readdirSync(join(cwd, 'kept'))).toEqual(['weak', 'weak-seed-2']);
  expect(readdirSync(join(cwd, 'kept/weak-seed-2'))).toEqual(['run.json', 'test-predictions.jsonl']);
  const printed = await toxspan(`reproduce ${files} --metric entity-f1 --print-grid`.split(' '), { cwd });
  expect(JSON.parse(printed.stdout)).toMatchObject({ metric: 'entityF1', runs: { linear: { preset: 'linear' } } });
  for (const wrong of [`paper ${files}`, '--test test.txt', '--seeds 5-1'])
    expect(await toxspan(`reproduce ${wrong}`.split(' '), { cwd })).toMatchObject({ code: 2 });
});
