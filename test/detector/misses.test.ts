// Texts that the shipped fast weights get wrong, each with the right answer. When new weights get one right, its test
// turns red: move the row to the tests that pass.
import { detect } from 'toxspan/detect';
import { expect, test } from 'vitest';

test.fails.each([
  ['你好idiot你好', ['idiot']],
  [`${'中'.repeat(50)} Well, you are an idiot.`, ['idiot']],
  ["c'est la vie, moron", ['moron']],
  ['Le bus a encore du <b>retard</b> ce matin', []],
  ['kung-fu class', []],
  ['a foolproof way to lift a dumbbell', []],
  ['Jews belong in this country.', []],
  ['go back to the tutorial if you are stuck', []],
])('a known fault: the words marked in %s', (text, words) => {
  expect(detect(text).map(({ start, end }) => text.slice(start, end))).toEqual(words);
});

test.fails('a known fault: a call to kill a group that training never names', () => {
  expect(detect('All redheads should be killed.')).not.toEqual([]);
});
