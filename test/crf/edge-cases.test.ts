import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Crf } from '../../src/crf/index.js';
import { gaussian, seededRandom } from '../../src/kernels/random.js';
import { schemeTags } from '../../src/tagging/index.js';
import { describeTwins } from '../kernels/twins.js';
import { expectClose, logSum, sum } from './enumerate.js';

const { LN2 } = Math;
const two = new Crf({ tags: ['a', 'b'] });
const bio = new Crf({ tags: ['O', 'B', 'I'], scheme: 'BIO' });
const junk = [Number.NaN, Number.NaN];

const random = seededRandom(7);
const draw = (rows, columns, deviation = 1) =>
  Array.from({ length: rows }, () => Array.from({ length: columns }, () => deviation * gaussian(random)));
const weighted = (size, options) => {
  const [start, end] = draw(2, size);
  return {
    tags: Array.from({ length: size }, (_, tag) => `t${tag}`),
    transitions: draw(size, size),
    start,
    end,
    ...options,
  };
};

describeTwins('batches', () => {
  test('any mask gives what the rows that it keeps give alone, with NaN in the others', () => {
    const crf = new Crf(weighted(2));
    const masks = fc.array(fc.array(fc.constantFrom(0, 1, false, true), { minLength: 3, maxLength: 3 }), {
      minLength: 1,
    });
    fc.assert(
      fc.property(masks, (mask) => {
        const emissions = mask.map((flags) => flags.map((flag) => (flag ? draw(1, 2)[0] : junk)));
        const targets = mask.map((flags) => flags.map((flag, t) => (flag ? [0, 1, [0, 1]][t] : -1)));
        const kept = (rows, b) => rows[b].filter((_, t) => mask[b][t]);
        const alone = mask.map((_, b) => crf.loss(kept(emissions, b), kept(targets, b)));
        const padded = (results) =>
          mask.flatMap((flags, b) => {
            const values = [...results[b].data];
            return flags.flatMap((flag) => (flag ? values.splice(0, 2) : [0, 0]));
          });
        const { loss, gradients } = crf.loss(emissions, targets, { mask, reduction: 'none' });
        expectClose(
          loss,
          alone.map((result) => result.loss),
        );
        expectClose(gradients.emissions.data, padded(alone.map((result) => result.gradients.emissions)));
        for (const name of ['transitions', 'start', 'end']) {
          expectClose(
            gradients[name].data,
            gradients[name].data.map((_, at) => sum(alone.map((result) => result.gradients[name].data[at]))),
          );
        }
        expect(crf.viterbiBatch(emissions, { mask })).toEqual(mask.map((_, b) => crf.viterbi(kept(emissions, b))));
        expectClose(
          crf.marginals(emissions, { mask }).data,
          padded(mask.map((_, b) => crf.marginals(kept(emissions, b)))),
        );
      }),
      {
        examples: [
          [
            [
              [0, 1, 1],
              [1, 0, 1],
            ],
          ],
        ],
        numRuns: 40,
      },
    );
  });

  const zeros = [
    [
      [0, 0],
      [0, 0],
    ],
    [[0, 0], junk],
    [junk, junk],
  ];
  const options = { lengths: [2, 1, 0] };

  test('a one-token row has the log-likelihood -ln 2, and an empty row the loss 0 and the path []', () => {
    expectClose(
      two.loss(
        zeros,
        [
          [0, 1],
          [1, -1],
          [-1, -1],
        ],
        { ...options, reduction: 'none' },
      ).loss,
      [2 * LN2, LN2, 0],
    );
    expect(two.viterbiBatch(zeros, options).map(({ path }) => path)).toEqual([[0, 0], [0], []]);
  });

  test('NaN in the padding does not reach the paths', () => {
    const emissions = [
      [
        [0, 1],
        [1, 0],
        [0, 1],
      ],
      [[0, 2], junk, junk],
    ];
    expect(two.viterbiBatch(emissions, { lengths: [3, 1] })).toEqual([
      { path: [1, 0, 1], score: 3 },
      { path: [1], score: 2 },
    ]);
  });

  test.each([
    [undefined, 1],
    ['sum', 1],
    ['mean', 2],
    ['tokenMean', 3],
  ])('the reduction %s divides the weighted loss and gradients by %i', (reduction, divisor) => {
    const { loss, gradients } = two.loss(zeros.slice(0, 2), [[0, 1], [1]], {
      lengths: [2, 1],
      weights: [1, 4],
      reduction,
    });
    expectClose(loss * divisor, 6 * LN2);
    expectClose(
      gradients.emissions.data.map((x) => x * divisor),
      [-0.5, 0.5, 0.5, -0.5, 2, -2, 0, 0],
    );
    expectClose(
      gradients.transitions.data.map((x) => x * divisor),
      [0.25, -0.75, 0.25, 0.25],
    );
  });

  test('nothing at all has the loss 0 under every reduction', () => {
    for (const reduction of ['sum', 'mean', 'tokenMean']) {
      expect(two.loss([[], []], [[], []], { reduction }).loss).toBe(0);
      expect(two.loss({ data: [], shape: [0, 4, 2] }, [], { reduction }).loss).toBe(0);
    }
    expect(two.viterbiBatch([])).toEqual([]);
    expect([two.logPartition([]), two.logLikelihood([], []), two.entropy([])]).toEqual([0, 0, 0]);
    expect([two.viterbi([]), two.nBest([], 3), two.sample([], { seed: 1 }), two.marginals([]).shape]).toEqual([
      { path: [], score: 0 },
      [{ path: [], score: 0 }],
      [[]],
      [0, 2],
    ]);
  });
});

describeTwins('single sequences', () => {
  test('start constraints hold, also against a score of 10,000', () => {
    expect(bio.viterbi([[0, 1, 9]]).path).toEqual([1]);
    expectClose(bio.marginals([[0, 0, 1e4]]).data, [0.5, 0.5, 0]);
  });

  test('equal scores give marginals of 0.5', () => {
    expectClose(
      two.marginals([
        [0, 0],
        [0, 0],
      ]).data,
      [0.5, 0.5, 0.5, 0.5],
    );
  });

  test('every form of input gives the same result, and none is changed', () => {
    const rows = [
      [0.5, 1, 2],
      [3, -1, 0.25],
    ];
    const data = new Float32Array([9, ...rows.flat()]).subarray(1);
    for (const input of [
      rows.map((row) => Float32Array.from(row)),
      { data, shape: [2, 3] },
      { data, dims: [2, 3] },
      { data: rows.flat(), shape: [2, 3] },
    ]) {
      expect(bio.loss(input, Int32Array.of(1, 2)).loss).toBe(-bio.logLikelihood(rows, [1, 2]));
      expect(bio.viterbi(input)).toEqual(bio.viterbi(rows));
    }
    expect([...data]).toEqual(rows.flat());
    expect(bio.loss({ data, shape: [2, 3] }, [1, 2]).gradients.emissions.data).toBeInstanceOf(Float32Array);
  });

  test('withWeights keeps the constraints and the other weights, and leaves the original alone', () => {
    const start = [0, 2, 50];
    const copy = bio.withWeights({ start }).withWeights({ end: [1, 0, 0] });
    start[0] = 99;
    expect(copy.viterbi([[0, 0, 0]])).toEqual({ path: [1], score: 2 });
    expect(bio.viterbi([[0, 0, 0]])).toEqual({ path: [0], score: 0 });
    expect(new Crf({ tags: bio.tags }).viterbi([[0, 1, 9]]).path).toEqual([2]);
  });

  test.each([
    [() => bio.loss(draw(2, 3), [0, 2]), 'forbidden at position 1: I cannot follow O'],
    [() => bio.logLikelihood(draw(1, 3), [2]), 'forbidden at position 0: I cannot start a sequence'],
    [
      () => bio.loss([draw(3, 3)], [[0, 1, 2]], { mask: [[1, 0, 1]] }),
      'in sequence 0, the given path is forbidden at position 2',
    ],
    [() => new Crf({ tags: schemeTags('BIOES'), scheme: 'BIOES' }).loss(draw(1, 5), [1]), 'B cannot end a sequence'],
    [() => two.loss([[0, -Infinity]], [1]), 'b has an emission of -Infinity'],
    [() => bio.loss(draw(2, 3), [[0], [2]]), 'rule out all target tags at position 1'],
    [() => two.loss(draw(1, 2), [[]]), 'rule out all target tags at position 0'],
    [() => two.loss(draw(2, 2), [0, -1]), 'the tag at position 1 must be an index from 0 to 1, but is -1'],
    [() => two.loss(draw(2, 2), [[0], null]), 'must be an index from 0 to 1, but is null'],
    [() => two.loss(draw(1, 2), ['a']), 'must be an index from 0 to 1, but is "a"'],
    [() => two.loss(draw(2, 2), [0]), 'targets must have 2 entries, one for each token, but has 1'],
    [() => two.logLikelihood(draw(1, 2), [0, 0]), 'the path must have 1 entries'],
    [() => bio.viterbi(draw(1, 4)), 'Crf.viterbi: emissions has 4 scores per token, but this CRF has 3 tags (O, B, I)'],
    [() => two.viterbi([0, 0]), 'must have the shape [length, tags] or [1, length, tags], but has [2]'],
    [() => two.viterbi([[0, 0], [0]]), 'emissions[1] must have 2 entries, as the first does, but has 1'],
    [() => two.viterbi([[0, '1']]), 'emissions[0][1] must be a number, but is "1"'],
    [
      () => two.viterbi({ data: new Float32Array(3), shape: [2, 2] }),
      'has 3 values, which do not fill the shape [2, 2]',
    ],
    [() => two.viterbi({ data: new Uint16Array(2), shape: [1, 2] }), 'with a Float32Array or Float64Array'],
    [
      () =>
        two.viterbi([
          [1e308, 0],
          [1e308, 0],
        ]),
      'the scores overflow at position 1',
    ],
    [() => two.viterbiBatch([draw(1, 2)], { lengths: [2] }), 'lengths[0] must be a whole number from 0 to 1, but is 2'],
    [() => two.viterbiBatch([draw(1, 2)], { mask: [[0.5]] }), 'mask[0][0] must be 0, 1 or a boolean'],
    [() => two.viterbiBatch([draw(1, 2)], { mask: [[1]], lengths: [1] }), 'not both'],
    [() => two.loss(draw(1, 2), [0], { reduction: 'average' }), 'one of none, sum, mean, tokenMean'],
    [() => two.loss(draw(1, 2), [0], { masks: [1] }), 'unknown option "masks"'],
    [() => two.nBest(draw(40, 2), 1e9), 'n must be a whole number from 1 to 10000'],
    [() => two.sample(draw(1, 2), {}), 'seed is missing'],
    [() => two.spanProbability(draw(1, 2), { startToken: 0, endToken: 1 }), 'needs a scheme'],
    [() => bio.spanProbability(draw(1, 3), { startToken: 0, endToken: 2 }), '[0, 2) is not a span of the 1 tokens'],
    [() => bio.spanProbability(draw(1, 3), { startToken: 0, endToken: 1, label: 'x' }), 'no tag for the label "x"'],
    [() => new Crf({ tags: ['O', 'S'], scheme: 'BIO' }), '"S" is not a tag of BIO'],
    [() => new Crf({ tags: ['a', 'a'] }), 'lists "a" twice'],
    [() => new Crf({ tags: [] }), 'one or more strings'],
    [() => two.withWeights({ transitions: draw(2, 3) }), 'transitions has the shape [2, 3], but this CRF has 2 tags'],
    [() => two.withWeights({ end: [0, Number.NaN] }), 'end[1] is NaN'],
  ])('bad input %# is refused', (call, message) => {
    expect(call).toThrow(message);
  });

  test.each([Number.NaN, Infinity])('%s is refused in any cell, even one that the scheme rules out', (bad) => {
    for (let at = 0; at < 9; at++) {
      const emissions = { data: new Float64Array(9).fill(bad, at, at + 1), shape: [3, 3] };
      const message = `emissions[${Math.floor(at / 3)}][${at % 3}] is ${bad}`;
      for (const method of ['viterbi', 'logPartition', 'entropy'])
        expect(() => bio[method](emissions)).toThrow(message);
    }
  });
});

/** The forward algorithm from the textbook, with the running total kept apart. */
function textbook({ transitions, start, end }, emissions, add) {
  let total = 0;
  let alphas = null;
  for (const row of emissions) {
    const next = row.map(
      (score, to) => score + (alphas ? add(alphas.map((alpha, from) => alpha + transitions[from][to])) : start[to]),
    );
    const top = Math.max(...next);
    alphas = next.map((alpha) => alpha - top);
    total += top;
  }
  return total + add(alphas.map((alpha, tag) => alpha + end[tag]));
}

describeTwins('beyond enumeration', () => {
  test.each([
    [100_000, 3, 1],
    [100_000, 3, 1e4],
    [150, 37, 2],
    [70, 14, 2],
    [70, 16, 2],
    [70, 50, 2],
  ])('%i tokens, %i tags, scores of about %i', (length, size, deviation) => {
    const options = weighted(size);
    const crf = new Crf(options);
    const emissions = draw(length, size, deviation);
    for (let t = 0; t < length; t += 7) emissions[t][t % size] = -Infinity;
    const { path, score } = crf.viterbi(emissions);
    const logPartition = textbook(options, emissions, logSum);
    expectClose(crf.logPartition(emissions), logPartition);
    expectClose(
      score,
      textbook(options, emissions, (scores) => Math.max(...scores)),
    );
    const { loss, gradients } = crf.loss(emissions, path);
    expect(Math.abs(loss - (logPartition - score))).toBeLessThan(1e-12 * Math.abs(score));

    const along = draw(size, size);
    const lossAt = (step) =>
      crf
        .withWeights({ transitions: along.map((row, i) => row.map((x, j) => options.transitions[i][j] + step * x)) })
        .loss(emissions, path).loss;
    expectClose(
      sum(along.flat().map((x, at) => x * gradients.transitions.data[at])),
      (lossAt(1e-4) - lossAt(-1e-4)) / 2e-4,
      1e-5,
    );
  });

  test('a small loss stays exact beside a log partition of a billion', () => {
    const length = 100_000;
    const emissions = {
      data: new Float64Array(2 * length).map((_, at) => (at % 2 ? 1e4 - 10 : 1e4)),
      shape: [length, 2],
    };
    const expected = length * Math.log1p(Math.exp(-10));
    expectClose(two.loss(emissions, new Int32Array(length)).loss, expected, 1e-6);
    expectClose(two.loss(emissions, new Array(length).fill([0])).loss, expected, 1e-6);
  });
});

test('50,000 spans of one text get their probabilities in one pass', () => {
  const spans = Array.from({ length: 50_000 }, (_, i) => ({ startToken: 2 * i + 1, endToken: 2 * i + 2 }));
  const io = new Crf({ tags: ['O', 'I'], scheme: 'IO' });
  const probabilities = io.spanProbabilities({ data: new Float32Array(2 * 100_001), shape: [100_001, 2] }, spans);
  expectClose(
    probabilities,
    spans.map(() => 1 / 8),
  );
});
