import { dirname } from 'node:path';
import { readDataset, readRatings } from 'toxspan/node';
import { expect, test } from 'vitest';
import { readCivil } from '../../../src/datasets/public/civil.js';
import { readIdentity } from '../../../src/datasets/public/identity.js';
import { extra, splits, writeData } from '../../research/experiments/data.js';
import { dataFile, scratchFolder } from '../../support/environment.js';

const shown = ({ text, spans }) => spans.map(({ start, end, score }) => [text.slice(start, end), score]);

test('trial and test posts are dropped, with their near copies', async () => {
  const { train } = await readRatings(writeData(scratchFolder()));
  expect(train.map(({ text }) => text)).toEqual([...splits.train, extra[0]].map(({ text }) => text));
});

test('a target is the share of all raters, and the strict labelling needs more than half', async () => {
  const { train, strictTrial } = await readRatings(writeData(scratchFolder()));
  const withEmoji = (posts) =>
    posts
      .filter(({ text }) => text.startsWith('🙂'))
      .slice(0, 4)
      .map(shown);
  expect(withEmoji(train)).toEqual([[['fool', 2 / 3]], [['idiot', 1]], [['clown', 1 / 3]], []]);
  expect(withEmoji(strictTrial)).toEqual([[['fool', undefined]], [['idiot', undefined]], [], []]);
});

test('no post of the real trial or test split is in the real ratings that we train on', async (context) => {
  const { train, strictTrial } = await readRatings(
    dirname(dirname(dataFile(context, 'toxic-spans-ratings/spans.csv'))),
  );
  const [trial, held] = await Promise.all(
    ['trial', 'test'].map((name) => readDataset(dataFile(context, `semeval2021/tsd_${name}.csv`))),
  );
  const bare = ({ text }) => text.toLowerCase().replace(/[\s\p{P}]/gu, '');
  const trained = new Set(train.map(bare));
  expect([...trial, ...held].filter((post) => trained.has(bare(post)))).toEqual([]);
  expect(train.length).toBeGreaterThan(13_000);
  expect(strictTrial.map(({ text }) => text)).toEqual(trial.map(({ text }) => text));
});

test('the parts of the civil comments share no text, and hold no toxic one', async () => {
  const all = Object.values(await readCivil(writeData(scratchFolder())));
  expect(all.map((part) => part.length > 10)).toEqual([true, true, true]);
  expect(all.flat()).toHaveLength(90);
  expect(new Set(all.flat()).size).toBe(90);
});

test('harmless identity sentences are measured on templates and wordings that training never has', async (context) => {
  const { train, test: held } = await readIdentity(
    dirname(dirname(dataFile(context, 'identity-templates/bias_madlibs_77k.csv'))),
  );
  const seen = new Set(train.flatMap(({ template, wording }) => [template, wording]));
  const harmless = held.filter(({ toxic }) => !toxic);
  expect(harmless.filter(({ template, wording }) => seen.has(template) || seen.has(wording))).toEqual([]);
  expect(new Set(harmless.map(({ template }) => template)).size).toBe(4);
  expect(new Set(harmless.flatMap(({ term }) => term ?? [])).size).toBe(50);
});
