// From a classifier's logits to spans.

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { logitsToSpans, SubwordTokenizer } from '../../src/subwords.js';
import { FAMILIES, fixture, readJson } from '../steps/encoders/transformer/support.js';

const CLS = { start: 0, end: 0, special: true };
const ranges = (...pairs) => pairs.map(([start, end]) => ({ start, end }));
const sure = (labels, tags) => tags.split(' ').map((tag) => labels.map((label) => (label === tag ? 9 : 0)));
const found = (text, ...rest) =>
  logitsToSpans(text, ...rest).map(({ start, end, label }) => [text.slice(start, end), label]);

const BIO = ['O', 'B-insult', 'I-insult'];
const text = 'a big idiot';
const subwords = [CLS, ...ranges([0, 1], [2, 5], [6, 8], [8, 11]), CLS];

test('subwords are pooled to words, and special tokens are dropped', () => {
  const logits = sure(BIO, 'B-insult O B-insult I-insult O B-insult');
  expect(found(text, subwords, logits, { labels: BIO })).toEqual([['big idiot', 'insult']]);
  expect(found(text, subwords, logits, { labels: BIO, pooling: 'last' })).toEqual([['big', 'insult']]);
  logits[4][0] = 8;
  expect(found(text, subwords, logits, { labels: BIO, pooling: 'mean' })).toEqual([['big idiot', 'insult']]);
});

test('a tensor of one text and an id2label object are read, and the score is the mean probability', () => {
  const data = new Float32Array(sure(BIO, 'O O B-insult I-insult O O').flat());
  data.set([0, 0, Math.log(2)], 9);
  const [span] = logitsToSpans(text, subwords, { data, dims: [1, 6, 3] }, { labels: { ...BIO } });
  expect(span.score).toBeCloseTo((1 / (1 + 2 * Math.exp(-9)) + 0.5) / 2, 6);
});

test('an entity that opens with I- is kept, unless decoding is strict', () => {
  const logits = sure(BIO, 'O O O I-insult O O').map(([outside, , inside]) => [outside, -20, inside]);
  expect(found(text, subwords, logits, { labels: BIO })).toEqual([['idiot', 'insult']]);
  expect(found(text, subwords, logits, { labels: BIO, scheme: 'BIO' })).toEqual([['idiot', 'insult']]);
  expect(found(text, subwords, logits, { labels: BIO, strict: true })).toEqual([]);
});

test('the scheme is told from the labels, and overrules the best tag of each word', () => {
  const labels = ['O', 'B', 'I', 'E', 'S'];
  const logits = sure(labels, 'O B O E O O');
  logits[2][2] = 8;
  expect(found(text, subwords, logits, { labels })).toEqual([['a big idiot', undefined]]);
});

test.each([
  [['O', 'toxic'], 'toxic'],
  [['LABEL_0', 'LABEL_1'], 'LABEL_1'],
  [['O', 'I_rude'], 'rude'],
])('the labels %j need no usual prefix', (labels, label) => {
  const logits = [0, 0, 1, 1, 0, 0].map((tag) => [1 - tag, tag]);
  expect(found(text, subwords, logits, { labels })).toEqual([['big idiot', label]]);
});

test.each([
  ['byte pieces that repeat a range', '🙂', ranges([0, 2], [0, 2]), '🙂'],
  ['a lone word-start piece that overlaps the next', 'a fool', ranges([2, 3], [2, 6]), 'fool'],
])('%s give one span', (_, source, pieces, expected) => {
  const options = { labels: ['O', 'B', 'I'], words: pieces };
  expect(found(source, pieces, sure(options.labels, 'B B'), options)).toEqual([[expected, undefined]]);
});

test('a word without a subword gets no tag, and a text without words no spans', () => {
  const labels = ['O', 'B', 'I'];
  expect(found('\u200c fool', ranges([2, 6]), sure(labels, 'B'), { labels })).toEqual([['fool', undefined]]);
  expect(found('', [CLS, CLS], sure(labels, 'B B'), { labels })).toEqual([]);
  expect(found('', [], [], { labels })).toEqual([]);
});

test('what does not fit is refused', () => {
  const logits = sure(BIO, 'O O O O O O');
  expect(() => found(text, subwords, logits.slice(1), { labels: BIO })).toThrow(/shape \[6, 3\].*has \[5, 3\]/);
  expect(() => found(text, subwords, logits, { labels: BIO, scheme: 'IO' })).toThrow(/do not fit IO/);
  expect(() => found(text, subwords, logits, { labels: { 1: 'O' } })).toThrow(/each index from 0/);
  expect(() => found(text, subwords, logits, { labels: BIO, pooling: 'max' })).toThrow(/first, last, mean/);
  expect(() => found('a', subwords, logits, { labels: BIO })).toThrow(/outside the text/);
  logits[1][0] = Number.NaN;
  expect(() => found(text, subwords, logits, { labels: BIO })).toThrow(/NaN/);
});

test.each([
  ['O B-x M-x E-x S-x', 'B-x M-x E-x S-x', 'x'],
  ['B M E S', 'B M E S', undefined],
  ['O B_x M_x E_x W_x', 'B_x M_x E_x W_x', 'x'],
  ['O B:x I:x L:x U:x', 'B:x I:x L:x U:x', 'x'],
  ['O B-x M-x', 'B-x M-x M-x B-x', 'x'],
  ['O B-x I-x E-x', 'B-x I-x E-x B-x', 'x'],
  ['o b-x i-x', 'b-x i-x i-x b-x', 'x'],
  ['O x-B x-I', 'x-B x-I x-I x-B', 'x'],
  ['O B-x I-x X [CLS]', 'B-x I-x I-x B-x', 'x'],
])('the labels %s are read as tags', (names, tags, label) => {
  const labels = names.split(' ');
  expect(found('a b c d', ranges([0, 1], [2, 3], [4, 5], [6, 7]), sure(labels, tags), { labels })).toEqual([
    ['a b c', label],
    ['d', label],
  ]);
});

test.each(['M', 'e-mail', 'plan-b', 'X-rated'])('the lone label %s is a name', (label) => {
  expect(found('a', ranges([0, 1]), [[0, 9]], { labels: ['O', label] })).toEqual([['a', label]]);
});

test.each(['O B-x Z-x E-x', 'B Q E S', 'O B-x I-x S-x', 'O B-x I-x E-x U-x'])('the labels %s are refused', (names) => {
  const labels = names.split(' ');
  expect(() => found('a', ranges([0, 1]), sure(labels, labels[1]), { labels })).toThrow(/do not fit any one scheme/);
});

test.each(['LABEL_0 LABEL_1 LABEL_2', 'O label_1 label_2', '0 1 2'])('the numbered labels %s are refused', (names) => {
  const labels = names.split(' ');
  expect(() => found('a', ranges([0, 1]), [[0, 9, 0]], { labels })).toThrow(/only numbered.*'B-PER'/);
});

test.each([
  ['at a word', ranges([0, 1], [2, 5]), '"idiot"'],
  ['inside a word', ranges([0, 1], [2, 5], [6, 8]), '"iot"'],
  ['on the left', ranges([2, 5], [6, 11]), '"a "'],
  ['to nothing', [], '"a big idiot"'],
])('subwords that were truncated %s are refused, unless the words stop there too', (_, some, lost) => {
  const args = [text, [CLS, ...some, CLS], [CLS, ...some, CLS].map(() => [9, 0, 0])];
  expect(() => found(...args, { labels: BIO })).toThrow(`leave out ${lost}; if the tokenizer truncated it`);
  expect(found(...args, { labels: BIO, words: some })).toEqual([]);
});

test.for(FAMILIES)('what the %s tokenizer drops is not taken for truncation', (family) => {
  const tokenizer = new SubwordTokenizer(readJson(`${fixture(family)}/tokenizer.json`));
  const odd = fc.constantFrom(...'a. \n\0\u200b\ufffd\ufe0f\u0301\u1100\u1161\u11a8ｶﾞ\u3164\ue000🙂´ﬁ▁`');
  const texts = fc.string({ unit: fc.oneof(odd, fc.string({ unit: 'binary', maxLength: 1 })), maxLength: 4 });
  fc.assert(
    fc.property(texts, (source) => {
      const pieces = tokenizer.encode(source);
      expect(
        found(
          source,
          pieces,
          pieces.map(() => [9, 0, 0]),
          { labels: BIO },
        ),
      ).toEqual([]);
    }),
    { numRuns: 1000 },
  );
});

test('a padded batch gives each text what it gets alone, on whichever side the padding is', () => {
  const row = fc.array(fc.integer({ min: -4, max: 4 }), { minLength: 3, maxLength: 3 });
  const batches = fc.array(fc.array(row, { maxLength: 5 }), { maxLength: 4 });
  const poolings = fc.constantFrom('first', 'last', 'mean');
  fc.assert(
    fc.property(batches, poolings, fc.nat(2), (batch, pooling, side) => {
      const options = { labels: BIO, pooling };
      const texts = batch.map((rows) => 'ab cde'.slice(0, rows.length + Number(rows.length > 2)));
      const pieces = batch.map((rows) => ranges(...[0, 1, 3, 4, 5].slice(0, rows.length).map((at) => [at, at + 1])));
      const pad = (list, filler) => {
        const padding = Array(6 - list.length).fill(filler);
        return side === 2 ? [...padding, ...list] : [...list, ...padding];
      };
      const data = new Float32Array(
        batch
          .flatMap((rows) =>
            pad(
              rows,
              BIO.map(() => Number.NaN),
            ),
          )
          .flat(),
      );
      const given = side === 0 ? pieces : pieces.map((list) => pad(list, { start: 0, end: 0 }));
      expect(logitsToSpans(texts, given, { data, dims: [batch.length, 6, 3] }, options)).toEqual(
        texts.map((source, i) => logitsToSpans(source, pieces[i], batch[i], options)),
      );
    }),
  );
});

test('a batch takes words for each text, and is refused where its parts do not fit', () => {
  const logits = sure(BIO, 'O O O O B-insult O');
  const batch = (...rest) => logitsToSpans([text, text], ...rest);
  const spans = batch([subwords, subwords], [logits, logits], {
    labels: BIO,
    words: [ranges([8, 11]), ranges([6, 11])],
  });
  expect(spans).toMatchObject([[{ start: 8, end: 11 }], []]);
  const options = { labels: BIO };
  expect(() => batch(subwords, [logits, logits], options)).toThrow(/a list for each of the 2 texts/);
  expect(() => batch([subwords, subwords], [logits], options)).toThrow(/\[2, 6 or more, 3\].*has \[1, 6, 3\]/);
  expect(() => batch([subwords, subwords], [logits.slice(1), logits.slice(1)], options)).toThrow(/has \[2, 5, 3\]/);
  expect(() => batch([subwords, subwords.slice(0, 3)], [logits, logits], options)).toThrow(
    /text 1: the subwords cover/,
  );
});
