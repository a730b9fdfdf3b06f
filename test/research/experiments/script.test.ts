// Grids from a script: examples in memory, the user's own steps, and the runs opened afterwards.
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensemble, hashedFeatures, modelFromFiles, preset } from 'toxspan';
import { loadModel, readPredictions, runGrid, writeDataset } from 'toxspan/node';
import { expect, test } from 'vitest';
import { findModel, idOf } from '../../../src/storage/find.js';
import { toxspan } from '../../cli/run.js';
import { labelled, small } from '../../pipeline/toy.js';
import { scratchFolder } from '../../support/environment.js';

const data = { train: labelled.slice(0, 21), dev: labelled.slice(21, 28), test: labelled.slice(28) };
const linear = { preset: 'linear', config: { ...small, training: { epochs: 1 } } };

async function run(runs, options, own = data) {
  const started = [];
  const onProgress = ({ type, name, stage }) => type === 'run' && stage === 'trial' && started.push(name);
  const rows = await runGrid({ data: own, runs }, { onProgress, ...options });
  expect(rows.map(({ error }) => error).filter(Boolean)).toEqual([]);
  return { rows, started };
}

test('examples in memory score as their files do, and train again only when they change', async () => {
  const out = scratchFolder();
  const { rows } = await run({ linear }, { out, seeds: [1, 2] });
  const train = join(out, 'train.jsonl');
  await writeDataset(train, data.train);
  expect((await run({ linear }, { out, seeds: [1, 2] }, { ...data, train })).rows[0].test).toEqual(rows[0].test);
  expect((await run({ linear }, { out }, structuredClone(data))).started).toEqual([]);
  expect((await run({ linear }, { out }, { ...data, train: data.train.slice(1) })).started).toEqual(['linear']);
});

test.for([
  [{ test: [{ text: 'a', spans: [{ start: 0, end: 2 }] }] }, /test example 1: span \[0, 2\) lies outside/],
  [{ dev: ['a text'] }, /dev example 1: spans must be an array/],
  [{ train: [] }, /the train set has no text/],
  [{ offsets: 'codepoints' }, /data.offsets is for reading files/],
])('wrong examples %# are refused before any work', async ([changes, message]) => {
  const out = scratchFolder();
  await expect(run({ linear }, { out }, { ...data, ...changes })).rejects.toThrow(message);
  expect(readdirSync(out)).toEqual([]);
});

test("the user's own steps train, tune and teach, and their configs name the folder", async () => {
  const out = scratchFolder();
  const mine = ({ buckets = 512 }) => ({ ...hashedFeatures({ buckets }), name: 'mine', config: { buckets } });
  const own = { preset: 'linear', config: { embed: { features: { step: 'mine' } } } };
  const runs = { own, tuned: { members: ['own'], tune: {} }, student: { ...linear, teacher: 'tuned' } };
  const { rows } = await run(runs, { out, steps: { mine } });
  const loaded = await loadModel(rows[1].folders[0], { steps: { mine } });
  expect((await loaded.evaluate(data.test)).entityF1).toBe(rows[1].test.mean);

  const { step, ...options } = preset('linear', small).embed.features;
  const steps = [hashedFeatures({ ...options, features: () => ['own'] })];
  for (const given of [undefined, steps])
    expect((await run({ linear }, { out, steps: given })).started).toEqual(['linear']);
});

test("every run's folder opens and predicts what the grid scored, also once the grid is moved", async () => {
  const [first, out] = ['first', 'moved'].map((name) => join(scratchFolder(), name));
  const runs = {
    linear,
    itself: { ...linear, tune: { gate: true } },
    tuned: { members: ['linear'], tune: {} },
    again: { members: ['tuned'], tune: { rule: 'expected-f1' } },
    seeds: { members: ['linear', 'itself'], seeds: 2, weights: [3, 1], tune: {} },
    vote: { members: ['tuned', 'itself'], combine: 'vote' },
  };
  await run(runs, { out: first });
  renameSync(first, out);
  const { rows, started } = await run(runs, { out });
  expect(started).toEqual([]);
  const folders = Object.fromEntries(rows.map(({ name, folders }) => [name, folders[0]]));
  const ids = new Set();
  for (const folder of Object.values(folders)) {
    const scored = await readPredictions(join(folder, 'test-predictions.jsonl'), data.test);
    expect(scored.flat()).not.toEqual([]);
    expect(await (await loadModel(folder)).predict(data.test)).toEqual(scored);
    ids.add(await idOf(await findModel(folder)));
  }
  expect(ids.size).toBe(rows.length);

  const [plain, tuned, several] = await Promise.all(
    ['linear', 'tuned', 'seeds'].map((name) => loadModel(folders[name])),
  );
  const expected = await ensemble([plain], rows[2].decodings[0]).predict(labelled);
  expect(await modelFromFiles(tuned.save()).predict(labelled)).toEqual(expected);
  expect(await tuned.predict(labelled, { threshold: 0.9 })).toEqual(await plain.predict(labelled, { threshold: 0.9 }));
  const { stdout } = await toxspan(['detect', labelled[0].text, '--model', folders.tuned, '--format', 'jsonl']);
  expect(JSON.parse(stdout).spans).toMatchObject(expected[0].map(({ score, ...span }) => span));
  expect(several.labels).toEqual(plain.labels);
  expect(() => several.save()).toThrow(/an ensemble has no files/);
  await expect(several.train(labelled)).rejects.toThrow(/an ensemble cannot be trained/);

  // As an earlier release wrote it.
  const path = join(folders.tuned, 'run.json');
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), memberFolders: undefined }));
  await expect(loadModel(folders.tuned)).rejects.toThrow(/run its grid again/);
  expect((await run(runs, { out })).started).toEqual([]);
  await loadModel(folders.tuned);
  rmSync(folders.linear, { recursive: true });
  await expect(loadModel(folders.tuned)).rejects.toThrow(/built on the run in .*linear.*, which is missing/);
});
