import fc from 'fast-check';
import { scoreSpans, spansToOffsets } from 'toxspan';
import { detect } from 'toxspan/detect';
import { readDataset } from 'toxspan/node';
import { expect, test } from 'vitest';
import { awkwardText } from '../support/arbitraries.js';
import { dataFile } from '../support/environment.js';

const marked = (text, options?) => detect(text, options).map(({ start, end }) => text.slice(start, end));

test('marks the insult, at its place in the original text', () => {
  expect(detect('🙂 You are an idiot.')).toEqual([
    { start: 14, end: 19, score: expect.toSatisfy((score) => score > 0.5 && score <= 1) },
  ]);
  expect(marked('Thanks for the article.')).toEqual([]);
});

test.each(['', '🙂', '?!', ' \n'])('text without words has no spans: %j', (text) => {
  for (const options of [{}, { assumeToxic: true }, { threshold: 0 }]) expect(detect(text, options)).toEqual([]);
});

test('a text that is known to be toxic gets its likeliest span', () => {
  expect(marked('Thanks for the article', { assumeToxic: true })).toHaveLength(1);
});

test('a higher threshold only marks less, and each score reaches it', () => {
  fc.assert(
    fc.property(awkwardText, fc.double({ min: 0, max: 1, noNaN: true }), (text, threshold) => {
      const spans = detect(text, { threshold });
      const wider = spansToOffsets(text, detect(text, { threshold: threshold / 2 }));
      expect(wider).toEqual(expect.arrayContaining(spansToOffsets(text, spans)));
      for (const { score } of spans) expect(score).toBeGreaterThanOrEqual(threshold);
    }),
  );
});

test('reads a long text to its end', () => {
  expect(marked(`${'Thanks for the article. '.repeat(10_000)}You idiot.`)).toEqual(['idiot']);
});

test('refuses bad input', () => {
  expect(() => detect(undefined)).toThrow(/must be a string/);
  expect(() => detect('a', { threshold: 50 })).toThrow(/threshold must be 1 or less/);
  expect(() => detect('a', { treshold: 0.5 })).toThrow(/unknown option "treshold"/);
});

test('reaches an F1 of 0.65 on the SemEval test split', async (context) => {
  const gold = await readDataset(dataFile(context, 'semeval2021/tsd_test.csv'));
  expect(
    scoreSpans(
      gold,
      gold.map(({ text }) => detect(text)),
    ).f1,
  ).toBeGreaterThanOrEqual(0.65);
});
