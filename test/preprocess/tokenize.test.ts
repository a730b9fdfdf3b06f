import fc from 'fast-check';
import { tokenize } from 'toxspan';
import { expect, test } from 'vitest';
import { awkwardText } from '../support/arbitraries.js';

const words = (text, options?) =>
  tokenize(text, options)
    .map((token) => token.text)
    .join(' ');
const places = (text, word) =>
  tokenize(text)
    .filter((token) => token.text === word)
    .map(({ start, end }) => [start, end]);

test.each([
  ['"You (fool)," he said.', '" You ( fool ) , " he said .'],
  ['idiot...you half-wit/fool', 'idiot ... you half - wit / fool'],
  ['f*ck id!ot ID!OT a$$hat f@#$ing', 'f*ck id!ot ID!OT a$$hat f@#$ing'],
  ['fool!You fool!!you', 'fool ! You fool !! you'],
  ['you **idiot**', 'you ** idiot **'],
  ["don't YOU’RE shouldn't've O'Brien fools' 'tis", "do n't YOU ’RE should n't 've O'Brien fools ' ' tis"],
  ['3.14 1,000 1.a', '3.14 1,000 1 . a'],
  ['id\u200biot \u200bfool', 'id\u200biot \u200b fool'],
  ['a🙂🙂👩‍👩‍👧🇳🇴🇸🇪1️⃣', 'a 🙂 🙂 👩‍👩‍👧 🇳🇴 🇸🇪 1️⃣'],
  ['你好ok世界 안녕', '你 好 ok 世 界 안녕'],
  ['', ''],
])('splits %j', (text, expected) => {
  expect(words(text)).toBe(expected);
});

test('each step can be left out', () => {
  const text = "Don't,\tfool! it's";
  expect(words(text, { contractions: false })).toBe("Don't , fool ! it's");
  expect(words(text, { punctuation: false })).toBe("Do n't, fool! it 's");
  expect(words(text, { whitespace: false, punctuation: false, contractions: false })).toBe(text);
  expect(tokenize(text, { whitespace: false, punctuation: false, contractions: false })).toHaveLength(2);
});

test('offsets are not found by searching, and nothing shifts them', () => {
  expect(places('fool or fool', 'fool')).toEqual([
    [0, 4],
    [8, 12],
  ]);
  expect(places('a \u200c idiot', 'idiot')).toEqual([[4, 9]]);
  expect(places('naïve fool', 'fool')).toEqual([[6, 10]]);
  expect(places('🙂idiot', 'idiot')).toEqual([[2, 7]]);
});

const anyText = fc.oneof(awkwardText, fc.string({ unit: 'grapheme' }), fc.string({ unit: 'binary' }));
const anyOptions = fc.record({ whitespace: fc.boolean(), punctuation: fc.boolean(), contractions: fc.boolean() });

test('every character but white space is in exactly one token, in its place', () => {
  fc.assert(
    fc.property(anyText, anyOptions, (text, options) => {
      let end = 0;
      for (const token of [...tokenize(text, options), { text: '', start: text.length, end: text.length }]) {
        expect(token.start).toBeGreaterThanOrEqual(end);
        expect(text.slice(end, token.start)).toMatch(/^\p{White_Space}*$/u);
        expect(text.slice(token.start, token.end)).toBe(token.text);
        end = token.end;
      }
    }),
    { numRuns: 1000 },
  );
});

test('no cut falls inside what Intl.Segmenter takes for one character, unless that starts with a space', () => {
  const segmenter = new Intl.Segmenter();
  fc.assert(
    fc.property(fc.oneof(awkwardText, fc.string({ unit: 'grapheme' })), anyOptions, (text, options) => {
      const characters = segmenter.segment(text);
      for (const cut of tokenize(text, options).flatMap(({ start, end }) => [start, end])) {
        const character = characters.containing(cut);
        if (character && !/^\s/.test(character.segment)) expect(character.index).toBe(cut);
      }
    }),
    { numRuns: 1000 },
  );
});

test('long runs are split without overflowing a stack', () => {
  expect(tokenize('中'.repeat(60_000))).toHaveLength(60_000);
  for (const unit of ['a', 'a*', '!', 'e\u0301'])
    expect(tokenize(`${unit.repeat(500_000)}`.replace(/\*$/, ''))).toHaveLength(1);
});

test('refuses what is no text, too long a text, and wrong options', () => {
  expect(() => tokenize(null)).toThrow(/must be a string, but is null/);
  expect(() => tokenize('a'.repeat(5_000_001))).toThrow(/past the limit of 5000000/);
  expect(() => tokenize('a', { lower: true })).toThrow(/unknown option "lower"/);
  expect(() => tokenize('a', { punctuation: 'no' })).toThrow(/true or false/);
});
