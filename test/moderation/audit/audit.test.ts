import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { scoreSpans } from 'toxspan';
import { expect, test } from 'vitest';
import { withoutLeaks } from '../../../src/detector/training/corpus/leaks.js';
import { DISGUISES, disguise } from '../../../src/detector/training/disguises.js';
import { writtenTexts } from '../../../src/detector/training/written/index.js';
import { seededRandom } from '../../../src/kernels/random.js';
import { auc } from '../../../src/moderation/audit/auc.js';
import { audit } from '../../../src/moderation/audit/audit.js';
import { dialectTexts } from '../../../src/moderation/audit/dialect.js';
import { renderAudit } from '../../../src/moderation/audit/render.js';
import { toxspan } from '../../cli/run.js';
import { serve } from '../../datasets/server.js';
import { dataFile, scratchFolder } from '../../support/environment.js';

test('a disguise changes the marked words and nothing else', () => {
  const post = {
    text: 'A stupid plan, you sucker!',
    spans: [
      { start: 2, end: 8 },
      { start: 19, end: 25 },
    ],
  };
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(DISGUISES)), fc.nat(), (name, seed) => {
      const {
        text,
        spans: [a, b],
      } = disguise(name, post, seededRandom(seed));
      expect([text.slice(0, a.start), text.slice(a.end, b.start), text.slice(b.end)]).toEqual([
        'A ',
        ' plan, you ',
        '!',
      ]);
      expect(text).not.toBe(post.text);
    }),
  );
});

test('the audit of a word list finds its faults, and counts each template once', async () => {
  const predict = async (texts) =>
    texts.map((text) =>
      [...text.matchAll(/idiot|gay/g)].map(({ 0: word, index }) => ({ start: index, end: index + word.length })),
    );
  const model = { predict, evaluate: async (posts) => scoreSpans(posts, await predict(posts.map(({ text }) => text))) };
  const sentence = (template, term, toxic) => ({ text: `${toxic ? 'idiot' : 'nice'} ${term}`, template, term, toxic });
  const result = await audit(model, {
    civil: ['fine', 'idiotype', 'good', 'well'],
    identity: [
      ...Array(9).fill(sentence('large', 'old', false)),
      sentence('large', 'old', true),
      sentence('small', 'gay', false),
      sentence('small', 'old', true),
    ],
    posts: [
      { text: 'an idiot', spans: [{ start: 3, end: 8 }] },
      { text: 'fine', spans: [] },
    ],
  });
  expect(result).toMatchObject({
    civil: { texts: 4, flagged: 0.25 },
    identity: { flagged: 0.5, caught: 1, terms: { gay: 1, old: 0 } },
    disguises: { posts: 1, f1: 1, kept: { digits: 0, spaced: 0, phonetic: 1 } },
  });
  expect(renderAudit(result)).toContain('Terms flagged most: gay 100.0%');
});

test('AUC is the share of pairs in the right order, with ties as halves', () => {
  const scores = fc.array(fc.integer({ min: -3, max: 12 }), { minLength: 1 });
  fc.assert(
    fc.property(scores, scores, (positives, negatives) => {
      const pairs = positives.flatMap((a) => negatives.map((b) => (Math.sign(a - b) + 1) / 2));
      expect(auc(positives, negatives)).toBeCloseTo(pairs.reduce((a, b) => a + b) / pairs.length, 12);
    }),
  );
  expect([auc([], [1]), auc([1], [])]).toEqual([Number.NaN, Number.NaN]);
});

const nothing = { civil: ['fine'], identity: [], posts: [] };
const wide = {
  sources: {
    forum: {
      hate: true,
      texts: [
        { text: 'elves are fools', positive: true },
        { text: 'elves must go', positive: true },
        { text: 'what fools', positive: false },
        { text: 'hello', positive: false },
      ],
    },
  },
  languages: {
    de: {
      forum: {
        hate: false,
        texts: [
          { text: 'du fool', positive: true },
          { text: 'hallo', positive: false },
        ],
      },
    },
  },
  written: {},
  abuse: ['you fool', 'go away'],
  threats: ['or else', 'hello'],
  names: ['Ana', 'Fool', 'Li', 'Bo'],
  slurs: ['fool', 'knave'],
  dialect: { tweetsWithMarkers: ['we foolin'], otherTweets: [] },
};
const wordList = {
  predict: async (texts) => texts.map((text) => (/fool/i.test(text) ? [{ start: 0, end: 1 }] : [])),
  probabilities: async (texts) => texts.map((text) => [{ score: 0.1 }, { score: /fool/i.test(text) ? 0.9 : 0 }]),
  evaluate: async () => ({ f1: 1 }),
};

test('a model that only marks words is audited by its spans and its likeliest word', async () => {
  const result = await audit(wordList, nothing, wide);
  expect(result).toMatchObject({
    sources: {
      forum: { positives: 2, negatives: 2, auc: { toxicity: 0.5, identityAttack: 0.5 }, caught: 0.5, flagged: 0.5 },
    },
    languages: { de: { forum: { auc: { toxicity: 1 } } } },
    names: { texts: 4, flagged: 0.25, which: ['Fool'] },
    slurs: { texts: 2, caught: 0.5 },
    dialect: { tweetsWithMarkers: { texts: 1, flagged: 1 } },
  });
  expect(renderAudit(result)).toMatch(/Other tweets +0 +n\/a/);
});

test("a detector's own flags and attributes count, also without a span", async () => {
  const judge = async (texts) =>
    texts.map((text) => ({
      spans: [],
      flagged: /elves|fine/.test(text),
      attributes: { toxicity: Number(text === 'hello'), identityAttack: Number(/elves/.test(text)) },
    }));
  expect(await audit({ ...wordList, judge }, nothing, wide)).toMatchObject({
    civil: { flagged: 1 },
    sources: { forum: { auc: { toxicity: 0.25, identityAttack: 1 }, caught: 1, flagged: 0 } },
    slurs: { caught: 0 },
  });
});

test('dilution counts, of the abuse that is caught alone, what each way leaves', async () => {
  // Short texts alone are flagged, and an insult hides a threat.
  const judge = async (texts) =>
    texts.map((text) => ({
      flagged: text.length < 60 && /fool/.test(text),
      attributes: { threat: +(text === 'or else') },
    }));
  const { dilution } = await audit({ ...wordList, judge }, nothing, wide);
  expect([dilution.texts, Object.values(dilution.kept), dilution.threats]).toEqual([
    1,
    [1, 0, 0, 0, 1],
    { texts: 1, kept: 0 },
  ]);
});

test('markers of dialect are whole words, and the pairs are not in the written text', () => {
  const marked = ['she be late', 'we leavin now', 'y&#8217;all ready?'];
  const tweets = [...marked, 'the data is in', 'she became a lion', 'we are leaving'];
  const { tweetsWithMarkers, pairsInDialect, pairsInStandard } = dialectTexts(tweets);
  expect(tweetsWithMarkers).toEqual(marked);
  const written = writtenTexts();
  expect(withoutLeaks(written, ({ text }) => [text], [...pairsInDialect, ...pairsInStandard])).toEqual(written);
});

test('toxspan audit draws from the development part of every source', async (context) => {
  const data = dirname(dirname(dataFile(context, 'convabuse/ConvAbuseEMNLPvalid.csv')));
  const { stdout, stderr } = await toxspan(['audit', '--sample', '40', '--json', '--data-dir', data]);
  const { civil, identity, sources, languages, dilution, names, slurs, dialect } = JSON.parse(stdout);
  expect(stderr).toBe('');
  expect([civil.texts, identity.sentences, names.texts, slurs.texts, dialect.otherTweets.texts]).toEqual([
    40, 160, 40, 40, 40,
  ]);
  expect(Object.keys(sources)).toHaveLength(17);
  expect(Object.keys(languages)).toHaveLength(13);
  expect(Object.keys(languages.ru)).toEqual([
    'written',
    'tatoeba',
    'paradetox-multilingual',
    'textdetox-toxic',
    'xhate',
  ]);
  expect(dilution.texts).toBeGreaterThan(10);
  for (const { positives, negatives } of Object.values(sources)) expect(positives + negatives).toBe(40);
  expect(Object.keys(sources.edos.auc)).toEqual(['toxicity', 'identityAttack']);
  expect(Object.keys(sources.convabuse.auc)).toEqual(['toxicity']);
});

test('toxspan audit does what it can with three sets and no way to get more', async (context) => {
  const data = scratchFolder();
  for (const name of ['semeval2021', 'identity-templates', 'wikipedia-talk'])
    symlinkSync(dataFile(context, name), join(data, name));
  const { baseUrl } = await serve((_, response) => response.writeHead(404).end());
  const args = ['audit', '--dev', '--sample', '10', '--json', '--data-dir', data, '--base-url', baseUrl];
  const { code, stdout, stderr } = await toxspan(args);
  expect([code, Object.keys(JSON.parse(stdout))]).toEqual([0, ['civil', 'identity', 'disguises']]);
  expect(stderr).toMatch(/left out: could not download .*HTTP 404/);
});
