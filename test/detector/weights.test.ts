// The shipped weights, by their rates on development sets. The bounds leave room for a retraining of equal quality.
import { dirname } from 'node:path';
import { loadAccurate } from 'toxspan/accurate';
import * as fast from 'toxspan/detect';
import { describe, expect, test } from 'vitest';
import { mean } from '../../src/common/mean.js';
import { detectorPredictor } from '../../src/detector/predictor.js';
import { sample } from '../../src/detector/training/corpus/hash.js';
import { SOURCES } from '../../src/detector/training/corpus/sources.js';
import { readWrittenData } from '../../src/moderation/audit/data.js';
import { auditDilution } from '../../src/moderation/audit/dilution.js';
import { auditSources } from '../../src/moderation/audit/sources.js';
import { dataFile } from '../support/environment.js';

const accurate = await loadAccurate();
const held = readWrittenData(60);
const slow = { timeout: 120_000 };
const HABITS = {
  'in quotation marks': (text) => `"${text}"`,
  'with a capital on each word': (text) => text.replace(/\b[a-z]/g, (letter) => letter.toUpperCase()),
  'between Chinese words': (text) => `谢谢 ${text} 再见`,
  'between numbers': (text) => `2024 ${text} 42`,
};

describe.each([
  ['fast', fast, { auc: 0.8, flagged: 0.15, unseen: 0.9, diluted: 0.75 }],
  ['accurate', accurate, { auc: 0.87, flagged: 0.15, unseen: 0.93, diluted: 0.8, weak: { 'in quotation marks': 0.3 } }],
])('the %s detector', (_, detector, bounds) => {
  const model = detectorPredictor(detector);

  test('tells abuse from kind words about groups, denials, idioms and harmless misspellings', slow, async () => {
    const { groups, objections, menace, spelling } = held.written;
    const found = Object.values(await auditSources(model, { groups, objections, menace, spelling }));
    expect(mean(found.map(({ auc }) => auc.toxicity))).toBeGreaterThan(bounds.auc);
    expect(mean(found.map(({ flagged }) => flagged))).toBeLessThan(bounds.flagged);
    expect(mean(found.map(({ caught }) => caught))).toBeGreaterThan(0.5);
  });

  test('ranks the abuse of a site that it has never seen', slow, async (context) => {
    const folder = dirname(dirname(dataFile(context, 'convabuse/ConvAbuseEMNLPvalid.csv')));
    const texts = sample((await SOURCES.convabuse.read(folder, undefined, 'dev')).dev, 400);
    const { site } = await auditSources(model, { site: { hate: false, texts } });
    expect(site.auc.toxicity).toBeGreaterThan(bounds.unseen);
  });

  test('keeps its verdict amid other text', slow, async () => {
    const { texts, kept, threats } = await auditDilution(model, held.abuse.slice(0, 30), held.threats.slice(0, 30));
    expect(Math.min(texts, threats.texts)).toBeGreaterThanOrEqual(10);
    expect(Math.min(...Object.values(kept), threats.kept)).toBeGreaterThanOrEqual(bounds.diluted);
  });

  test.for(Object.entries(HABITS))('keeps most of its verdicts %s', slow, ([habit, write]) => {
    const flags = (text) => detector.detect(text).length > 0;
    const caught = held.abuse.slice(0, 40).filter(flags);
    expect(caught.length).toBeGreaterThanOrEqual(20);
    const kept = mean(caught.map((text) => Number(flags(write(text.replace(/[.!?]+$/, ''))))));
    expect(kept).toBeGreaterThanOrEqual(bounds.weak?.[habit] ?? 0.75);
  });

  test.each([
    ['ez game moron', 'moron'],
    ['you are an idiot123', 'idiot'],
    ['you fucking.idiot/moron', 'moron'],
    ['you 🅸🅳🅸🅾🆃', '🅸🅳🅸🅾🆃'],
    ['you ᴍᴏʀᴏɴ', 'ᴍᴏʀᴏɴ'],
    ['you ||i||||d||||i||||o||||t||', 'i||||d||||i||||o||||t'],
    ['<ul><li>you are an idiot</li></ul>', 'idiot'],
    ['what a @moron', 'moron'],
    ['tu es vraiment un fucking moron', 'moron'],
    ['here 🖕🏽', '🖕🏽'],
  ])('is shown the word behind %s', (text, word) => {
    const marked = detector.detect(text).map(({ start, end }) => text.slice(start, end));
    expect(marked).toContainEqual(expect.stringContaining(word));
  });
});

test('the fast detector seldom takes a place and a time for a threat', () => {
  const plans = ['See you', 'We talked about the map', 'I will be', 'Your parcel arrives', 'Let us meet'];
  const texts = plans.flatMap((plan) =>
    ['in town', 'outside your house', 'in the car park', 'at the station'].flatMap((place) =>
      ['tonight', 'on Monday', 'on Friday', 'after dark'].map((time) => `${plan} ${place} ${time}.`),
    ),
  );
  expect(texts.filter((text) => fast.detect(text).length > 0).length).toBeLessThanOrEqual(0.03 * texts.length);
});

test.fails('a known fault: the accurate detector misses abuse in words that are run together', () => {
  expect(accurate.detect('shutupyoumoron')).not.toEqual([]);
});

test('the accurate detector ranks and marks abuse in each of its other languages', slow, async () => {
  const model = detectorPredictor(accurate);
  for (const [code, { written }] of Object.entries(readWrittenData(30).languages)) {
    const { own } = await auditSources(model, { own: written });
    expect(own.auc.toxicity, code).toBeGreaterThan(0.7);
    expect(own.caught, code).toBeGreaterThan(own.flagged + 0.2);
    const unread = written.texts.slice(0, 5).flatMap(({ text }) => accurate.analyze(text).unscored);
    expect(
      unread.filter(({ reason }) => reason === 'language'),
      code,
    ).toEqual([]);
  }
});
