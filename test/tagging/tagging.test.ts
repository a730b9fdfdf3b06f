import fc from 'fast-check';
import {
  convertTags,
  schemeTags,
  scoreSpans,
  spansToTags,
  tagsToSpans,
  tagsToTokenSpans,
  tokenize,
  tokenSpansToTags,
} from 'toxspan';
import { readDataset } from 'toxspan/node';
import { describe, expect, test } from 'vitest';
import { canFollow, SCHEMES } from '../../src/tagging/schemes.js';
import { dataFile } from '../support/environment.js';

const pieces = (...ranges) => ranges.map(([start, end]) => ({ text: '?', start, end }));
const read = (tags, scheme, onInvalid?) =>
  tagsToTokenSpans(tags.split(' '), { scheme, onInvalid }).map(({ startToken, endToken }) => [startToken, endToken]);

/** Every way to lay flat spans with the labels x and y over tokens `from` to `length`. */
function* layouts(length, from = 0) {
  yield [];
  for (let startToken = from; startToken < length; startToken++) {
    for (let endToken = startToken + 1; endToken <= length; endToken++) {
      for (const label of 'xy')
        for (const rest of layouts(length, endToken)) yield [{ startToken, endToken, label }, ...rest];
    }
  }
}

const sequences = (tags, length) =>
  length === 0 ? [[]] : sequences(tags, length - 1).flatMap((rest) => tags.map((tag) => [...rest, tag]));

test.each([
  ['IO', 'I I I I O I'],
  ['BIO', 'B I I B O B'],
  ['IOB1', 'I I I B O I'],
  ['IOE', 'I I E E O E'],
  ['BIOES', 'B I E S O S'],
  ['BILOU', 'B I L U O U'],
])('%s writes a long span, one beside it and one apart', (scheme, expected) => {
  const spans = [
    [0, 5],
    [6, 7],
    [10, 11],
  ].map(([start, end]) => ({ start, end }));
  expect(spansToTags(tokenize('a b c d e f'), spans, { scheme }).join(' ')).toBe(expected);
});

describe.each(SCHEMES)('%s, on every sequence of four tokens', (scheme) => {
  const written = [...layouts(4)].map((spans) => ({ spans, tags: tokenSpansToTags(4, spans, { scheme }) }));
  const valid = new Set(written.map(({ tags }) => `${tags}`));

  test('reads back what it wrote, and converts to every other scheme', () => {
    for (const { spans, tags } of written) {
      if (scheme === 'IO') {
        expect(convertTags(tags, { from: 'IO', to: 'IO', onInvalid: 'throw' })).toEqual(tags);
        continue;
      }
      for (const onInvalid of ['repair', 'drop', 'throw'])
        expect(tagsToTokenSpans(tags, { scheme, onInvalid })).toEqual(spans);
      for (const to of SCHEMES)
        expect(convertTags(tags, { from: scheme, to })).toEqual(tokenSpansToTags(4, spans, { scheme: to }));
    }
  });

  test('allows exactly the sequences that some spans give', () => {
    for (const tags of sequences(schemeTags(scheme, ['x', 'y']), 4)) {
      const allowed = [...tags, undefined].every((tag, i) => canFollow(scheme, tags[i - 1], tag));
      const [kept, repaired] = ['drop', 'repair'].map((onInvalid) => tagsToTokenSpans(tags, { scheme, onInvalid }));
      expect([tags, allowed, kept.length === repaired.length]).toEqual([tags, valid.has(`${tags}`), allowed]);
    }
  });
});

describe('invalid tags', () => {
  test('are repaired, dropped or refused', () => {
    expect(read('I I O B', 'BIO')).toEqual([
      [0, 2],
      [3, 4],
    ]);
    expect(read('I I O B', 'BIO', 'drop')).toEqual([[3, 4]]);
    expect(read('B-x I-y', 'BIO')).toEqual([
      [0, 1],
      [1, 2],
    ]);
    expect(read('B I O', 'BILOU')).toEqual([[0, 2]]);
    expect(() => read('I I', 'BIO', 'throw')).toThrow('tag "I" at position 0 cannot come first in BIO');
    expect(() => read('O B', 'BIOES', 'throw')).toThrow('tag "B" at position 1 cannot come last');
    expect(() => read('O S', 'BIO', 'throw')).toThrow('tag "S" at position 1 is not a tag of BIO');
  });

  test('of another scheme do not decode to nothing', () => {
    expect(() => read('B I O', 'BILOU', 'throw')).toThrow('tag "O" at position 2 cannot follow "I" in BILOU');
  });

  test('that are no tags at all are always an error', () => {
    expect(() => read('O PER', 'BIO')).toThrow(/position 1: "PER" is not a tag/);
    expect(() => tagsToSpans(tokenize('a b'), ['O'], { scheme: 'BIO' })).toThrow(/2 tokens, but 1 tags/);
  });
});

describe('alignment', () => {
  test('a span that ends inside a token', () => {
    const tokens = tokenize('idiots');
    const there = (align) =>
      tagsToSpans(tokens, spansToTags(tokens, [{ start: 0, end: 5 }], { scheme: 'BIO', align }), { scheme: 'BIO' });
    expect(there('expand')).toEqual([{ start: 0, end: 6 }]);
    expect(there('contract')).toEqual([]);
    expect(() => there('strict')).toThrow('span [0, 5) cuts the token "idiots" at [0, 6)');
    expect(() => there('outside')).toThrow('must be one of expand, contract, strict, but is "outside"');
  });

  test('agrees with testing each token by itself', () => {
    const tokens = pieces([0, 0], [0, 1], [0, 1], [2, 3], [2, 6], [6, 8], [10, 11], [0, 0]);
    fc.assert(
      fc.property(fc.nat(12), fc.integer({ min: 1, max: 12 }), (start, width) => {
        const end = start + width;
        const tagged = (align) =>
          spansToTags(tokens, [{ start, end }], { scheme: 'IO', align }).map((tag) => tag === 'I');
        expect(tagged('expand')).toEqual(tokens.map((token) => token.start < end && token.end > start));
        expect(tagged('contract')).toEqual(
          tokens.map((token) => token.end > 0 && token.start >= start && token.end <= end),
        );
      }),
    );
  });

  test('overlapping spans join under one label, and are refused under two', () => {
    const tokens = tokenize('big fat fool');
    const tags = (label) =>
      spansToTags(
        tokens,
        [
          { start: 0, end: 7, label: 'x' },
          { start: 4, end: 12, label },
        ],
        { scheme: 'BIO' },
      );
    expect(tags('x')).toEqual(['B-x', 'I-x', 'I-x']);
    expect(() => tags('y')).toThrow('spans [0, 7) "x" and [4, 12) "y" overlap at the token "fat"');
  });

  test('tokens out of order are refused', () => {
    expect(() => spansToTags(pieces([4, 6], [0, 2]), [], { scheme: 'IO' })).toThrow(/text order, but token 1/);
  });

  test.each([['B B'], ['B I']])('pieces that share characters give one span under %s', (tags) => {
    const spans = (...ranges) => tagsToSpans(pieces(...ranges), tags.split(' '), { scheme: 'BIO' });
    expect(spans([0, 1], [0, 1])).toEqual([{ start: 0, end: 1 }]);
    expect(spans([2, 3], [2, 6])).toEqual([{ start: 2, end: 6 }]);
    expect(spans([2, 6], [0, 0])).toEqual([{ start: 2, end: 6 }]);
  });

  test('tags need no type', () => {
    expect(tagsToSpans(tokenize('a big fool'), ['O', 'B', 'I'], { scheme: 'BIO' })).toEqual([{ start: 2, end: 10 }]);
  });
});

test.for(['train', 'trial'])('gold spans of the %s split survive the way to tags and back', async (split, context) => {
  const gold = await readDataset(dataFile(context, `semeval2021/tsd_${split}.csv`));
  for (const scheme of ['IO', 'BIO']) {
    const back = gold.map(({ text, spans }) => {
      const tokens = tokenize(text);
      return tagsToSpans(tokens, spansToTags(tokens, spans, { scheme }), { scheme, onInvalid: 'throw' });
    });
    expect(scoreSpans(gold, back).f1).toBeGreaterThanOrEqual(0.997);
  }
});
