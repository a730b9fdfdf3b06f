import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quoting } from '../../../src/datasets/public/quoting.js';

test('a text quotes a post if a plain search finds half of the post in it', () => {
  const words = fc.array(fc.constantFrom('a', 'b'), { maxLength: 30, size: 'max' });
  const answers = new Set();
  const property = fc.property(fc.array(words, { maxLength: 3 }), words, (posts, text) => {
    const expected = posts.some((post) => {
      const size = Math.min(8, post.length);
      const found = (first) =>
        first + size <= post.length && text.join('').includes(post.slice(first, first + size).join(''));
      const covered = post.filter((_, at) => post.some((_, first) => first <= at && at < first + size && found(first)));
      return post.length >= 5 && 2 * covered.length >= post.length;
    });
    answers.add(expected);
    expect(quoting(posts.map((post) => post.join(' ')))(`"${text.join(', ').toUpperCase()}"`)).toBe(expected);
  });
  fc.assert(property, { numRuns: 300 });
  expect(answers.size).toBe(2);
});
