// From the corpus's texts to what each word and text is taught.
import { expect, test } from 'vitest';
import { Dictionary } from '../../../src/detector/reading/dictionary.js';
import { Reader } from '../../../src/detector/reading/reader.js';
import { exampleOf, packed } from '../../../src/detector/training/examples.js';
import { lessonsOf } from '../../../src/detector/training/lessons.js';
import { withTeachers } from '../../../src/detector/training/teachers.js';
import { parseLine } from '../../../src/detector/training/written/lines.js';
import { seededRandom } from '../../../src/kernels/random.js';

const dictionary = new Dictionary([], new Int8Array(), new Int8Array());
const lessonOf = (line) => lessonsOf(new Reader(dictionary), new Map(), parseLine(line))[0];

test('an insult lies on its own word, and a threat on its clause', () => {
  const { words } = lessonOf('ti|you ⟦i:worm⟧, we will ⟦t:hurt⟧ you. bye');
  const having = (name) => words.filter(({ attributes }) => attributes[name] > 0.5).map(({ key }) => key);
  expect([having('insult'), having('threat')]).toEqual([['worm'], ['we', 'will', 'hurt', 'you']]);
  expect(words[0].attributes).toEqual({ toxicity: 0, insult: 0, profanity: 0, threat: 0 });
});

test('in a pack, each text keeps its labels on its own words', () => {
  const { text, spans } = exampleOf(dictionary, ['|good morning', 'i|you ⟦worm⟧'].map(lessonOf));
  const insults = spans.filter(({ label }) => label === 'insult');
  expect(insults.map(({ start, end, score }) => [text.slice(start, end), score])).toEqual([
    ['good morning', 0],
    ['you worm', 0.9],
  ]);
});

test('packs hold every lesson once, one to four each', () => {
  const lessons = Array.from({ length: 200 }, (_, i) => ({ ...lessonOf('|good morning'), source: `${i}` }));
  const packs = packed(lessons, seededRandom(1));
  expect(packs.flat().sort((a, b) => a.source - b.source)).toEqual(lessons);
  expect(new Set(packs.map(({ length }) => length))).toEqual(new Set([1, 2, 3, 4]));
});

test('a teacher fills in what is unknown and has half a say in toxicity, but none on hate or other languages', async () => {
  const teacher = async (texts) => texts.map(() => ({ toxic: 0.2, obscene: 0.3, threat: 0.4, severe_toxic: 1 }));
  const rows = [
    { attributes: { toxicity: 0.8, threat: 0 } },
    { attributes: { toxicity: 0.9, identityAttack: 1 } },
    { attributes: { toxicity: 0.8 }, language: 'de' },
  ].map((row) => ({ text: 'x', source: 'forum', ...row }));
  expect((await withTeachers(rows, { texts: [teacher] })).map(({ attributes }) => attributes)).toEqual([
    { toxicity: 0.5, profanity: 0.3, threat: 0 },
    rows[1].attributes,
    rows[2].attributes,
  ]);
  await expect(withTeachers(rows, { texts: [async () => [{ POSITIVE: 1 }]] })).rejects.toThrow('but has POSITIVE');
});
