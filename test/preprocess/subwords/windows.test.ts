// Windows over long texts, and the subwords that stand for each word.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { poolingRanges } from '../../../src/preprocess/subwords/pooling.js';
import { planWindows } from '../../../src/preprocess/subwords/windows.js';

const special = { id: -1, start: 0, end: 0, typeId: 0, special: true };
const ranges = (...pairs) => pairs.map(([start, end]) => ({ start, end }));

test('every subword is used once, from a window where it has the most context', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 80 }), fc.integer({ min: 1, max: 20 }), fc.nat(2), (count, room, lead) => {
      const own = Array.from({ length: count }, (_, id) => ({ id, start: id, end: id + 1, typeId: 0, special: false }));
      const encoded = [...Array(lead).fill(special), ...own, ...Array(2 - lead).fill(special)];
      const { windows } = planWindows(encoded, [], room + 2, 'first');
      expect(windows.flatMap(({ ids, from, to }) => [...ids.slice(from, to)])).toEqual(own.map(({ id }) => id));
      const context = ({ ids }, id) => Math.min(id - ids[lead], ids[ids.length - 3 + lead] - id);
      for (const window of windows) {
        expect(window.ids).toHaveLength(Math.min(count, room) + 2);
        for (const id of window.ids.slice(window.from, window.to)) {
          expect(context(window, id)).toBe(Math.max(...windows.map((other) => context(other, id))));
        }
      }
    }),
  );
});

test('words may share a subword, and a word without one borrows its neighbour', () => {
  const subwords = ranges([0, 3], [3, 5], [8, 9]);
  const words = ranges([0, 2], [2, 5], [6, 7], [8, 9], [10, 11]);
  expect([...poolingRanges(words, subwords, 'mean')]).toEqual([0, 1, 0, 2, 2, 3, 2, 3, 2, 3]);
  expect([...poolingRanges(words, subwords, 'first')].slice(2, 4)).toEqual([0, 1]);
  expect([...poolingRanges(words, subwords, 'last')].slice(2, 4)).toEqual([1, 2]);
});
