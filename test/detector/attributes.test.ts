import fc from 'fast-check';
import { analyze } from 'toxspan/detect';
import { expect, test } from 'vitest';
import { detectorOf } from '../../src/detector/detector.js';
import * as embedded from '../../src/detector/embedded.js';
import { detectorPredictor } from '../../src/detector/predictor.js';
import { Dictionary } from '../../src/detector/reading/dictionary.js';
import { awkwardText } from '../support/arbitraries.js';

/** A detector that marks no word, and takes a passage with "tonight" or a knife for a threat. */
function judging() {
  const seen = [];
  const mode = { slope: 1, intercept: 0, threshold: 0.5, gate: 0.5 };
  const run = (passage) => {
    seen.push(passage.map(({ spelling }) => spelling).join(' '));
    const threat = /tonight|🔪/.test(seen.at(-1)) ? 2 : -4;
    return { logit: () => -5, label: () => 'threat', attributes: () => [threat, -3, -3, threat, -3] };
  };
  const dictionary = new Dictionary([], new Int8Array(), new Int8Array());
  const model = { id: 'toy', dictionary, network: { run }, anyText: mode, toxicPost: mode };
  return { seen, ...detectorOf({ ...model, flagFrom: [0.5, 0.5, 0.5, 0.5, 0.5] }) };
}

test('a text has the attributes of its worst passage, and may be flagged without a span', () => {
  const { attributes, flagged, spans } = judging().analyze('Hello.\nSee you tonight.\nBye.');
  const likely = 1 / (1 + Math.exp(-2));
  expect([flagged, spans, attributes.threat, attributes.severeToxicity]).toEqual([true, [], likely, likely * likely]);
  expect(['Hello.', '🔪', ''].map((text) => judging().analyze(text).flagged)).toEqual([false, true, false]);
});

test('allowed words are hidden from a network that judges passages, as ignored ranges are', () => {
  const { analyze, seen } = judging();
  const text = 'Watch Late Tonight with us';
  const results = [{ allow: ['late tonight'] }, { ignore: [{ start: 6, end: 18 }] }].map((each) => analyze(text, each));
  expect(results.map(({ flagged }) => flagged)).toEqual([false, false]);
  expect(seen).toEqual(['watch \ufffc with us', 'watch \ufffc with us']);
  expect(results[0].words).toHaveLength(5);
});

test('what is allowed or ignored counts for no attribute, and what is blocked flags', () => {
  expect(analyze('What an idiot')).toMatchObject({ flagged: true, attributes: { insult: expect.closeTo(0.9, 0) } });
  for (const options of [{ allow: ['idiot'] }, { ignore: [{ start: 8, end: 13 }] }]) {
    const { flagged, attributes } = analyze('What an idiot', options);
    expect([flagged, Math.max(...Object.values(attributes)) < 0.3]).toEqual([false, true]);
  }
  const blocked = analyze('A fine kettle', { block: ['kettle'] });
  expect([blocked.flagged, blocked.attributes]).toEqual([true, analyze('A fine kettle').attributes]);
});

test('judge says what analyze does', async () => {
  const texts = fc.sample(awkwardText, { seed: 1, numRuns: 100 }).map((text, i) => (i % 2 ? `${text} moron` : text));
  const expected = texts
    .map(analyze)
    .map(({ spans, flagged, attributes, unscored }) => ({ spans, flagged, attributes, unscored }));
  expect(await detectorPredictor(embedded).judge(texts)).toEqual(expected);
});
