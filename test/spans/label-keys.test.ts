// A label under another tool's name is refused wherever labels count, and is kept where they do not.
import * as core from 'toxspan';
import { expect, test } from 'vitest';
import { labelled, small } from '../pipeline/toy.js';

const text = 'Ada';
const tokens = core.tokenize(text);
const build = () => core.pipeline(core.preset('linear', small)).build();
const right = [{ text, spans: [{ start: 0, end: 3, label: 'PER' }] }];

const CALLS = {
  'scoreSpans, in the gold': (spans) => core.scoreSpans([{ text, spans }], [[]]),
  'scoreSpans, in the predictions': (spans) => core.scoreSpans(right, [spans]),
  pairedBootstrap: (spans) => core.pairedBootstrap(right, [[]], [spans], { samples: 1 }),
  tuneDecoding: (spans) => core.tuneDecoding([{ text, spans }], [[]]),
  decodeProbabilities: (spans) => core.decodeProbabilities(spans),
  mergeSpans: (spans) => core.mergeSpans(spans),
  spansToTags: (spans) => core.spansToTags(tokens, spans, { scheme: 'BIO' }),
  tokenSpansToTags: (spans) => core.tokenSpansToTags(1, core.spansToTokenSpans(tokens, spans), { scheme: 'BIO' }),
  train: async (spans) => (await build()).train([{ text, spans }]),
  'train, in dev': async (spans) => (await build()).train(labelled, { epochs: 1, dev: [{ text, spans }] }),
};

test.for(Object.entries(CALLS))('%s', async ([, call]) => {
  for (const key of ['type', 'entity_group', 'entity', 'entityType', 'tag', 'label_', 'labels', 'category', 'Label']) {
    const span = { start: 0, end: 3, score: 1, [key]: 'PER' };
    await expect(async () => call([span])).rejects.toThrow(`a span has ${key}: "PER" and no label`);
    await call([{ ...span, label: 'PER' }]);
  }
  await call([{ start: 0, end: 3, score: 1, word: text, id: 'T1', type: null }]);
});

test('tokens may have a tag, and functions that only move spans keep the field', () => {
  const spans = [{ start: 0, end: 3, type: 'PER' }];
  expect(core.spansToTags([{ ...tokens[0], tag: 'NNP' }], right[0].spans, { scheme: 'IO' })).toEqual(['I-PER']);
  for (const move of [core.trimSpans, core.spansToCodePoints]) expect(move(text, spans)).toEqual(spans);
});
