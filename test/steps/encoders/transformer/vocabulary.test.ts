// Folders with a vocab.txt, against the ids that make_vocabulary_fixtures.py recorded from Python.
import { expect, test } from 'vitest';
import { createPlanner, readPretrained } from '../../../../src/steps/encoders/transformer/pretrained.js';
import { fixture, readJson } from './support.js';

const cases = readJson(fixture('vocabularies.json'));
const read = (files) =>
  readPretrained({ modelFile: async (_, name) => files[name] && new TextEncoder().encode(files[name]) }, 'folder');

test.each(cases)("$name gives Python's ids", async ({ files, text, ids }) => {
  const { encode } = createPlanner(await read(files), { pooling: 'first' });
  expect(encode(text).map(({ id }) => id)).toEqual(ids);
});

test('a damaged added_tokens.json is named', async () => {
  await expect(read({ ...cases[0].files, 'added_tokens.json': '{"a": "b"}' })).rejects.toThrow(
    /^folder: added_tokens.json: a must be a number/,
  );
});
