import fc from 'fast-check';
import { analyze, detect } from 'toxspan/detect';
import { expect, test } from 'vitest';
import { Dictionary } from '../../../src/detector/reading/dictionary.js';
import { Reader } from '../../../src/detector/reading/reader.js';
import { DISGUISED, GUESSED } from '../../../src/detector/reading/word.js';

const marked = (text, options?) => detect(text, options).map(({ start, end }) => text.slice(start, end));
const drawn = (word, first, between = '') =>
  Array.from(word, (letter) => String.fromCodePoint(first + letter.charCodeAt(0) - 97)).join(between);
const flags = (word, between?) => drawn(word, 0x1f1e6, between);

const rude = { moron: 60, jerk: 45, kill: 20, shit: 70 };
const words = ['you', 'a', 'go', 'away', 'yourself', 'face', 'hello', ...Object.keys(rude)];
const rudeness = Int8Array.from(words, (word) => rude[word] ?? 0);
const reader = new Reader(new Dictionary(words, rudeness, new Int8Array(words.length)));

test.each([
  ['what a moron2024', ['moron']],
  ['what a 99moron', ['moron']],
  ['what a m0ron77', ['m0ron']],
  ['you stupid.moron/idiot', ['stupid', 'moron', 'idiot']],
  ['<div dir="ltr"><del>moron</del></div>', ['moron']],
  ['what a moron.he/she should go', ['moron']],
  ['you [are a](moron)', ['moron']],
  ['goawayyouidiot', ['goawayyouidiot']],
  ['youaresuchamoronandeverybodyhereknowsthat', ['youaresuchamoronandeverybodyhereknowsthat']],
  ['you ||m||||o||||r||||o||||n||', ['m||||o||||r||||o||||n']],
  ['you ||m|| ||o|| ||r|| ||o|| ||n||', ['m|| ||o|| ||r|| ||o|| ||n']],
  ['||you||||stupid||||moron||', ['you||||stupid||||moron']],
  ['you ||mo||||ron||', ['mo||||ron']],
  ['you [m][o][r][o][n]', ['m][o][r][o][n']],
  ['you m👏o👏r👏o👏n', ['m👏o👏r👏o👏n']],
  ['que sera sera you moron', ['moron']],
  ['<ol><li><em>moron</em></li></ol>', ['moron']],
  ['you ☹️moron', ['moron']],
  ['you 👍🏽moron👨‍👩‍👧', ['moron']],
  ['you moron🇫🇷', ['moron']],
])('marks the rude words of %s', (text, found) => {
  expect(marked(text)).toEqual(found);
});

test.each([0x249c, 0x24b6, 0x1f110, 0x1f130, 0x1f150, 0x1f170, 0x1f1e6])('reads the alphabet at %i', (first) => {
  for (const between of ['', ' ', '\u200b']) {
    const word = drawn('moron', first, between);
    expect(marked(`you are a ${word}!`)).toEqual([word]);
  }
});

test.each(['commit 3fa9ass71c0ffee2', 'Der Kater ist alt, dick, und er will nicht mehr raus', `Go ${flags('shit')}`])(
  'finds nothing in %s',
  (text) => {
    expect(marked(text)).toEqual([]);
  },
);

test.each([
  ['M0R0N', 'moron', DISGUISED],
  ['mоrоn', 'moron', 0],
  ['heeello', 'hello', 0],
  ['morno', 'morno', GUESSED],
  ['Jark', 'jark', 0],
  ['jark', 'jark', GUESSED],
  ['j3rkface', 'jerk face', GUESSED],
  ['gokillyourself', 'go kill yourself', GUESSED],
  ['Zoë', 'zoë', 0],
])('a subword model is shown %s as %s', (text, spelling, how) => {
  expect(reader.read(text).map((word) => [word.spelling, word.flags & (DISGUISED | GUESSED)])).toEqual([
    [spelling, how],
  ]);
});

test('each emoji is a word, with its tone and its parts', () => {
  const keys = reader.read(`a🔪🔪☹️👍🏽👍👩‍🚀${flags('frde')}`).map(({ key }) => key);
  expect(keys).toEqual(['a', '🔪', '☹', '👍🏽', '👍', '👩‍🚀', flags('fr'), flags('de')]);
  expect(marked('no 👎🏽', { block: ['👎'] })).toEqual(['👎🏽']);
});

test('a reader that remembers plain words reads as the dictionary says', () => {
  const spelling = fc.stringMatching(/^[abAB]{1,18}$/);
  fc.assert(
    fc.property(fc.array(spelling, { minLength: 1 }), (list) => {
      const known = [...new Set(list.map((word) => word.toLowerCase()))];
      const zeros = new Int8Array(known.length);
      const read = new Reader(new Dictionary(known, zeros, zeros)).read([...list, ...list].join('; '));
      expect(read.filter(({ key }) => key !== ';').map(({ id, flags }) => [known[id], flags > 0])).toEqual(
        [...list, ...list].map((word) => [word.toLowerCase(), word[0] < 'a']),
      );
    }),
    { seed: 1 },
  );
});

test('no span splits a grapheme', () => {
  const pieces = [
    'moron',
    ' ',
    '!',
    '❤',
    '\ufe0f',
    '\u0301',
    '\u200d',
    '🏽',
    '👩',
    '1',
    '\u20e3',
    flags('f'),
    'ำ',
    '\u0600',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (parts) => {
      const text = parts.join('');
      const edges = [...Array.from(new Intl.Segmenter('en').segment(text), ({ index }) => index), text.length];
      const spans = detect(text, { threshold: 0, block: ['❤', '!'] });
      expect(edges).toEqual(expect.arrayContaining(spans.flatMap(({ start, end }) => [start, end])));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a spaced word is found wherever it lies in a long row of letters', () => {
  for (const before of [...Array(12).keys()].flatMap((i) => [893 + i, 993 + i])) {
    const read = reader.read(`${'x '.repeat(before)}m o r o n${' x'.repeat(150)}`);
    expect([read.length, read[before].key]).toEqual([before + 151, 'moron']);
  }
});

test('a listed phrase is found across the end of a passage', () => {
  for (const before of [110, 111, 112, 118, 119, 120])
    expect(marked(`${'word '.repeat(before)}tea pot`, { block: ['tea pot'] })).toEqual(['tea pot']);
  expect(analyze('tea\npot', { block: ['tea pot'] }).words.map(({ score }) => score)).toEqual([1, 1]);
});
