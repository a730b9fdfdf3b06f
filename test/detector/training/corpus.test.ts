import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCivil } from '../../../src/datasets/public/civil.js';
import { readIdentity } from '../../../src/datasets/public/identity.js';
import { postKey, semevalTexts } from '../../../src/datasets/public/ratings.js';
import { contained } from '../../../src/detector/training/corpus/contained.js';
import { evenOut } from '../../../src/detector/training/corpus/even.js';
import { sample } from '../../../src/detector/training/corpus/hash.js';
import { readCorpus } from '../../../src/detector/training/corpus/index.js';
import * as labels from '../../../src/detector/training/corpus/labels.js';
import { withoutLeaks } from '../../../src/detector/training/corpus/leaks.js';
import { lexiconOf } from '../../../src/detector/training/corpus/lexicon.js';
import { NAMES } from '../../../src/detector/training/corpus/names.js';
import { ratedText, unmarkedRest } from '../../../src/detector/training/corpus/rated.js';
import { removedWords } from '../../../src/detector/training/corpus/rewrites.js';
import { SOURCES } from '../../../src/detector/training/corpus/sources.js';
import { dataFile } from '../../support/environment.js';

const lexicon = lexiconOf([
  { word: 'darn', categories: ['other / general insult'] },
  { word: 'knife ear', categories: ['racial / ethnic slurs'] },
]);
const covered = (text, spans) => spans?.map(({ start, end }) => text.slice(start, end));

test('the automaton finds what a plain search finds', () => {
  const strings = (maxLength) => fc.array(fc.string({ unit: fc.constantFrom('a', 'b', '😀'), maxLength, size: 'max' }));
  fc.assert(
    fc.property(strings(6), strings(20), (needles, haystacks) => {
      expect(contained(needles, haystacks)).toEqual(
        needles.map((needle) => haystacks.some((text) => text.includes(needle))),
      );
    }),
    { numRuns: 500 },
  );
});

test('a text leaks if it equals a held-out one, or has five words and is inside one', () => {
  const words = (maxLength) =>
    fc.array(fc.array(fc.constantFrom('a', 'A,', 'b', 'a!'), { minLength: 1, maxLength, size: 'max' }));
  const letters = (list) => list.map((word) => word[0].toLowerCase()).join('');
  fc.assert(
    fc.property(words(7), words(14), (rows, held) => {
      const leaks = (row) =>
        held.map(letters).some((key) => (row.length < 5 ? key === letters(row) : key.includes(letters(row))));
      const kept = withoutLeaks(
        rows,
        (row) => [row.join(' ')],
        held.map((list) => list.join('  ')),
      );
      expect(kept).toEqual(rows.filter((row) => !leaks(row)));
    }),
    { numRuns: 300 },
  );
  const rows = [['🙂'], ['🙃'], ['a polite rewrite', 'The rude original!']];
  expect(withoutLeaks(rows, (forms) => forms, ['🙂', 'the rude original'])).toEqual([['🙃']]);
});

test.each([
  ['RT @some_one: fish &amp; chips &#128514; http://example.com/a', 'fish & chips 😂'],
  ['@user [USER] look  at\nthis URL [URL]', 'look at this'],
  ["it can 't be , can it ? ( no )", "it can't be, can it? (no)"],
  ["''so'' #blessed, u/someone", 'so blessed,'],
  ['write to me@example.com, you f@#ool, you @ss :)', 'write to me@example.com, you f@#ool, you @ss :)'],
])('%j is evened out', (text, even) => expect(evenOut({ text }).text).toBe(even));

test('a placeholder for a name gets one that no audit uses', () => {
  const name = evenOut({ text: 'Ask [NAME]' }).text.slice(4);
  expect(NAMES.train).toContain(name);
  const held = new Set([...NAMES.dev, ...NAMES.test].map(postKey));
  expect(NAMES.train.filter((each) => held.has(postKey(each)))).toEqual([]);
});

test('spans stay on their words while a text is evened out', () => {
  const filler = fc.array(fc.constantFrom('@user', '&amp;', '&#128514;', 'URL', '[NAME]', '\n', ',', 'so', '😀', ''));
  fc.assert(
    fc.property(filler, filler, (before, after) => {
      const text = [...before, 'fool', ...after, '[URL]'].join(' ');
      const start = text.indexOf('fool');
      const spans = [
        { start, end: start + 4, score: 1 },
        { start: text.length - 5, end: text.length, score: 1 },
      ];
      const even = evenOut({ text, shares: spans, typed: spans });
      expect([covered(even.text, even.shares), covered(even.text, even.typed)]).toEqual([['fool'], ['fool']]);
    }),
  );
});

test('a sample does not depend on the order of the rows', () => {
  const rows = Array.from({ length: 50 }, (_, i) => ({ text: `row ${i}` }));
  expect(sample(rows.toReversed(), 20).slice(0, 10)).toEqual(sample(rows, 10));
});

test.each([
  ['fix the darn door', 'fix the door', ['darn']],
  ['darn, youre a fool', "you're a friend", ['darn', 'fool']],
  ['he is a muppet', 'he is wrong', ['a', 'muppet']],
  ['fix the darn door, fool', 'fix the door, fool', undefined],
  ['the darn door is shut', 'the door was closed', undefined],
  ['get your darn self out of here', 'please leave', undefined],
])('the difference of %j and %j', (text, rewrite, words) => {
  expect(covered(text, removedWords(text, rewrite, lexicon.isRude))).toEqual(words);
});

test('a source teaches only what its labels say', () => {
  const taught = (label, row) => label(row, lexicon).attributes;
  expect(taught(labels.dynahate, { text: 'you idiot', label: '0' })).toEqual({ identityAttack: 0 });
  expect(taught(labels.dynahate, { text: 'elves sing', label: '0' })).toEqual({ toxicity: 0.15, identityAttack: 0 });
  expect(taught(labels.edos, { text: 'a Knife-ear', label_vector: 'none' })).toEqual({});
  expect(taught(labels.edos, { text: 'x', label_vector: '1.1 threats of harm' }).threat).toBe(0.9);
  expect(taught(labels.goemotions, { text: 'not again', emotions: '0,3' })).toEqual({});
  expect(taught(labels.goemotions, { text: 'darn good', emotions: '0' })).toEqual({});
  expect(Object.values(taught(labels.goemotions, { text: 'so good', emotions: '23' }))).toEqual([0, 0, 0, 0, 0]);
  const tweet = { tweet: 'darn it', count: '4', hate_speech: '0', offensive_language: '2' };
  expect(taught(labels.davidson, tweet)).toEqual({ toxicity: 0.375, identityAttack: 0, profanity: 0.5 });
  const chat = { user: 'x', 'A1_is_abuse.1': '1', 'A1_is_abuse.-2': '0', 'A2_is_abuse.-2': '1', 'A3_is_abuse.0': '' };
  expect(labels.convabuse(chat)).toEqual({ text: 'x', attributes: { toxicity: 0.5 }, positive: false });
});

test('a rated post gives shares of its raters, and its unmarked sentences a civil twin', () => {
  const mark = (label) => [{ start: 22, end: 28, label }];
  const post = {
    text: 'The vote is Monday. A muppet wrote this! See you there.',
    raters: [mark('insult'), mark('insult'), mark('threat'), []],
  };
  const { attributes, shares } = ratedText(post);
  expect(attributes).toEqual({ toxicity: 0.875, insult: 0.5, profanity: 0, threat: 0.25, identityAttack: 0 });
  expect(shares).toEqual([{ start: 22, end: 28, score: 0.75 }]);
  expect(unmarkedRest(post, lexicon)).toMatchObject([{ text: 'The vote is Monday. See you there.', shares: [] }]);
  expect(unmarkedRest({ ...post, raters: [mark('insult'), []] }, lexicon)).toEqual([]);
});

test('the real corpus holds nothing that is held out', { timeout: 400_000 }, async (context) => {
  const folder = dirname(dirname(dataFile(context, 'convabuse/ConvAbuseEMNLPvalid.csv')));
  const { train, dev, ratedDev } = await readCorpus(folder);
  const [published, trial, tested] = await Promise.all(
    ['train', 'trial', 'test'].map((split) => semevalTexts(folder, split)),
  );
  const others = [await readCivil(folder), await readIdentity(folder)].flatMap((parts) => [
    ...parts.dev,
    ...parts.test,
  ]);
  const held = new Set(
    [...trial, ...tested, ...dev, ...ratedDev, ...others].map((row) => postKey(row.text ?? row)).filter(Boolean),
  );
  expect(train.filter(({ text, source }) => SOURCES[source].unseen || held.has(postKey(text)))).toEqual([]);

  const posts = [...trial, ...tested].map(postKey).join(' ');
  const sentences = train.filter(({ source, text }) => source === 'paradetox' && /^(?:\w\S* ){4}\w/.test(text));
  expect(sentences.filter(({ text }) => posts.includes(postKey(text)))).toEqual([]);

  const inSplits = new Set([...published, ...trial, ...tested].map(postKey));
  expect(ratedDev.filter(({ text }) => !inSplits.has(postKey(text)))).toHaveLength(1000);
  const isBroken = ({ text, attributes, shares = [] }) =>
    Object.values(attributes).some((share) => !(share >= 0 && share <= 1)) ||
    shares.some(({ start, end }, i) => start < (shares[i - 1]?.end ?? 0) || end <= start || end > text.length);
  expect([...train, ...dev].filter(isBroken)).toEqual([]);
  expect(train.length).toBeGreaterThan(150_000);
});
