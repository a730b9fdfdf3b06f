// The deciding step, on given scores.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as embedded from '../../src/detector/embedded.js';
import { detectorPredictor, withVerdicts } from '../../src/detector/predictor.js';
import { ensemble } from '../../src/pipeline/ensemble.js';
import { awkwardText } from '../support/arbitraries.js';
import { given, WORDS } from './given.js';

const { analyze, censor, detect, marked, sweep } = given();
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
    .map(({ spans, flagged, reasons, attributes, unscored }) => ({ spans, flagged, reasons, attributes, unscored }));
  expect(await detectorPredictor(embedded).judge(texts)).toEqual(expected);
});

test.each([
  ['fine', {}, []],
  ['darn fool, smite', {}, ['threat', 'insult', 'toxicity', 'profanity']],
  ['fine kettle', { block: ['kettle'] }, ['block']],
  ['fine kettle', { block: [{ text: 'kettle', label: 'threat' }] }, ['block']],
  ['kettle', { block: [{ text: 'kettle', label: 'insult' }], policy: { insult: false } }, []],
  ['fool', { block: ['fool'] }, ['insult', 'block', 'toxicity']],
  ['deadmeat', { policy: { toxicity: false, insult: false, threat: 0.05 } }, ['threat']],
  ['darn', { policy: { profanity: false } }, []],
  ['fool, see you tonight', { policy: { toxicity: false } }, ['threat', 'insult']],
  ['silly', { threshold: 0.1 }, ['insult']],
  ['whatever\n\ntonight', { policy: { toxicity: 0.9, threat: 0.9, severeToxicity: 0.5 } }, ['severeToxicity']],
  ['...', { policy: { threat: 0 } }, []],
])('the reasons of %j with %j are %j', (text, options, causes) => {
  const { reasons, attributes } = analyze(text, options);
  expect(reasons).toEqual(causes.map((by) => ({ by, score: attributes[by] ?? 1 })));
});

test('under any policy, a text has reasons just when it is flagged, and none that the policy lets pass', () => {
  const level = fc.constantFrom(false, 0, 0.3, 0.75, 1);
  const names = Object.keys(analyze('').attributes);
  const policies = fc.record(Object.fromEntries(names.map((name) => [name, level])), { requiredKeys: [] });
  fc.assert(
    fc.property(texts, policies, fc.constantFrom([], ['fine'], ['fool']), (text, policy, block) => {
      const { flagged, reasons } = analyze(text, { policy, block });
      expect(reasons.length > 0).toBe(flagged);
      for (const { by, score } of reasons) expect(policy[by] !== false && score >= (policy[by] ?? 0)).toBe(true);
    }),
    { seed: 1 },
  );
});

test('spans that another rule decodes have their reasons too', async () => {
  const [detector, options] = [given(), { block: ['kettle'] }];
  const decoder = ensemble([detectorPredictor(detector, options)], { gate: 0.05 });
  const judged = await withVerdicts(decoder, detector, options).judge(['silly', 'kettle', 'fine']);
  expect(judged.map(({ reasons }) => reasons.map(({ by }) => by))).toEqual([['insult'], ['block'], []]);
});

test('a sweep gives what detect gives at each threshold', () => {
  const [thresholds, policy] = [[0.05, 0.3, 0.95], { profanity: false }];
  fc.assert(
    fc.property(texts, (text) => {
      expect(sweep(text, { policy }, thresholds)).toEqual(
        thresholds.map((threshold) => detect(text, { policy, threshold })),
      );
    }),
    { seed: 1, numRuns: 30 },
  );
});
