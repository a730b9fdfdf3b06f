import fc from 'fast-check';
import { decodeProbabilities, offsetF1, scoreSpans, tokenize, tuneDecoding } from 'toxspan';
import { expect, test } from 'vitest';
import { averageOpinions } from '../../src/decoding/average.js';
import { expectedF1s } from '../../src/decoding/expected-f1.js';
import { softSpans } from '../../src/decoding/soft-spans.js';
import { labellings } from '../../src/pipeline/training/data.js';
import { parseSettings } from '../../src/pipeline/training/settings.js';
import { spanProbabilities } from '../../src/steps/heads/span-probabilities.js';

const chance = fc.nat(20).map((n) => n / 20);

/** Words with one character between each two. */
const wordsOf = (lengths) =>
  fc.array(fc.tuple(lengths, chance), { maxLength: 6 }).map((pairs) => {
    let end = -1;
    return pairs.map(([length, score]) => {
      end += 1 + length;
      return { start: end - length, end, score };
    });
  });
const words = wordsOf(fc.integer({ min: 1, max: 9 }));

const textOf = (list) => list.map(({ start, end }) => 'x'.repeat(end - start)).join(' ');
const subsets = (list) => Array.from({ length: 2 ** list.length }, (_, bits) => list.filter((_, i) => (bits >> i) & 1));
const offsets = (list) => list.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, i) => start + i));
const inside = (list, spans) =>
  list.filter((word) => spans.some(({ start, end }) => start <= word.start && word.end <= end));

function enumerate(all, marked) {
  return subsets(all).reduce((sum, gold) => {
    const weight = all.reduce((product, word) => product * (gold.includes(word) ? word.score : 1 - word.score), 1);
    return sum + weight * offsetF1(offsets(marked), offsets(gold));
  }, 0);
}

test('the expected F1 is that of enumerating every gold set', () => {
  fc.assert(
    fc.property(words, (list) => {
      for (const [count, f1] of expectedF1s(list).entries())
        expect(f1).toBeCloseTo(enumerate(list, list.slice(0, count)), 6);
    }),
  );
});

test('among words of one length, no set has a better expected F1, the empty one included', () => {
  fc.assert(
    fc.property(wordsOf(fc.constant(4)), (list) => {
      const best = Math.max(...subsets(list).map((marked) => enumerate(list, marked)));
      expect(enumerate(list, inside(list, decodeProbabilities(list, { rule: 'expected-f1' })))).toBeCloseTo(best, 6);
    }),
    { numRuns: 40 },
  );
});

test('expected F1 marks a word below one half, or nothing, and copes with a long text', () => {
  const decode = (scores) =>
    decodeProbabilities(
      scores.map((score, i) => ({ start: 5 * i, end: 5 * i + 4, score })),
      { rule: 'expected-f1' },
    ).map(({ start }) => start / 5);
  expect(decode([0.45, 0, 0.45])).toEqual([0, 2]);
  expect(decode([0.2, 0, 0.2])).toEqual([]);
  expect(decode(Array.from({ length: 20_000 }, (_, i) => (i % 100 ? 1e-4 : 1)))).toHaveLength(200);
});

test('a gate alone decides whether there are spans', () => {
  fc.assert(
    fc.property(words, chance, fc.constantFrom({ threshold: 0.6 }, { rule: 'expected-f1' }), (list, gate, rule) => {
      expect(decodeProbabilities(list, { ...rule, gate }).length > 0).toBe(list.some(({ score }) => score >= gate));
    }),
  );
});

test('a threshold marks just the words that reach it, and joins neighbours of one label', () => {
  fc.assert(
    fc.property(words, chance, (list, threshold) => {
      expect(inside(list, decodeProbabilities(list, { threshold }))).toEqual(
        list.filter(({ score }) => score >= threshold),
      );
    }),
  );
  const list = ['a', 'a', 'b'].map((label, i) => ({ start: 2 * i, end: 2 * i + 1, label, score: 0.7 + i / 10 }));
  expect(decodeProbabilities(list)).toEqual([{ ...list[1], start: 0 }, list[2]]);
});

test('bad probabilities and options are refused', () => {
  expect(() => decodeProbabilities([{ start: 0, end: 1, score: 2 }])).toThrow(/score 2, not a probability/);
  expect(() => decodeProbabilities([], { rule: 'expected-f1', threshold: 0.5 })).toThrow(/takes no threshold/);
  expect(() => decodeProbabilities([], { treshold: 0.5 })).toThrow(/unknown option/);
});

test('an average gives each character the weighted mean, whatever the words', () => {
  fc.assert(
    fc.property(
      fc.array(fc.tuple(words, fc.integer({ min: 1, max: 3 })), { minLength: 1, maxLength: 3 }),
      (members) => {
        const at = (list, index) => list.find(({ start, end }) => start <= index && index < end)?.score ?? 0;
        const [opinions, weights] = [0, 1].map((part) => members.map((member) => member[part]));
        const pieces = averageOpinions('x'.repeat(60), opinions, weights);
        for (let index = 0; index < 60; index++) {
          const sum = members.reduce((total, [list, weight]) => total + weight * at(list, index), 0);
          expect(at(pieces, index)).toBeCloseTo(sum / weights.reduce((a, b) => a + b), 10);
        }
      },
    ),
  );
});

test('soft spans train as the threshold would decode, at every cut-off', () => {
  const settings = parseSettings('test', { softTargets: true });
  fc.assert(
    fc.property(words, (list) => {
      const text = textOf(list);
      let threshold = 0;
      for (const { spans, weight } of labellings({ text, tokens: tokenize(text) }, softSpans(list), settings)) {
        threshold += weight;
        const ranges = (found) => found.map(({ start, end }) => [start, end]);
        expect(ranges(spans)).toEqual(ranges(decodeProbabilities(list, { threshold: threshold - 1e-9 })));
      }
      expect(threshold).toBeCloseTo(1);
    }),
  );
});

test('tuning finds the best threshold and gate for the mean of two labellings', () => {
  const post = fc.tuple(words, fc.nat(63), fc.nat(63));
  fc.assert(
    fc.property(fc.array(post, { minLength: 1, maxLength: 3 }), (posts) => {
      const golds = [1, 2].map((side) =>
        posts.map((row) => ({ text: textOf(row[0]), spans: row[0].filter((_, i) => (row[side] >> i) & 1) })),
      );
      const probabilities = posts.map(([list]) => list);
      const score = (decoding) => {
        const predicted = probabilities.map((list) => decodeProbabilities(list, decoding));
        return (scoreSpans(golds[0], predicted).f1 + scoreSpans(golds[1], predicted).f1) / 2;
      };
      const { decoding, f1 } = tuneDecoding(golds[0], probabilities, { gate: true, alsoOn: [golds[1]] });
      expect(score(decoding)).toBeCloseTo(f1, 10);
      for (const threshold of [0.05, 0.3, 0.5, 0.95])
        for (const gate of [0, 0.25, 0.6, 0.95]) expect(score({ threshold, gate })).toBeLessThanOrEqual(f1 + 1e-10);
    }),
    { numRuns: 20 },
  );
});

test("a token's probability under a span model is the sum over the spans that cover it", () => {
  const scores = fc.array(fc.integer({ min: -9, max: 1 }), { minLength: 36, maxLength: 36 });
  fc.assert(
    fc.property(scores, (logits) => {
      const document = { text: 'a b c d', tokens: tokenize('a b c d') };
      const found = spanProbabilities(
        { scores: { data: Float32Array.from(logits), shape: [4, 3, 3] }, labels: ['x', 'y'] },
        document,
      );
      for (let token = 0; token < 4; token++) {
        let sum = 0;
        for (let first = 0; first <= token; first++) {
          for (let last = token; last < Math.min(4, first + 3); last++) {
            const [none, x, y] = logits.slice(3 * (3 * first + last - first)).map(Math.exp);
            sum += (x + y) / (none + x + y);
          }
        }
        expect(found[token].score).toBeCloseTo(Math.min(1, sum), 6);
      }
    }),
  );
});
