import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  offsetF1,
  pairedBootstrap,
  scoreByLength,
  scoreByWords,
  scoreSpans,
  semevalF1,
} from '../../src/metrics/index.js';

/** The spans of the first place at which each phrase stands. */
const find = (text, ...phrases) =>
  phrases.map((phrase) => ({ start: text.indexOf(phrase), end: text.indexOf(phrase) + phrase.length }));
const post = (text, ...phrases) => ({ text, spans: find(text, ...phrases) });

describe('offsetF1 and semevalF1', () => {
  test.each([
    [[0, 1, 4, 5], [0, 1, 6], 4 / 7],
    [[], [], 1],
    [[], [1], 0],
    [[1], [], 0],
    [[2, 1, 1], [1, 2], 1],
  ])('%j against %j', (predicted, gold, f1) => expect(offsetF1(predicted, gold)).toBe(f1));

  test('is the mean over posts', () => expect(semevalF1([[], [1], [1]], [[], [2], [1, 2, 3]])).toBe(0.5));

  test('refuses what would score as nonsense', () => {
    expect(() => semevalF1([[1]], [])).toThrow('gold has 0 entries, but predicted has 1');
    expect(() => semevalF1([], [])).toThrow('no posts');
    expect(() => semevalF1([1, 2], [1, 2])).toThrow('a list of whole offsets');
    expect(() => offsetF1([{ start: 0, end: 1 }], [0])).toThrow('use scoreSpans');
    expect(() => offsetF1([0], [Number.NaN])).toThrow('gold must be');
  });
});

describe('scoreSpans', () => {
  test('agrees with sets of code points, whatever overlaps', () => {
    const ranges = fc.array(fc.tuple(fc.nat(8), fc.nat(8)), { maxLength: 3 });
    const characters = fc.array(fc.constantFrom('a', ' ', '🙂'), { minLength: 8, maxLength: 8 });
    fc.assert(
      fc.property(fc.array(fc.tuple(characters, ranges, ranges), { minLength: 2 }), (posts) => {
        const toSpans = (text, list) =>
          list.map((ends) => {
            const [start, end] = ends.toSorted().map((point) => text.slice(0, point).join('').length);
            return { start, end };
          });
        const toOffsets = (list) => [...Array(8).keys()].filter((i) => list.some(([a, b]) => i >= a !== i >= b));
        const each = posts.map(([, gold, found]) => offsetF1(toOffsets(found), toOffsets(gold)));
        const mean = each.reduce((a, b) => a + b) / each.length;
        const variance = each.reduce((sum, f1) => sum + (f1 - mean) ** 2, 0) / (each.length - 1);
        const gold = posts.map(([text, list]) => ({ text: text.join(''), spans: toSpans(text, list) }));
        const scores = scoreSpans(
          gold,
          posts.map(([text, , list]) => toSpans(text, list)),
        );
        expect(scores.f1).toBeCloseTo(mean, 12);
        expect(scores.standardError).toBeCloseTo(Math.sqrt(variance / each.length), 12);
        expect(scores.emptyF1).toBe(
          scoreSpans(
            gold,
            gold.map(() => []),
          ).f1,
        );
      }),
    );
  });

  test('gives precision, recall and the error that scipy.stats.sem gives', () => {
    const gold = [post('big fool', 'fool'), post('hello'), post('idiot', 'idiot')];
    expect(scoreSpans(gold, [find('big fool', 'big fool'), [], []])).toMatchObject({
      posts: 3,
      f1: expect.closeTo(5 / 9),
      standardError: expect.closeTo(0.293972, 6),
      precision: 0.5,
      recall: 2 / 3,
      emptyF1: 1 / 3,
      entityF1: 0,
    });
  });

  test('names the post whose span lies outside its text', () => {
    expect(() => scoreSpans([post('a'), post('b')], [[], [{ start: 0, end: 5 }]])).toThrow(
      /post 1: predicted: .*outside/,
    );
  });
});

describe('breakdowns', () => {
  const gold = [post('Idiot, you big fool', 'Idiot', 'big fool'), post('a jerk', 'jerk'), post('hello')];
  const predicted = [find(gold[0].text, 'Idiot', 'you big fool'), [], []];

  test('by length, leaving out posts with no span of that length', () => {
    expect(scoreByLength(gold, predicted)).toEqual([
      { words: '1', posts: 2, f1: 0.5 },
      { words: '2-4', posts: 1, f1: 0.8 },
      { words: '5+', posts: 0, f1: null },
    ]);
    expect(scoreByLength(gold, predicted, { from: [3] })).toEqual([{ words: '3+', posts: 1, f1: 0 }]);
    expect(() => scoreByLength(gold, predicted, { from: [2, 2] })).toThrow('rising whole numbers');
  });

  test('by word list, in any letter case', () => {
    expect(scoreByWords(gold, predicted, ['idiot'])).toEqual({
      listed: { posts: 1, f1: 1 },
      others: { posts: 2, f1: 0.4 },
    });
  });
});

describe('pairedBootstrap', () => {
  const gold = Array.from({ length: 400 }, () => post('fool', 'fool'));
  const rightOn = (from, to) => gold.map(({ spans }, index) => (index >= from && index < to ? spans : []));

  test('matches the normal approximation', () => {
    // The first system alone is right on 60 posts, and the second alone on 40.
    const { difference, interval, pValue } = pairedBootstrap(gold, rightOn(0, 200), rightOn(60, 240));
    const margin = 1.96 * Math.sqrt((0.25 - 0.05 ** 2) / 400);
    expect(difference).toBe(0.05);
    expect(interval).toEqual([expect.closeTo(0.05 - margin, 2), expect.closeTo(0.05 + margin, 2)]);
    expect(pValue).toBeCloseTo(0.05, 2);
  });

  test('finds no difference between a system and itself', () => {
    const result = pairedBootstrap(gold, rightOn(0, 200), rightOn(0, 200), { samples: 100 });
    expect(result).toEqual({ difference: 0, interval: [0, 0], pValue: 1 });
  });

  test('repeats with its seed', () => {
    const run = (seed) => pairedBootstrap(gold, rightOn(0, 200), rightOn(60, 250), { seed, samples: 200 });
    expect(run(3)).toEqual(run(3));
    expect(run(3)).not.toEqual(run(4));
  });

  test.each([{ samples: 0 }, { samples: 1e9 }, { confidence: 95 }, { seed: 0.5 }])('refuses %j', (options) => {
    expect(() => pairedBootstrap(gold, rightOn(0, 1), rightOn(0, 1), options)).toThrow(Object.keys(options)[0]);
  });
});
