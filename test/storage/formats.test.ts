// What earlier versions saved must open, and give what it gave then. fixtures/make*.ts wrote the files.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'toxspan';
import { neuralSteps } from 'toxspan/neural';
import { checkpointFolder, loadModel } from 'toxspan/node';
import { expect, test } from 'vitest';
import { tensorBytes } from '../../src/common/safetensors.js';
import { seal } from '../../src/common/seal.js';
import { labelled } from '../pipeline/toy.js';
import { root, scratchFolder } from '../support/environment.js';

const fixture = (...path) => join(root, 'test/storage/fixtures', ...path);
const readJson = (path, reviver?) => JSON.parse(readFileSync(fixture(path), 'utf8'), reviver);
const within = (digits) => (_key, value) => (typeof value === 'number' ? expect.closeTo(value, digits) : value);
const near = within(4);

// A new version fails here until it has its fixtures.
const formats = Array.from({ length: seal({}, 'toxspan.json').formatVersion }, (_, i) => `format-${i + 1}`);
const models = formats.flatMap((format) => readdirSync(fixture(format)).map((name) => `${format}/${name}`));

test.each(models)('%s opens, and finds what it did', async (name) => {
  expect(name).toContain(`format-${readJson(`${name}/toxspan.json`).formatVersion}/`);
  const model = await loadModel(fixture(name), { backend: 'plain' });
  // The inputs of int8 weights are rounded to 14 bits, which is no part of the format.
  const { texts, spans, heads } = readJson(`${name}/expected.json`, name.includes('int8') ? within(2) : near);
  expect(spans.flat()).not.toEqual([]);
  expect(await model.predict(texts)).toEqual(spans);
  if (heads) expect(await model.predictHeads(texts)).toEqual(heads);
});

test('the models of formats 2 and 3 hold what is new in each', () => {
  const names = (model, format = 'format-2') =>
    [...tensorBytes(readFileSync(fixture(format, model, 'weights.safetensors'))).keys()].join();
  expect(names('linear')).toContain('#rows');
  expect(names('int8-heads')).toMatch(/(?=.*#scales)(?=.*heads\.verdict)/);
  expect(names('int8-heads', 'format-3')).toContain('#halves');
});

/** Trains on from a copy of the checkpoint. Returns each epoch's loss, and the step at which the run began. */
async function resume(name, config, options) {
  const folder = scratchFolder();
  cpSync(fixture(name), folder, { recursive: true });
  let from: unknown;
  const onProgress = (event) => {
    if (event.type === 'start') from = event.step;
  };
  const model = await pipeline(config, { steps: neuralSteps }).build();
  const { history } = await model.train(labelled, { ...options, onProgress, checkpoints: checkpointFolder(folder) });
  expect(readdirSync(folder).filter((entry) => entry.startsWith('checkpoint'))).toEqual([
    `checkpoint-${options.epochs}`,
  ]);
  return { from, losses: history.map(({ loss }) => loss) };
}

test.each(formats)(
  "the linear model's checkpoint of %s resumes to the same result as an unbroken run",
  async (format) => {
    const [config, options] = [readJson(`${format}/linear/config.json`), { dev: labelled, epochs: 5 }];
    const { history } = await (await pipeline(config).build()).train(labelled, options);
    const losses = history.map(({ loss }) => expect.closeTo(loss, 5));
    expect(await resume(`${format}/linear`, config, options)).toEqual({ from: 20, losses });
  },
);

test('a neural checkpoint from TensorFlow.js goes on, on the plain back end, as it did there', async () => {
  const path = 'neural-checkpoint-1/expected.json';
  const found = await resume('neural-checkpoint-1', readJson(path).config, { epochs: 4 });
  expect(found).toEqual({ from: 10, losses: readJson(path, near).losses });
});
