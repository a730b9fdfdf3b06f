import { expect, test } from 'vitest';
import { loadDictionary, saveDictionary } from '../../../src/detector/reading/dictionary-files.js';
import { Reader } from '../../../src/detector/reading/reader.js';
import { buildVocabulary } from '../../../src/detector/training/vocabulary.js';

const times = (count, text) => Array(count).fill(text);
const entry = (word, canonical = word) => ({ word, canonical: [canonical], severity: 2 });
const filler = Array.from({ length: 50_000 }, (_, i) => `q${i.toString(26).replace(/\d/g, (d) => 'qrstuvwxyz'[d])}`);

const { dictionary, core } = buildVocabulary({
  texts: [
    ...times(20, { text: 'you are a stupid', shares: [{ start: 10, end: 16, score: 0.9 }] }),
    ...times(20, { text: 'pass me a cracker 🙂', shares: [], attributes: { toxicity: 0 } }),
    ...times(2, { text: 'so stoopid', attributes: { toxicity: 1 } }),
    { text: 'brb zorq', attributes: { toxicity: 0 } },
  ],
  lexicon: [entry('zorblat'), entry('zorblatt', 'zorblat'), entry('zork'), entry('cracker')],
  names: ['Zorblut'],
  pretrained: [...filler, 'stupod', 'stoopid', 'phlebotomy'],
});
const readAs = (text) => new Reader(dictionary).read(text).map(({ id }) => dictionary.words[id]);

test("the lexicon's words are found behind disguises, but not those that civil texts use", () => {
  expect(readAs('z0rblat, zorblatt, z*rk')).toEqual(['zorblat', undefined, 'zorblat', undefined, 'zork']);
  expect(['stupid', 'zork', 'cracker'].map((word) => dictionary.isRude(dictionary.id(word)))).toEqual([
    true,
    true,
    false,
  ]);
  expect(readAs('stoopid')).toEqual(['stupid']);
});

test('past the words with vectors come only the harmless ones that look like disguises', () => {
  expect([core, dictionary.words.slice(core).toSorted()]).toEqual([48_000, ['stupod', 'zorblut', 'zorq']]);
  expect(dictionary.words.slice(0, core)).toContain('🙂');
});

test('a dictionary is saved whole', () => {
  const { words, rudeness, english } = loadDictionary(saveDictionary(dictionary));
  expect([words.join(), rudeness.join(), english.join()]).toEqual(
    [dictionary.words, dictionary.rudeness, dictionary.english].map((list) => list.join()),
  );
});
