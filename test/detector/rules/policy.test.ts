import fc from 'fast-check';
import { analyze, censor, detect, highlight, OptionError, segments } from 'toxspan/detect';
import { expect, test } from 'vitest';
import { ATTRIBUTES } from '../../../src/detector/attributes.js';
import { detectorOf } from '../../../src/detector/detector.js';
import { Dictionary } from '../../../src/detector/reading/dictionary.js';

/** Each word's label, and the attributes that it gives its passage: toxicity, insult, profanity, threat, identity. */
const WORDS = {
  darn: ['profanity', [0.9, 0.1, 0.95, 0.01, 0.01]],
  fool: ['insult', [0.9, 0.8, 0.1, 0.01, 0.01]],
  ugh: ['other', [0.7, 0.1, 0.1, 0.01, 0.01]],
  tonight: [undefined, [0.6, 0.1, 0.01, 0.7, 0.01]],
  whatever: [undefined, [0.8, 0.1, 0.01, 0.01, 0.01]],
  silly: [undefined, [0.4, 0.4, 0.01, 0.01, 0.01]],
  fine: [undefined, [0.01, 0.01, 0.01, 0.01, 0.01]],
};

/** Without `judges`, it scores only words, as a detector of format 1 does. */
function toy(judges = true) {
  const mode = { slope: 1, intercept: 0, threshold: 0.5, gate: 0.5 };
  const run = (passage) => {
    const rows = passage.map(({ key }) => WORDS[key] ?? WORDS.fine);
    const chances = [0, 1, 2, 3, 4].map((i) => Math.max(...rows.map(([, own]) => own[i])));
    return {
      logit: (i) => (rows[i][0] ? 2 : -5),
      label: (i) => rows[i][0] ?? 'other',
      attributes: judges ? () => chances.map((p) => Math.log(p / (1 - p))) : undefined,
    };
  };
  const dictionary = new Dictionary([], new Int8Array(), new Int8Array());
  const flagFrom = judges ? [0.5, 0.5, 0.5, 0.5, 0.5] : undefined;
  return detectorOf({ id: 'toy', dictionary, network: { run }, anyText: mode, toxicPost: mode, flagFrom });
}
const [judging, wordsOnly] = [toy(), toy(false)];

const verdict = (detector, text, options) => [detector.analyze(text, options).flagged, detector.censor(text, options)];

test.each([
  ['darn fine', { profanity: false }, false, 'darn fine'],
  ['darn fool', { profanity: false }, true, 'darn ****'],
  ['darn fool', { insult: false }, true, '**** fool'],
  ['darn fool', { insult: false, profanity: false }, false, 'darn fool'],
  ['darn tonight', { profanity: false }, true, 'darn tonight'],
  ['darn\nwhatever', { profanity: false }, true, 'darn\nwhatever'],
  ['darn silly', { profanity: false, toxicity: 0.3 }, true, 'darn silly'],
  ['darn fine', { profanity: false, toxicity: 0.3 }, false, 'darn fine'],
  ['silly', {}, false, 'silly'],
  ['silly', { insult: 0.3 }, true, 'silly'],
  ['fool', { insult: 0.79, toxicity: false }, true, '****'],
  ['fool', { insult: 0.81, toxicity: false }, false, 'fool'],
  ['fool', { insult: 0.81 }, true, 'fool'],
  ['ugh', { toxicity: 0.6 }, true, '***'],
  ['ugh', { toxicity: 0.8 }, false, 'ugh'],
  ['ugh', { toxicity: false }, false, 'ugh'],
  ['tonight', { threat: 0.9, toxicity: 0.9 }, false, 'tonight'],
  ['tonight', { threat: 0.9, toxicity: 0.9, severeToxicity: 0.4 }, true, 'tonight'],
  ['whatever', { severeToxicity: false }, true, 'whatever'],
])('%j under %j', (text, policy, flagged, censored) => {
  expect(verdict(judging, text, { policy })).toEqual([flagged, censored]);
});

test('a detector that scores only words follows a policy too', () => {
  const policy = { profanity: false, toxicity: 0.5 };
  expect(verdict(wordsOnly, 'darn fine', { policy })).toEqual([false, 'darn fine']);
  expect(verdict(wordsOnly, 'darn ugh', { policy })).toEqual([true, 'darn ***']);
});

test('the threshold still decides which words are marked, and a blocked word always is', () => {
  expect(verdict(judging, 'fool', { policy: { insult: 0.1 }, threshold: 0.99 })).toEqual([true, 'fool']);
  const policy = { profanity: false, toxicity: false };
  expect(verdict(judging, 'darn fine', { policy, block: ['darn', 'fine'] })).toEqual([true, '**** ****']);
});

test('swearing may pass while an insult does not, in all five functions', () => {
  const [text, options] = ['this game is fucking great', { policy: { profanity: false } }];
  expect(analyze(text).flagged).toBe(true);
  expect(analyze(text, options)).toEqual({ ...analyze(text), flagged: false, spans: [] });
  expect([detect, censor, highlight, segments].map((each) => each(text, options))).toEqual([
    [],
    text,
    text,
    [{ text }],
  ]);
  expect(censor('you are an idiot', options)).toBe('you are an *****');
});

const texts = fc.array(fc.constantFrom(...Object.keys(WORDS), '\n'), { maxLength: 6 }).map((words) => words.join(' '));

test('a stricter policy never flags or marks less, and a span always flags', () => {
  // 11 stands for false, the least strict.
  const levels = fc.option(fc.tuple(fc.nat(11), fc.nat(11)));
  const policyOf = (pairs, pick) =>
    Object.fromEntries(
      pairs.flatMap((pair, i) => (pair ? [[ATTRIBUTES[i], pick(...pair) < 11 && pick(...pair) / 10]] : [])),
    );
  fc.assert(
    fc.property(texts, fc.array(levels, { minLength: 6, maxLength: 6 }), fc.boolean(), (text, pairs, judges) => {
      const detector = judges ? judging : wordsOnly;
      const [lax, strict] = [Math.max, Math.min].map((pick) =>
        detector.analyze(text, { policy: policyOf(pairs, pick) }),
      );
      expect(+strict.flagged).toBeGreaterThanOrEqual(+lax.flagged);
      expect(+lax.flagged).toBeGreaterThanOrEqual(+(lax.spans.length > 0));
      for (const { start, end } of lax.spans)
        expect(strict.spans.some((span) => span.start <= start && end <= span.end)).toBe(true);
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
  [null, /policy must be Object/],
])('the policy %j is refused', (policy, message) => {
  expect(() => judging.detect('a', { policy })).toThrow(OptionError);
  expect(() => judging.detect('a', { policy })).toThrow(message);
});
