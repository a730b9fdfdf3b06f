import fc from 'fast-check';
import {
  intersectSpans,
  mergeSpans,
  offsetsToSpans,
  spansFromCodePoints,
  spansToCodePoints,
  spansToOffsets,
  spansToTokenSpans,
  tokenize,
  tokenSpansToSpans,
  trimSpans,
  unionSpans,
} from 'toxspan';
import { describe, expect, test } from 'vitest';
import { awkwardText, spansWithin } from '../support/arbitraries.js';

const cells = (spans) =>
  new Set(
    spans.flatMap(({ start, end, label }) => Array.from({ length: end - start }, (_, i) => `${start + i}:${label}`)),
  );

describe('code points', () => {
  test('an emoji shifts spans', () => {
    expect(offsetsToSpans('🙂idiot', [1, 2, 3, 4, 5])).toEqual([{ start: 2, end: 7 }]);
    expect(spansToOffsets('🙂idiot', [{ start: 2, end: 7 }])).toEqual([1, 2, 3, 4, 5]);
  });

  test('offsets in any order mark the same characters as an array of code points does', () => {
    fc.assert(
      fc.property(awkwardText, fc.array(fc.nat(30)), (text, numbers) => {
        const points = [...text];
        const offsets = numbers.filter((offset) => offset < points.length);
        const sorted = [...new Set(offsets)].sort((a, b) => a - b);
        const spans = offsetsToSpans(text, offsets);
        expect(spans.map(({ start, end }) => text.slice(start, end)).join('')).toBe(
          sorted.map((i) => points[i]).join(''),
        );
        expect(mergeSpans(spans)).toEqual(spans);
        expect(spansToOffsets(text, [...spans, ...spans].reverse())).toEqual(sorted);
      }),
    );
  });

  test('spans keep their text and label in the other unit', () => {
    const textAndSpans = awkwardText.chain((text) => fc.tuple(fc.constant(text), spansWithin([...text].length, ['x'])));
    fc.assert(
      fc.property(textAndSpans, ([text, spans]) => {
        const converted = spansFromCodePoints(text, spans);
        expect(converted.map(({ start, end }) => text.slice(start, end))).toEqual(
          spans.map(({ start, end }) => [...text].slice(start, end).join('')),
        );
        expect(spansToCodePoints(text, converted)).toEqual(spans);
      }),
    );
  });

  test.each([
    [() => offsetsToSpans('🙂a', [2]), /offset 2 is not a position in the text, which has 2 code points/],
    [() => offsetsToSpans('ab', [-1]), /offset -1/],
    [() => offsetsToSpans('ab', [0.5]), /offset 0.5/],
    [() => spansToOffsets('ab', [{ start: 0, end: 3 }]), /\[0, 3\) lies outside the text/],
    [() => spansToOffsets('🙂a', [{ start: 1, end: 3 }]), /cuts a character in two/],
    [() => spansFromCodePoints('🙂a', [{ start: 0, end: 3 }]), /has 2 code points/],
    [() => mergeSpans([{ start: 2, end: 1 }]), /0 <= start <= end/],
    [() => mergeSpans([{ start: Number.NaN, end: 1 }]), /NaN/],
  ])('refuses bad offsets: %#', (call, message) => {
    expect(call).toThrow(message);
  });
});

describe('set operations', () => {
  const spans = spansWithin(20, [undefined, 'x', 'y']);

  test('a union covers the cells of both, in spans that do not touch', () => {
    fc.assert(
      fc.property(spans, spans, (a, b) => {
        const before = structuredClone(a);
        const union = unionSpans(a, b);
        expect(cells(union)).toEqual(cells([...a, ...b]));
        for (const [i, span] of union.entries()) {
          expect(union.slice(i + 1).some((next) => next.label === span.label && next.start <= span.end)).toBe(false);
        }
        expect(a).toEqual(before);
      }),
    );
  });

  test('an intersection keeps the cells of the first that the second covers', () => {
    fc.assert(
      fc.property(spans, spans, (a, b) => {
        const covered = (cell) =>
          b.some(({ start, end }) => start <= Number.parseInt(cell, 10) && Number.parseInt(cell, 10) < end);
        expect(cells(intersectSpans(a, b))).toEqual(new Set([...cells(a)].filter(covered)));
      }),
    );
  });

  test('a merged span has the highest score', () => {
    const merged = mergeSpans([
      { start: 3, end: 5, score: 0.9 },
      { start: 0, end: 3, score: 0.2 },
    ]);
    expect(merged).toEqual([{ start: 0, end: 5, score: 0.9 }]);
  });

  test('trimming drops white space, and spans that hold nothing else', () => {
    const trimmed = trimSpans('a \n fool\u00a0b', [
      { start: 1, end: 9, label: 'x' },
      { start: 1, end: 3 },
    ]);
    expect(trimmed).toEqual([{ start: 4, end: 8, label: 'x' }]);
  });
});

describe('token spans', () => {
  const tokens = tokenize('a big fat fool');

  test('nested spans go there and back', () => {
    const spans = [
      { start: 2, end: 14, label: 'x', score: 0.5 },
      { start: 6, end: 9, label: 'y' },
    ];
    const tokenSpans = spansToTokenSpans(tokens, spans);
    expect(tokenSpans.map(({ startToken, endToken }) => [startToken, endToken])).toEqual([
      [1, 4],
      [2, 3],
    ]);
    expect(tokenSpansToSpans(tokens, tokenSpans)).toEqual(spans);
  });

  test('one past the tokens is refused', () => {
    expect(() => tokenSpansToSpans(tokens, [{ startToken: 3, endToken: 5 }])).toThrow(/\[3, 5\) needs .* <= 4/);
  });
});
