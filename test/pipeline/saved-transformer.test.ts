// Starting a new pipeline's transformer from one of toxspan's own models.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadBackend } from '../../src/backends/load.js';
import { crfHead, hashedFeatures, pipeline } from '../../src/pipeline/index.js';
import { asFloats, readWeights } from '../../src/pipeline/weights.js';
import { configOf } from '../../src/research/experiments/grid.js';
import { transformer } from '../../src/steps/encoders/transformer/step.js';
import { findModel } from '../../src/storage/find.js';
import { saveModel } from '../../src/storage/model-folder.js';
import { buildModel } from '../../src/storage/training-folder.js';
import { EXAMPLES, fixture, largestGap } from '../steps/encoders/transformer/support.js';
import { root, scratchFolder } from '../support/environment.js';

async function trained(encoders, learningRate) {
  const builder = pipeline().embed(...encoders);
  const model = await builder
    .head(crfHead())
    .backend(await loadBackend('plain'))
    .build();
  await model.train(EXAMPLES, { epochs: 1, learningRate });
  return model;
}

/** The largest gap between a model's first encoder and the saved weights under `prefix`. */
function gapTo(model, file, prefix = 'encoders.0.') {
  const saved = readWeights(readFileSync(file));
  const own = model.network.parameters.filter(
    ({ name, group }) => group === 'transformer' && name.startsWith('encoders.0.'),
  );
  expect(own.length).toBeGreaterThan(10);
  return Math.max(
    ...own.map(({ name, data }) => largestGap(data, asFloats(saved.get(name.replace('encoders.0.', prefix))).data)),
  );
}

test.for([
  ['bert', 'float32'],
  ['xlnet', 'int8'],
])("a saved %s in %s lends its transformer's weights and tokenizer", async ([family, precision]) => {
  const folder = scratchFolder();
  const first = await trained(
    [hashedFeatures({ buckets: 64 }), transformer(fixture(family), { combine: 'mix' })],
    0.01,
  );
  await saveModel(first, folder, { precision });
  writeFileSync(join(folder, 'config.json'), '{ "training": {} }');
  const second = await trained([transformer(folder, { layers: 2 })], 0);
  expect(gapTo(second, join(folder, 'weights.safetensors'), 'encoders.1.')).toBe(0);
  expect(second.network.learned.fitted[0].files['tokenizer.json']).toEqual(
    readFileSync(join(folder, 'encoders.1.tokenizer.json')),
  );

  writeFileSync(join(folder, 'weights.safetensors'), 'cut');
  await expect(trained([transformer(folder)], 0)).rejects.toThrow(/weights.safetensors is damaged/);
});

test("a grid's encoder may be the shipped accurate detector's", async () => {
  const config = configOf({ preset: 'linear', encoder: 'accurate', config: { embed: { features: null } } });
  const model = await buildModel(config, 'plain');
  await model.train(EXAMPLES, { epochs: 1 });
  expect(gapTo(model, join(root, 'models/accurate/model.weights.safetensors'))).toBe(0);
  await expect(findModel('accurate')).rejects.toThrow(/--accurate/);
});

test("a detector's folder lends its transformer, and a folder without one is named", async () => {
  const saved = (name) => join(root, 'test/storage/fixtures', name);
  const model = await trained([transformer(saved('detector-2'))], 0);
  expect(gapTo(model, saved('detector-2/model.weights.safetensors'))).toBe(0);
  await expect(trained([transformer(saved('detector-1'))], 0)).rejects.toThrow(/detector-1 has no transformer/);
  await expect(trained([transformer(saved('format-1/linear'))], 0)).rejects.toThrow(/one transformer.*hashed-features/);
});
