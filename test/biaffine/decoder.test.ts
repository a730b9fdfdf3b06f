import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BiaffineSpanDecoder } from '../../src/biaffine/index.js';
import { MAX_SPAN_SCORES } from '../../src/common/limits.js';
import { describeTwins } from '../kernels/twins.js';

const LABELS = [...'abcdefgh'];
const list = (item, length) => fc.array(item, { minLength: length, maxLength: length });
const ties = fc.constantFrom(-1, 0, 1, 2, -Infinity);
const spread = fc.integer({ min: -4096, max: 4096 }).map((n) => n / 1024);
const extreme = fc.oneof(spread, fc.constantFrom(1e4, -1e4));

const problems = (maxLength, ...scores) =>
  fc
    .tuple(fc.integer({ min: 0, max: maxLength }), fc.constantFrom(2, 3, 4, 5, 9), fc.constantFrom(...scores))
    .chain(([length, classes, score]) =>
      fc.record({
        scores: list(list(list(score, classes), length), length),
        labels: fc.constant(LABELS.slice(0, classes - 1)),
        maxWidth: fc.option(fc.integer({ min: 1, max: 5 }), { nil: undefined, freq: 2 }),
        threshold: fc.option(fc.constantFrom(0, 0.11, 0.47, 0.93), { nil: undefined, freq: 2 }),
      }),
    );

function candidates({ scores, labels, maxWidth = Infinity, threshold }) {
  return scores.flatMap((row, first) =>
    row.flatMap((cell, last) => {
      const raw = Math.max(...cell.slice(1));
      const score = 1 / cell.reduce((total, other) => total + Math.exp(other - raw), 0);
      const passes = threshold === undefined ? raw > cell[0] : score >= threshold;
      if (last < first || last - first >= maxWidth || !passes) return [];
      const gain = threshold === undefined ? raw - cell[0] : score - threshold;
      return [{ startToken: first, endToken: last + 1, label: labels[cell.indexOf(raw, 1) - 1], score, raw, gain }];
    }),
  );
}

const overlap = (a, b) => a.startToken < b.endToken && b.startToken < a.endToken;
const holds = (a, b) => a.startToken <= b.startToken && b.endToken <= a.endToken;
const inTextOrder = (a, b) => a.startToken - b.startToken || a.endToken - b.endToken;

/** The paper's rule, word for word. */
function greedy(problem, nested) {
  const taken = [];
  for (const span of candidates(problem).sort((a, b) => b.raw - a.raw || inTextOrder(a, b))) {
    if (!taken.some((other) => overlap(span, other) && !(nested && (holds(span, other) || holds(other, span)))))
      taken.push(span);
  }
  return taken.sort(inTextOrder).map(({ raw, gain, ...span }) => span);
}

describeTwins('BiaffineSpanDecoder', () => {
  test("greedy decoding follows the paper's rule, in each layout and float type, whatever is in the unused cells", () => {
    fc.assert(
      fc.property(problems(12, ties, spread, extreme), fc.boolean(), (problem, nested) => {
        const { scores, ...options } = problem;
        const decoder = new BiaffineSpanDecoder({ ...options, nested });
        const expected = greedy(problem, nested);
        const [length, classes] = [scores.length, options.labels.length + 1];
        const junk = new Array(classes).fill(Number.NaN);
        const square = scores.map((row, first) => row.map((cell, last) => (last < first ? junk : cell)));
        const width = options.maxWidth ?? length;
        const band = scores.map((row, first) => Array.from({ length: width }, (_, more) => row[first + more] ?? junk));
        expect(decoder.decode(square)).toEqual(expected);
        expect(decoder.decode({ data: new Float32Array(square.flat(2)), dims: [length, length, classes] })).toEqual(
          expected,
        );
        expect(
          decoder.decode(
            { data: new Float32Array(band.flat(2)), shape: [length, width, classes] },
            { layout: 'banded' },
          ),
        ).toEqual(expected);
      }),
      { numRuns: 300 },
    );
  });

  test.each([false, true])('a long text with dense candidates, nested: %s', (nested) => {
    const [scores] = fc.sample(list(list(list(spread, 4), 130), 130), 1);
    const labels = LABELS.slice(0, 3);
    const flat = { data: new Float32Array(scores.flat(2)), shape: [130, 130, 4] };
    expect(new BiaffineSpanDecoder({ labels, nested }).decode(flat)).toEqual(greedy({ scores, labels }, nested));
  });

  test('the exact strategy finds the best of all non-overlapping sets', () => {
    const bestTotal = (spans) =>
      Math.max(
        0,
        ...spans.map((span) => span.gain + bestTotal(spans.filter((next) => next.startToken >= span.endToken))),
      );
    fc.assert(
      fc.property(problems(7, spread, extreme), (problem) => {
        const { scores, ...options } = problem;
        const all = candidates(problem);
        const found = new BiaffineSpanDecoder({ ...options, strategy: 'exact' }).decode(scores);
        const matches = found.map((span) => all.find((other) => inTextOrder(span, other) === 0));
        expect(matches).toMatchObject(found);
        expect(found.every((span, index) => index === 0 || found[index - 1].endToken <= span.startToken)).toBe(true);
        expect(matches.reduce((total, { gain }) => total + gain, 0)).toBeCloseTo(bestTotal(all), 8);
      }),
      { numRuns: 200 },
    );
  });

  test.each([Number.NaN, Infinity])('%s is refused with its place, in any class', (bad) => {
    for (const classes of [2, 3, 4, 5, 9]) {
      for (let label = 0; label < classes; label++) {
        const data = new Float32Array(20 * 20 * classes).map((_, at) => (at % classes ? 0 : 1));
        data[(2 * 20 + 13) * classes + label] = bad;
        expect(() => new BiaffineSpanDecoder().decode({ data, shape: [20, 20, classes] })).toThrow(
          `scores[2][13][${label}] is ${bad}`,
        );
      }
    }
  });
});

test('spans are ranked by raw score, not by probability', () => {
  const scores = [
    [
      [4.9, 5],
      [-9, 1],
    ],
    [
      [0, 0],
      [1, 0],
    ],
  ];
  expect(new BiaffineSpanDecoder().decode(scores)).toStrictEqual([
    { startToken: 0, endToken: 1, score: expect.closeTo(0.525, 3) },
  ]);
});

test('the exact strategy prefers two spans that must be spans to one', () => {
  const must = [-Infinity, 0];
  expect(
    new BiaffineSpanDecoder({ strategy: 'exact' }).decode([
      [must, must],
      [must, must],
    ]),
  ).toHaveLength(2);
});

test('several unnamed classes are labelled by their numbers', () => {
  expect(new BiaffineSpanDecoder().decode([[[0, 1, 2]]])).toMatchObject([{ label: '2' }]);
});

test('a band of 200,000 tokens with rising scores gives a span for each token', () => {
  const length = 200_000;
  const data = new Float32Array(length * 2).map((_, at) => (at % 2) * at);
  expect(new BiaffineSpanDecoder().decode({ data, shape: [length, 1, 2] }, { layout: 'banded' })).toHaveLength(length);
});

test.each([
  [{ nest: true }, 'unknown option "nest"'],
  [{ nested: 'yes' }, 'nested must be true or false'],
  [{ labels: 'toxic' }, 'labels must be a list'],
  [{ maxWidth: 0 }, 'maxWidth must be a whole number from 1 up, but is 0'],
  [{ threshold: 2 }, 'threshold must be 1 or less, but is 2'],
  [{ strategy: 'best' }, 'must be one of greedy, exact'],
  [{ strategy: 'exact', nested: true }, 'greedy for nested spans'],
])('the options %j are refused', (options, message) => {
  expect(() => new BiaffineSpanDecoder(options)).toThrow(message);
});

test.each([
  [[2, 3, 2], 'the first two axes must be equal'],
  [[2, 2, 1], 'needs class 0'],
  [[2, 2, 3], 'the labels (toxic) make 2 classes'],
  [[2, 2], 'must have the shape [length, length, classes] or [1, length, length, classes], but has [2, 2]'],
  [[5793, 5793, 2], `past the limit of ${MAX_SPAN_SCORES}`],
])('the shape %j is refused', (shape, message) => {
  const data = new Float32Array(shape.reduce((a, b) => a * b));
  expect(() => new BiaffineSpanDecoder({ labels: ['toxic'] }).decode({ data, shape })).toThrow(message);
});

describeTwins('a padded matrix', () => {
  test('gives the spans that begin and end on real tokens, whatever the padding holds', () => {
    const ways = fc.constantFrom({}, { nested: true }, { strategy: 'exact' });
    fc.assert(
      fc.property(problems(6, spread), list(fc.boolean(), 6), ways, fc.boolean(), (problem, flags, way, holes) => {
        const { scores, ...options } = problem;
        const real = flags.slice(0, scores.length);
        if (!holes) real.sort().reverse();
        const filled = (filler) =>
          scores.map((row, first) => row.map((cell, last) => (real[first] && real[last] ? cell : cell.map(filler))));
        const decoder = new BiaffineSpanDecoder({ ...options, ...way });
        const data = new Float32Array(filled(() => Number.NaN).flat(2));
        const dims = [1, scores.length, scores.length, options.labels.length + 1];
        const padding = holes ? { mask: BigInt64Array.from(real, BigInt) } : { lengths: real.filter(Boolean).length };
        expect(decoder.decode({ data, dims }, padding)).toEqual(decoder.decode(filled((_, i) => (i ? -Infinity : 0))));
      }),
    );
  });
});
