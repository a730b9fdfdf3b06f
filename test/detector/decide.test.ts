// The deciding step, on given scores.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as embedded from '../../src/detector/embedded.js';
import { detectorPredictor } from '../../src/detector/predictor.js';
import { awkwardText } from '../support/arbitraries.js';
import { given, WORDS } from './given.js';

const { analyze, censor, marked } = given();
const texts = fc
  .array(fc.constantFrom(...Object.keys(WORDS), ',', '.', '\n', '\n\n'), { maxLength: 300, size: 'medium' })
  .map((words) => words.join(' '));

test('a text has each attribute of its highest word, and a flag is always a span', () => {
  fc.assert(
    fc.property(texts, (text) => {
      const rows = text.split(/\s+/).flatMap((word) => (word in WORDS ? [WORDS[word]] : []));
      const highest = [1, 2, 3, 4, 5].map((i) => Math.max(0, ...rows.map((row) => row[i])));
      const { attributes, flagged, spans } = analyze(text);
      const { toxicity, insult, profanity, threat, identityAttack } = attributes;
      expect([toxicity, insult, profanity, threat, identityAttack]).toEqual(highest.map((x) => expect.closeTo(x, 9)));
      expect([flagged, spans.length > 0]).toEqual(Array(2).fill(highest.some((chance) => chance >= 0.5)));
    }),
    { seed: 1 },
  );
});

test.each([
  ['fine fool, smite fine', {}, ['insult: fool', 'threat: smite']],
  ['darn fool smite smite', {}, ['profanity: darn fool', 'threat: smite smite']],
  ['fool smite', { policy: { insult: false } }, ['threat: smite']],
  ['deadmeat', {}, ['threat: deadmeat']],
  ['deadmeat', { policy: { threat: false } }, ['insult: deadmeat']],
  ['fine 🔪', {}, ['threat: 🔪']],
  ['fool\r\nfool\n\nfool', {}, ['insult: fool\r\nfool', 'insult: fool']],
  ['你是白痴吗', {}, ['insult: 白痴']],
  ['你是白痴吗', { threshold: 1, block: ['是'], policy: { toxicity: false, insult: false } }, ['other: 是']],
])('marked words: %j with %j', (text, options, spans) => {
  expect(marked(text, options)).toEqual(spans);
});

test.each([
  ['Fine. See you tonight then, friend.', {}, ['threat: See you tonight then']],
  ['a daft plan', {}, ['insult: daft']],
  ['oh whatever; see you tonight', {}, ['other: oh whatever', 'threat: see you tonight']],
  ['see you tonight then', { allow: ['you'] }, ['threat: see', 'threat: tonight then']],
  ['see you tonight then', { ignore: [{ start: 4, end: 7 }] }, ['threat: see', 'threat: tonight then']],
  ['fool, see you tonight', {}, ['insult: fool']],
  ['fool\n\nsee you tonight', {}, ['insult: fool', 'threat: see you tonight']],
  ['a silly plan', {}, []],
  ['a silly plan', { policy: { insult: 0.3 } }, ['insult: a silly plan']],
  ['whatever\n\ntonight', { policy: { toxicity: 0.9, threat: 0.9, severeToxicity: 0.5 } }, ['other: whatever']],
])('a flag without a marked word gets its word or its clause: %j with %j', (text, options, spans) => {
  expect(marked(text, options)).toEqual(spans);
});

test("such a span has the attribute's score, and is censored", () => {
  expect(analyze('see you tonight').spans).toEqual([
    { start: 0, end: 15, label: 'threat', score: expect.closeTo(0.7, 9) },
  ]);
  expect(censor('Fine, see you tonight.')).toBe('Fine, *** *** *******.');
});

test('only ignore keeps words from the network, and allowed words count for nothing', () => {
  const { analyze, seen } = given();
  const text = 'Watch Late Tonight with us';
  const results = [{ allow: ['late tonight'] }, { ignore: [{ start: 6, end: 18 }] }].map((each) => analyze(text, each));
  expect(results.map(({ flagged, attributes }) => [flagged, attributes.threat])).toEqual(
    Array(2).fill([false, expect.closeTo(0.01, 9)]),
  );
  expect(seen).toEqual(['watch late tonight with us', 'watch \ufffc with us']);
});

test('an allowed word does not excuse the threat around it, and a blocked one changes no attribute', () => {
  expect(marked('smite you tonight', { allow: ['smite'] })).toEqual(['threat: you tonight']);
  const blocked = analyze('A fine kettle', { block: ['kettle'] });
  expect([blocked.flagged, blocked.attributes]).toEqual([true, analyze('A fine kettle').attributes]);
});

test('judge says what analyze does', async () => {
  const texts = fc.sample(awkwardText, { seed: 1, numRuns: 100 }).map((text, i) => (i % 2 ? `${text} moron` : text));
  const expected = texts
    .map(embedded.analyze)
    .map(({ spans, flagged, attributes, unscored }) => ({ spans, flagged, attributes, unscored }));
  expect(await detectorPredictor(embedded).judge(texts)).toEqual(expected);
});
