import fc from 'fast-check';
import { loadAccurate } from 'toxspan/accurate';
import { analyze, censor, detect } from 'toxspan/detect';
import { expect, test } from 'vitest';

const username = true;
const marked = (text, options = {}) =>
  detect(text, { username, ...options }).map(({ start, end }) => text.slice(start, end));

test.each([
  ['xXidiotXx', 'idiot'],
  ['XXIDIOTXX', 'IDIOT'],
  ['youareanidiot99', 'idiot'],
  ['ZorblatIsAnIdiot', 'Idiot'],
  ['zorblatidiot', 'idiot'],
  ['the_1d10t_1987', '1d10t'],
  ['xXiDiOtXx', 'iDiOt'],
  ['@idiot.com', 'idiot'],
  ['i_d_i_o_t', 'i_d_i_o_t'],
  ['🙂xXіdіоtXx', 'іdіоt'],
  ['bigidiooooot', 'idiooooot'],
  ['TheTrueIdiot3', 'Idiot'],
])('%s is flagged', (handle, word) => {
  expect(marked(handle)).toEqual([word]);
});

test('names, places and plain words pass, and count as judged', () => {
  const handles =
    'Scunthorpe Dickerson john_hancock AnaLopez ana1990 yamashita cassandra88 MarcUnterberg therapist classicglass BíchNgọc xXshadowXx';
  for (const handle of handles.split(' '))
    expect([handle, analyze(handle, { username })]).toMatchObject([handle, { flagged: false, unscored: [] }]);
  expect(analyze('Иван_99', { username }).unscored).toEqual([{ start: 0, end: 4, reason: 'language' }]);
});

test('the lists find a word inside a handle, and a whole handle', () => {
  const block = ['zorblat', 'admin', 'spam.example.com'];
  const blocked = (text) => marked(text, { block, threshold: 1 });
  expect(['thez0rblatteam', 'RealAdmin1', 'badminton', 'spam.example.com'].map(blocked)).toEqual([
    ['z0rblat'],
    ['Admin'],
    [],
    ['spam.example.com'],
  ]);
  for (const entry of ['idiot', 'xXidiotXx']) expect(marked('xXidiotXx', { allow: [entry] })).toEqual([]);
  expect(marked('village_idiot', { allow: ['village_idiot'] })).toEqual([]);
  expect(marked('village_idiot', { allow: ['village idiot'] })).toEqual([]);
  expect(marked('xXidiotXx', { ignore: [{ start: 2, end: 7 }] })).toEqual([]);
  expect(censor('xXidiotXx', { username })).toBe('xX*****Xx');
});

test('any string has its words in order, and loses no letter', () => {
  const piece = fc.oneof(
    fc.constantFrom('idiot', 'X', '_', '1', '$', ' ', '\n', '\u0301', '\u200d', '\ud83d'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const handle = pieces.join('');
      const { words } = analyze(handle, { username });
      for (const [i, { start }] of words.entries()) expect(start).toBeGreaterThanOrEqual(words[i - 1]?.end ?? 0);
      const letters = (text) => text.replace(/[^a-z]/gi, '');
      expect(letters(words.map(({ text }) => text).join(''))).toBe(letters(handle));
    }),
  );
  expect(() => detect('a'.repeat(1001), { username })).toThrow('past the limit of 1000');
});

test('the accurate detector takes both options', async () => {
  const accurate = await loadAccurate();
  expect(accurate.censor('xXidiotXx', { username })).toBe('xX*****Xx');
  expect(accurate.censor('you <b>id</b>iot', { markup: 'html' })).toBe('you <b>**</b>***');
});
