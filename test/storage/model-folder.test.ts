import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline, preset } from 'toxspan';
import { loadModel, saveModel } from 'toxspan/node';
import { expect, test } from 'vitest';
import { writeFileAtomic } from '../../src/common/atomic.js';
import { readSafetensors } from '../../src/common/safetensors.js';
import { expected, roundTrip } from '../pipeline/own-steps.mjs';
import { labelled, weightsOf } from '../pipeline/toy.js';
import { root, scratchFolder } from '../support/environment.js';

const saved = join(root, 'test/storage/fixtures/format-1');

function copyOf(name) {
  const folder = join(scratchFolder(), name);
  cpSync(join(saved, name), folder, { recursive: true });
  return folder;
}

test.each(['linear', 'tagger', 'biaffine'])(
  'the %s model of format 1 keeps its weights when saved again',
  async (name) => {
    const folder = join(scratchFolder(), 'new', 'model');
    await saveModel(await loadModel(join(saved, name), { backend: 'plain' }), folder);
    const { parameters } = (await loadModel(folder, { backend: 'plain' })).network;
    expect(new Map(parameters.map(({ name, data, shape }) => [name, { data, shape }]))).toEqual(
      readSafetensors(readFileSync(join(saved, name, 'weights.safetensors'))),
    );
  },
);

test("a user's own steps and back end go through save and load", async () => {
  expect(await roundTrip(join(scratchFolder(), 'model'))).toEqual(expected);
});

const editJson = (change) => (bytes) => {
  const manifest = JSON.parse(bytes);
  change(manifest);
  return JSON.stringify(manifest);
};

test.each([
  ['toxspan.json', () => undefined, /not a model folder: it has no toxspan.json/],
  ['toxspan.json', (bytes) => bytes.subarray(0, 50), /toxspan.json is damaged/],
  ['toxspan.json', () => '{"formatVersion":4}', /format version 4, but .* upgrade toxspan/],
  ['toxspan.json', editJson((json) => delete json.head), /toxspan.json is damaged: head/],
  [
    'toxspan.json',
    editJson((json) => json.labels.pop()),
    /have the shape \[256,5\], but hashed-features needs \[256,3\]/,
  ],
  [
    'toxspan.json',
    editJson((json) => Object.assign(json.tokenizer, { version: 9 })),
    /needs version 9 of word-tokenizer/,
  ],
  [
    'toxspan.json',
    editJson((json) => Object.assign(json.head, { name: 'softmax-head' })),
    /no step takes the saved weights head/,
  ],
  ['toxspan.json', editJson((json) => Object.assign(json.checksums, { '../x': 1 })), /damaged: checksums/],
  ['weights.safetensors', () => undefined, /weights.safetensors is missing/],
  ['weights.safetensors', (bytes) => bytes.subarray(0, 2000), /weights.safetensors is damaged/],
  ['weights.safetensors', (bytes) => bytes.fill(7, 2000, 2001), /weights.safetensors is damaged/],
])('a damaged or newer folder is refused with the cause: %s %#', async (name, change, message) => {
  const folder = copyOf('linear');
  const content = change(readFileSync(join(folder, name)));
  if (content === undefined) rmSync(join(folder, name));
  else writeFileSync(join(folder, name), content);
  await expect(loadModel(folder)).rejects.toThrow(message);
  await expect(loadModel(folder)).rejects.toThrow(folder);
});

test('saving over a model leaves other files alone', async () => {
  const folder = copyOf('linear');
  const before = readdirSync(folder);
  const model = await pipeline(preset('linear', { embed: { features: { buckets: 8 } } })).build();
  await model.train(labelled, { epochs: 1 });
  await saveModel(model, folder);
  expect(readdirSync(folder)).toEqual(before);
  expect(weightsOf(await loadModel(folder)).equals(weightsOf(model))).toBe(true);
});

test('a write that fails half-way leaves the old file, and nothing else', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'out'), 'old');
  async function* failing() {
    yield 'new';
    throw new Error('bad row');
  }
  await expect(writeFileAtomic(join(folder, 'out'), failing())).rejects.toThrow('bad row');
  expect([readdirSync(folder), readFileSync(join(folder, 'out'), 'utf8')]).toEqual([['out'], 'old']);
});
