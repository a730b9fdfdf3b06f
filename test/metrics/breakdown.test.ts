// The groups of spans, against reading each span's own text.
import fc from 'fast-check';
import { scoreByLength, scoreByWords, scoreSpans } from 'toxspan';
import { expect, test } from 'vitest';

const range = fc.tuple(fc.nat(12), fc.nat(12)).map(([a, b]) => ({ start: Math.min(a, b), end: Math.max(a, b) }));
const letters = fc.string({ unit: fc.constantFrom(...'aAİb \n\u00a0'), minLength: 12, maxLength: 12 });

test('a span is in the group that its own text puts it in', () => {
  fc.assert(
    fc.property(letters, fc.array(range), fc.array(range), (text, spans, found) => {
      const slowly = (belongs) => {
        const [wanted, kept] = [spans, found].map((side) =>
          side.filter(({ start, end }) => belongs(text.slice(start, end))),
        );
        if (wanted.length + kept.length === 0) return { posts: 0, f1: null };
        return { posts: 1, f1: scoreSpans([{ text, spans: wanted }], [kept]).f1 };
      };
      const group = (part) => Math.min(3, part.match(/\S+/g)?.length ?? 1);
      expect(scoreByLength([{ text, spans }], [found], { from: [1, 2, 3] })).toMatchObject(
        [1, 2, 3].map((length) => slowly((part) => group(part) === length)),
      );
      const words = ['a', 'a b', 'İa'.toLowerCase(), ''];
      const listed = (part) => words.includes(part.trim().toLowerCase());
      expect(scoreByWords([{ text, spans }], [found], words)).toEqual({
        listed: slowly(listed),
        others: slowly((part) => !listed(part)),
      });
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a post with 50,000 nested spans is scored', () => {
  const text = 'Ab '.repeat(50_000);
  const spans = Array.from({ length: 50_000 }, (_, i) => ({ start: 3 * i, end: text.length }));
  expect(scoreByLength([{ text, spans }], [spans]).map(({ f1 }) => f1)).toEqual([1, 1, 1]);
  expect(scoreByWords([{ text, spans }], [spans], ['ab']).listed).toEqual({ posts: 1, f1: 1 });
});
