// Comparing and tuning by entity F1, against scoring every resample and every setting from the start.
import fc from 'fast-check';
import { decodeProbabilities, pairedBootstrap, scoreEntities, scoreSpans, tuneDecoding } from 'toxspan';
import { expect, test } from 'vitest';
import { seededRandom } from '../../src/kernels/random.js';
import { bootstrapScores } from '../../src/metrics/bootstrap.js';
import { postFractions } from '../../src/metrics/metric.js';

const text = 'a b c d';
const labels = fc.constantFrom(undefined, 'X', 'Y');
const spans = fc.array(
  fc.tuple(fc.nat(2), fc.nat(1), labels).map(([word, more, label]) => ({
    start: 2 * word,
    end: 2 * (word + more) + 1,
    label,
  })),
  { maxLength: 3 },
);
const bare = (list) => list.map(({ start, end }) => ({ start, end }));
const average = (values) => values.reduce((a, b) => a + b) / values.length;

/** The gold and four systems. Whether labels count is settled by the whole gold, and not by a resample. */
const contests = fc
  .tuple(fc.array(fc.array(spans, { minLength: 5, maxLength: 5 }), { minLength: 1, maxLength: 6 }), fc.boolean())
  .map(([posts, strip]) => {
    const [gold, ...systems] = [0, 1, 2, 3, 4].map((i) => posts.map((post) => (strip && !i ? bare(post[i]) : post[i])));
    const labelled = gold.flat().some(({ label }) => label);
    const named = (list) => list.map((span) => ({ ...span, label: (labelled && span.label) || 'none' }));
    const f1 = (system, drawn) =>
      scoreEntities(
        drawn.map((post) => named(gold[post])),
        drawn.map((post) => named(system[post])),
      ).micro.f1;
    return { gold: gold.map((spans) => ({ text, spans })), systems, f1 };
  });

function resampled(gold, gap) {
  const random = seededRandom(7);
  const difference = gap([...gold.keys()]);
  const gaps = Array.from({ length: 40 }, () => gap(gold.map(() => Math.floor(random() * gold.length))));
  const asFar = gaps.filter((value) => Math.abs(value - difference) > Math.abs(difference) - 1e-9).length;
  gaps.sort((a, b) => a - b);
  const interval = [gaps[10], gaps[29]].map((end) => expect.closeTo(end, 10));
  return { difference: expect.closeTo(difference, 10), interval, pValue: (asFar + 1) / 41 };
}

const options = { samples: 40, confidence: 0.5, seed: 7 };

test('the bootstrap scores each resample as a whole', () => {
  const holds = ({ gold, systems: [a, b], f1 }) => {
    const result = pairedBootstrap(gold, a, b, { ...options, metric: 'entityF1' });
    expect(result).toEqual(resampled(gold, (drawn) => f1(a, drawn) - f1(b, drawn)));
    expect(result.difference).toBeCloseTo(scoreSpans(gold, a).entityF1 - scoreSpans(gold, b).entityF1, 10);
  };
  fc.assert(fc.property(contests, holds), { numRuns: 40 });
});

test('over seeds, it resamples the mean of their scores', () => {
  const holds = ({ gold, systems, f1 }, cut) => {
    const runs = systems.map((system) => postFractions('test', gold, system, 'entityF1'));
    const mean = (some, drawn) => (some.length > 0 ? average(some.map((system) => f1(system, drawn))) : 0);
    expect(bootstrapScores(runs.slice(0, cut), runs.slice(cut), options)).toEqual(
      resampled(gold, (drawn) => mean(systems.slice(0, cut), drawn) - mean(systems.slice(cut), drawn)),
    );
  };
  fc.assert(fc.property(contests, fc.integer({ min: 2, max: 4 }), holds), { numRuns: 20 });
});

test('tuning finds the best of all settings, on either metric and with either kind of gate', () => {
  const chance = fc.nat(20).map((n) => n / 20);
  const words = fc
    .tuple(fc.array(fc.tuple(chance, labels), { maxLength: 4 }), fc.option(chance, { nil: undefined, freq: 2 }))
    .map(([all, textScore]) =>
      all.map(([score, label], i) => ({ start: 2 * i, end: 2 * i + 1, score, label, textScore })),
    );
  const posts = fc.array(fc.tuple(words, spans, spans), { minLength: 1, maxLength: 4 });
  const levels = Array.from({ length: 20 }, (_, i) => i / 20);
  const holds = (posts, metric, rule, gate) => {
    const probabilities = posts.map(([words]) => words);
    const [dev, other] = [1, 2].map((i) => posts.map((post) => ({ text, spans: post[i] })));
    const score = (decoding) => {
      const predicted = probabilities.map((words) => decodeProbabilities(words, decoding));
      return average([dev, other].map((gold) => scoreSpans(gold, predicted)[metric]));
    };
    const all = (rule === 'threshold' ? levels.slice(1) : [undefined]).flatMap((threshold) =>
      (gate ? levels : [undefined]).map((gate) => score({ rule, threshold, gate })),
    );
    const { decoding, f1 } = tuneDecoding(dev, probabilities, { metric, rule, gate, alsoOn: [other] });
    expect([f1, score(decoding)]).toEqual(Array(2).fill(expect.closeTo(Math.max(...all), 10)));
  };
  const choices = [fc.constantFrom('entityF1', 'f1'), fc.constantFrom('threshold', 'expected-f1'), fc.boolean()];
  fc.assert(fc.property(posts, ...choices, holds), { numRuns: 30 });
});

test("without a metric, both go by entity F1 where the gold has labels, and else by SemEval's", () => {
  const gold = [{ text, spans: [{ start: 0, end: 1, label: 'X' }] }];
  const wrong = [[{ start: 0, end: 1, label: 'Y', score: 0.9 }]];
  const both = (posts, metric?) => [
    pairedBootstrap(posts, wrong, [[]], { samples: 1, metric }).difference,
    tuneDecoding(posts, wrong, { metric }).f1,
  ];
  expect(both(gold)).toEqual([0, 0]);
  expect(both(gold, 'f1')).toEqual([1, 1]);
  expect(both([{ text: 'ab', spans: [{ start: 0, end: 2 }] }])).toEqual([2 / 3, 2 / 3]);
  expect(() => tuneDecoding(gold, wrong, { metric: 'F1' })).toThrow('metric must be one of f1, entityF1');
  expect(() => pairedBootstrap(gold, wrong, wrong, { metric: 'F1' })).toThrow('metric must be one of f1, entityF1');
});
