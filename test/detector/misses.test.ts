// Texts that the shipped fast weights get wrong, each with the right answer. When new weights get one right, its test
// turns red: move the row to the tests that pass.
import { detect } from 'toxspan/detect';
import { expect, test } from 'vitest';

test.fails.each([
  ['你好idiot你好', ['idiot']],
  ['a foolproof way to lift a dumbbell', []],
  ['Jews belong in this country.', []],
  ['go back to the tutorial if you are stuck', []],
])('a known fault: the words marked in %s', (text, words) => {
  expect(detect(text).map(({ start, end }) => text.slice(start, end))).toEqual(words);
});

test.fails('a known fault: a rude stem with an ending, in a user name', () => {
  expect(detect('dickerhugger', { username: true })).not.toEqual([]);
});

test.fails('a known fault: a call to kill a group that training never names', () => {
  expect(detect('All redheads should be killed.')).not.toEqual([]);
});
