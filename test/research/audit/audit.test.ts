import { dirname } from 'node:path';
import fc from 'fast-check';
import { scoreSpans } from 'toxspan';
import { expect, test } from 'vitest';
import { DISGUISES, disguise } from '../../../src/detector/training/disguises.js';
import { seededRandom } from '../../../src/kernels/random.js';
import { audit } from '../../../src/research/audit/audit.js';
import { renderAudit } from '../../../src/research/audit/render.js';
import { toxspan } from '../../cli/run.js';
import { dataFile } from '../../support/environment.js';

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

test('the embedded model passes its audit on held-out data', async (context) => {
  const data = dirname(dirname(dataFile(context, 'wikipedia-talk/gc.csv')));
  const { civil, identity, disguises } = JSON.parse((await toxspan(['audit', '--json', '--data-dir', data])).stdout);
  expect(civil.flagged).toBeLessThan(0.03);
  expect(identity.flagged).toBeLessThan(0.02);
  const { 'no vowels': _, ...kept } = disguises.kept;
  expect(Object.values(kept).reduce((a, b) => a + b) / Object.keys(kept).length).toBeGreaterThan(0.9);
});
