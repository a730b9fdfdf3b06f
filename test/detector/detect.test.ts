import fc from 'fast-check';
import { scoreSpans, spansToOffsets } from 'toxspan';
import { analyze, detect } from 'toxspan/detect';
import { readDataset } from 'toxspan/node';
import { expect, test } from 'vitest';
import { embeddedFiles } from '../../src/detector/embedded.js';
import { loadDetectorModel } from '../../src/detector/format.js';
import { detectorOf } from '../../src/detector/running.js';
import { awkwardText } from '../support/arbitraries.js';
import { dataFile } from '../support/environment.js';

const model = loadDetectorModel(embeddedFiles());
const marked = (text, options?) => detect(text, options).map(({ start, end }) => text.slice(start, end));

test('marks the insult, at its place in the original text', () => {
  expect(detect('🙂 You are an idiot.')).toEqual([
    { start: 14, end: 19, label: 'insult', score: expect.toSatisfy((score) => score > 0.5 && score <= 1) },
  ]);
  expect(['idiot', 'Thanks for the article.'].map(detect).map((spans) => spans.length)).toEqual([1, 0]);
});

test.each(['', '?!', ' \n', '***', '\u200b'])('text without words has no spans: %j', (text) => {
  for (const options of [{}, { assumeToxic: true }, { threshold: 0 }]) expect(detect(text, options)).toEqual([]);
});

test.each([
  ...[
    'id!ot',
    '1d10t',
    '!diot',
    'idi0t',
    'id*ot',
    'i***t',
    'idi**',
    'id-ot',
    'id.iot',
    'idiooot',
    'iiiddiooottt',
    'idoit',
  ],
  ...['idit', 'idiiot', 'i d i o t', 'i.d.i.o.t', 'I-D-I-O-T', 'i_d_i_o_t', 'іdіоt', 'ΙDΙΟΤ', 'ｉｄｉｏｔ', '𝐢𝐝𝐢𝐨𝐭'],
  ...['ìdíöt', 'id\u200biot', 'i\u00add\u200di\u2060ot', 'ⓘⓓⓘⓞⓣ', '$tup!d', 'm0r0n', 'a$$hole', '@sshole'],
  ...['stoopid', 'klown', 'id iot', 'stu pid', 'youidiot', 'scumbucket'],
])('covers the whole disguised word: %s', (word) => {
  expect(marked(`Honestly, you are such an ${word}, go away.`)).toEqual([word]);
});

test.each([
  ['you **idiot**', ['idiot']],
  ['you _idiot_!', ['idiot']],
  ['**you idiot**', ['idiot']],
  ['you ~~idiot~~', ['idiot']],
  ['> you **id*ot**', ['id*ot']],
  ['you [idiot](https://example.com/assets)', ['idiot']],
  ['@bob you idiot!!!', ['idiot']],
  ['you are a s t u p i d i d i o t', ['s t u p i d i d i o t']],
  ['nice pic idiot', ['idiot']],
  ['you idiot.Go home', ['idiot']],
  ['you #idiot', ['idiot']],
  ['你好idiot你好', ['idiot']],
  [`${'中'.repeat(50)} Well, you are an idiot.`, ['idiot']],
  ["c'est la vie, moron", ['moron']],
  ['Ich mag die Katze. You are an idiot.', ['idiot']],
])('leaves the markup around a word alone: %s', (text, words) => {
  expect(marked(text)).toEqual(words);
});

test.each([
  'a fair assessment',
  'The idiom comes from Scunthorpe, near the cockerel farm.',
  'see example.com/cocktails/scunthorpe?id=a55h0le',
  '@stupid_moron thanks for the tip',
  'Ich mag die Katze',
  'Le train a du retard',
  'Das Buch ist sehr dick und alt',
  'El gato negro es muy bonito',
  'Это хороший день',
  'That was sooooo good, h3llo y0u',
  '🙂🙃🙂🙃🙂🙃',
  'Take the A55 to room 101, a b c, for $5 or 50% off*',
  'I am a gay black woman, and my friends are Muslims and Jews.',
  'You are a plumber.',
  'You are a phlebotomist.',
  'The pen is mightier than the sword.',
  'Take a sip, then clap for the chap with the carp.',
  'ok so wheres the remote',
  'He had three fouls in one game.',
  'Take out the garbage on your way to the pig farm.',
  'Jews belong in this country.',
  'kung-fu class',
  'so * * do * * you * * know * * how',
])('finds nothing in: %s', (text) => {
  expect(marked(text)).toEqual([]);
});

test.each([
  ['I am going to kill you.', 'threat'],
  ['All redheads should be killed.', 'threat|identity attack'],
  ['Stop being such a wanker.', 'insult'],
])('finds the kinds of abuse that moderated news comments lack: %s', (text, label) => {
  expect(detect(text).map((span) => span.label)).toEqual([expect.stringMatching(label)]);
});

test('a blocked word does not match a compound that is read as it', () => {
  const scores = (text) => analyze(text, { block: ['idiot'] }).words.map(({ score }) => score === 1);
  expect(scores('idiotbucket id1ot')).toEqual([false, true]);
});

test('spans are in order, inside the text, and cut no character', () => {
  fc.assert(
    fc.property(awkwardText, (text) => {
      const { words, spans } = analyze(text, { threshold: 0 });
      for (const list of [words, spans]) {
        const edges = list.flatMap(({ start, end }) => [start, end]);
        expect(edges).toEqual(edges.toSorted((a, b) => a - b));
        for (const { start, end } of list)
          expect([end > start, end <= text.length, text.slice(start, end).isWellFormed()]).toEqual([true, true, true]);
      }
    }),
    { numRuns: 1000 },
  );
});

test('a higher threshold only marks less, and each score reaches it', () => {
  // With these levels no attribute adds a span of its own.
  const { detect } = detectorOf(
    { ...model, attributes: model.attributes.map((curve) => ({ ...curve, flagFrom: 2 })) },
    model.network(),
  );
  fc.assert(
    fc.property(awkwardText, fc.double({ min: 0, max: 1, noNaN: true }), (text, threshold) => {
      const spans = detect(text, { threshold });
      const wider = spansToOffsets(text, detect(text, { threshold: threshold / 2 }));
      expect(wider).toEqual(expect.arrayContaining(spansToOffsets(text, spans)));
      for (const { score } of spans) expect(score).toBeGreaterThanOrEqual(threshold);
    }),
  );
});

test('with assumeToxic, the threshold follows the likeliest word', () => {
  const [mild, harsh] = ['That is a silly plan.', 'That is a silly plan, you idiot.'].map((text) =>
    analyze(text, { assumeToxic: true }),
  );
  expect(harsh.threshold).toBeGreaterThan(mild.threshold);
  expect(harsh.threshold / harsh.score).toBeCloseTo(mild.threshold / mild.score, 6);
});

test('the threshold that analyze reports gives the same spans when it is passed back', () => {
  for (const text of ['That is an odd plan.', 'What a poor, weak plan.', 'That is a silly plan, you idiot.', 'Hello']) {
    const { threshold, spans } = analyze(text, { assumeToxic: true });
    expect(detect(text, { assumeToxic: true, threshold })).toEqual(spans);
  }
});

test('detect gives the spans of analyze, though it labels fewer words', () => {
  fc.assert(
    fc.property(awkwardText, fc.boolean(), fc.constantFrom(undefined, 0.05), (rest, assumeToxic, threshold) => {
      const text = `A silly, damn poor plan ${rest}`;
      expect(detect(text, { assumeToxic, threshold })).toEqual(analyze(text, { assumeToxic, threshold }).spans);
    }),
  );
});

test('a paragraph scores the same whatever stands around it', () => {
  fc.assert(
    fc.property(awkwardText, (text) => {
      const scores = (whole) => analyze(whole).words.map(({ score }) => score);
      expect(scores(`${text}\n\nYou idiot.`)).toEqual([...scores(text), ...scores('You idiot.')]);
    }),
  );
});

test.each(['Thanks for the article. ', 'word ', 'a ', '*a ', 'a.', 'a-b', '@', 'x', '中。', '\u200b', '\u0301'])(
  'reads 200,000 characters of %j to the end',
  (piece) => {
    expect(marked(`${piece.repeat(200_000 / piece.length)} Well, you are an idiot.`).at(-1)).toBe('idiot');
  },
);

test('reads one word as long as the limit', () => {
  expect(detect('x'.repeat(5_000_000))).toEqual([]);
});

test('refuses bad input', () => {
  expect(() => detect(undefined)).toThrow(/must be a string/);
  expect(() => detect('a'.repeat(5_000_001))).toThrow(/past the limit/);
  expect(() => detect('a', { threshold: 50 })).toThrow(/threshold must be 1 or less/);
  expect(() => detect('a', { treshold: 0.5 })).toThrow(/unknown option "treshold"/);
  expect(() => detect('a', { block: 'word' })).toThrow(/block must be a list/);
  expect(() => detect('a', { ignore: [{ start: 0, end: 9 }] })).toThrow(/ignore/);
});

test('reaches its F1 on the SemEval trial split', async (context) => {
  const gold = await readDataset(dataFile(context, 'semeval2021/tsd_trial.csv'));
  const f1 = (options) =>
    scoreSpans(
      gold,
      gold.map(({ text }) => detect(text, options)),
    ).f1;
  expect(f1({})).toBeGreaterThanOrEqual(0.45);
  expect(f1({ assumeToxic: true })).toBeGreaterThanOrEqual(0.65);
});
