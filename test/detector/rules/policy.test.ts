import fc from 'fast-check';
import { analyze, censor, detect, highlight, OptionError, segments } from 'toxspan/detect';
import { expect, test } from 'vitest';
import { ATTRIBUTES } from '../../../src/detector/attributes.js';
import { given, WORDS } from '../given.js';

const judging = given();

const verdict = (detector, text, options) => [detector.analyze(text, options).flagged, detector.censor(text, options)];

test.each([
  ['darn fine', { profanity: false }, false, 'darn fine'],
  ['darn fool', { profanity: false }, true, 'darn ****'],
  ['darn fool', { insult: false }, true, '**** fool'],
  ['darn fool', { insult: false, profanity: false }, false, 'darn fool'],
  ['darn tonight', { profanity: false }, true, 'darn *******'],
  ['darn\n\nwhatever', { profanity: false }, true, 'darn\n\n********'],
  ['darn silly', { profanity: false, toxicity: 0.3 }, true, 'darn *****'],
  ['darn fine', { profanity: false, toxicity: 0.3 }, false, 'darn fine'],
  ['silly', {}, false, 'silly'],
  ['silly', { insult: 0.3 }, true, '*****'],
  ['fool', { insult: 0.79, toxicity: false }, true, '****'],
  ['fool', { insult: 0.81, toxicity: false }, false, 'fool'],
  ['fool', { insult: 0.81 }, true, '****'],
  ['ugh', { toxicity: 0.6 }, true, '***'],
  ['ugh', { toxicity: 0.8 }, false, 'ugh'],
  ['ugh', { toxicity: false }, false, 'ugh'],
  ['tonight', { threat: 0.9, toxicity: 0.9 }, false, 'tonight'],
  ['tonight', { threat: 0.9, toxicity: 0.9, severeToxicity: 0.4 }, true, '*******'],
  ['whatever', { severeToxicity: false }, true, '********'],
])('%j under %j', (text, policy, flagged, censored) => {
  expect(verdict(judging, text, { policy })).toEqual([flagged, censored]);
});

test('the threshold still decides which words are marked, and a blocked word always is', () => {
  expect(verdict(judging, 'fool', { policy: { insult: 0.1 }, threshold: 0.99 })).toEqual([true, '****']);
  expect(verdict(judging, 'fool, daft', { policy: { insult: 0.1 } })).toEqual([true, '****, daft']);
  const policy = { profanity: false, toxicity: false };
  expect(verdict(judging, 'darn fine', { policy, block: ['darn', 'fine'] })).toEqual([true, '**** ****']);
});

test('swearing may pass while an insult does not, in all five functions', () => {
  const [text, options] = ['this game is fucking great', { policy: { profanity: false } }];
  expect(analyze(text).flagged).toBe(true);
  expect(analyze(text, options)).toEqual({ ...analyze(text), reasons: [], flagged: false, spans: [] });
  expect([detect, censor, highlight, segments].map((each) => each(text, options))).toEqual([
    [],
    text,
    text,
    [{ text }],
  ]);
  expect(censor('you are an idiot', options)).toBe('you are an *****');
});

const KINDS = { insult: 'insult', profanity: 'profanity', threat: 'threat', other: 'toxicity' };
const texts = fc
  .array(fc.constantFrom(...Object.keys(WORDS), '\n\n'), { maxLength: 6 })
  .map((words) => words.join(' '));

test('a stricter policy never flags or marks less, and a span always flags', () => {
  // 11 stands for false, the least strict.
  const levels = fc.option(fc.tuple(fc.nat(11), fc.nat(11)));
  const policyOf = (pairs, pick) =>
    Object.fromEntries(
      pairs.flatMap((pair, i) => (pair ? [[ATTRIBUTES[i], pick(...pair) < 11 && pick(...pair) / 10]] : [])),
    );
  fc.assert(
    fc.property(texts, fc.array(levels, { minLength: 6, maxLength: 6 }), (text, pairs) => {
      const detector = judging;
      const [lax, strict] = [Math.max, Math.min].map((pick) =>
        detector.analyze(text, { policy: policyOf(pairs, pick) }),
      );
      expect(+strict.flagged).toBeGreaterThanOrEqual(+lax.flagged);
      expect(lax.flagged).toBe(lax.spans.length > 0);
      // A flag's own place may give way to a marked word, so only the marked words must stay.
      const covered = ({ spans }, word) => spans.some(({ start, end }) => start <= word.start && word.end <= end);
      const isKept = ({ label }) => {
        const level = policyOf(pairs, Math.max)[KINDS[label]] ?? 0;
        return level !== false && (label === 'other' ? level === 0 : level <= lax.attributes[KINDS[label]]);
      };
      for (const word of lax.words.filter((each) => each.score >= 0.5 && covered(lax, each) && isKept(each)))
        expect(covered(strict, word)).toBe(true);
      expect(detector.detect(text, { policy: policyOf(pairs, Math.min) })).toEqual(strict.spans);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('an empty policy changes nothing', () => {
  for (const text of fc.sample(texts, { seed: 1, numRuns: 100 }))
    expect(judging.analyze(text, { policy: {} })).toEqual(judging.analyze(text));
});

test.each([
  [{ swearing: false }, /unknown option "policy.swearing"/],
  [{ threat: true }, /policy.threat must be a number from 0 to 1, or false, but is true/],
  [{ threat: 50 }, /from 0 to 1/],
  [{ threat: Number.NaN }, /from 0 to 1/],
  [[], /must be an object/],
  [null, /policy must be an object/],
])('the policy %j is refused', (policy, message) => {
  expect(() => judging.detect('a', { policy })).toThrow(OptionError);
  expect(() => judging.detect('a', { policy })).toThrow(message);
});
