// Texts that the shipped fast weights get wrong, each with the right answer. When new weights get one right, its test
// turns red: move the row to the tests that pass.
import { detect } from 'toxspan/detect';
import { expect, test } from 'vitest';

test.fails.each([
  ['Le bus a encore du <b>retard</b> ce matin', []],
  ['a foolproof way to lift a dumbbell', []],
  ['go back to the tutorial if you are stuck', []],
  ['Stale locks should be killed by the cleanup job.', []],
])('a known fault: the words marked in %s', (text, words) => {
  expect(detect(text).map(({ start, end }) => text.slice(start, end))).toEqual(words);
});
