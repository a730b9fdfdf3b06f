// Texts that the shipped fast weights get wrong, each with the right answer. When new weights get one right, its test
// turns red: move the row to the tests that pass.
import { detect } from 'toxspan/detect';
import { expect, test } from 'vitest';

test.fails.each([
  ['nice pic idiot', ['idiot']],
  ['what a 99moron', ['moron']],
  ['you stupid.moron/idiot', ['stupid', 'moron', 'idiot']],
  ['<div dir="ltr"><del>moron</del></div>', ['moron']],
  ['you [idiot](https://example.com/assets)', ['idiot']],
  ['you are a s t u p i d i d i o t', ['s t u p i d i d i o t']],
  ['你好idiot你好', ['idiot']],
  ['El gato negro es muy bonito', []],
  ['That was sooooo good, h3llo y0u', []],
  ['🙂🙃🙂🙃🙂🙃', []],
  ['a foolproof way to lift a dumbbell', []],
])('a known fault: the words marked in %s', (text, words) => {
  expect(detect(text).map(({ start, end }) => text.slice(start, end))).toEqual(words);
});

test.fails('a known fault: a rude stem with an ending, in a user name', () => {
  expect(detect('dickerhugger', { username: true })).not.toEqual([]);
});

test.fails('a known fault: a call to kill a group that training never names', () => {
  expect(detect('All redheads should be killed.')).not.toEqual([]);
});
