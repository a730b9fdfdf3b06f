import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lstmBackward, lstmForward } from '../../src/kernels/lstm.js';
import { matmul } from '../../src/kernels/matmul.js';
import { gaussian, seededRandom } from '../../src/kernels/random.js';
import { expectClose, sum } from '../crf/enumerate.js';
import { describeTwins } from './twins.js';

const problems = fc
  .record({
    hidden: fc.constantFrom(1, 3, 4, 5, 7, 16, 25, 70),
    lengths: fc.array(fc.integer({ min: 0, max: 6 }), { maxLength: 5 }),
    reverse: fc.boolean(),
    seed: fc.nat(),
  })
  .map(({ seed, ...sizes }) => {
    const random = seededRandom(seed);
    const draw = (count, deviation = 1) => new Float32Array(count).map(() => deviation * gaussian(random));
    const { hidden, lengths } = sizes;
    return {
      recurrence: { ...sizes, weights: draw(4 * hidden * hidden, hidden ** -0.5) },
      projections: draw(sum(lengths) * 4 * hidden),
      draw,
    };
  });

/** The textbook equations, in float64. */
function reference({ weights, hidden, lengths, reverse }, projections) {
  const sigmoid = (x) => 1 / (1 + Math.exp(-x));
  return lengths.flatMap((length, index) => {
    const tokens = Array.from({ length }, (_, t) => sum(lengths.slice(0, index)) + t);
    let [state, cell] = [new Array(hidden).fill(0), new Array(hidden).fill(0)];
    const outputs = (reverse ? tokens.reverse() : tokens).map((token) => {
      const gate = (n, j) =>
        projections[(4 * token + n) * hidden + j] + sum(state.map((h, k) => h * weights[(4 * k + n) * hidden + j]));
      cell = cell.map((c, j) => sigmoid(gate(1, j)) * c + sigmoid(gate(0, j)) * Math.tanh(gate(2, j)));
      state = cell.map((c, j) => sigmoid(gate(3, j)) * Math.tanh(c));
      return state;
    });
    return (reverse ? outputs.reverse() : outputs).flat();
  });
}

describeTwins('the LSTM recurrence', () => {
  test('equals the textbook equations', () => {
    fc.assert(
      fc.property(problems, ({ recurrence, projections }) =>
        expectClose(lstmForward(recurrence, projections).outputs, reference(recurrence, projections), 2e-6),
      ),
      { numRuns: 60 },
    );
  });

  test('its gradients equal finite differences along a random direction', () => {
    fc.assert(
      fc.property(problems, ({ recurrence, projections, draw }) => {
        const { weights, hidden, lengths } = recurrence;
        const [byOutputs, alongProjections, alongWeights] = [
          projections.length / 4,
          projections.length,
          weights.length,
        ].map((count) => draw(count));
        const dot = (a, b) => sum(Array.from(a, (x, i) => x * b[i]));
        const moved = (values, along, step) => Array.from(values, (x, i) => x + step * along[i]);
        const lossAt = (step) =>
          dot(
            reference(
              { ...recurrence, weights: moved(weights, alongWeights, step) },
              moved(projections, alongProjections, step),
            ),
            byOutputs,
          );
        const { gateGradients, previous } = lstmBackward(recurrence, lstmForward(recurrence, projections), byOutputs);
        const byWeights = matmul(previous, gateGradients, {
          rows: hidden,
          inner: sum(lengths),
          columns: 4 * hidden,
          transposeA: true,
        });
        expectClose(
          dot(gateGradients, alongProjections) + dot(byWeights, alongWeights),
          (lossAt(1e-6) - lossAt(-1e-6)) / 2e-6,
          1e-4,
        );
      }),
      { numRuns: 60 },
    );
  });

  test("a sequence's result is the same, to the bit, in any batch", () => {
    fc.assert(
      fc.property(problems, ({ recurrence, projections }) => {
        const { hidden, lengths } = recurrence;
        const size = (lengths[0] ?? 0) * hidden;
        const alone = lstmForward({ ...recurrence, lengths: lengths.slice(0, 1) }, projections.subarray(0, 4 * size));
        expect(lstmForward(recurrence, projections).outputs.slice(0, size)).toEqual(alone.outputs);
      }),
    );
  });

  test('sigmoid and tanh are within 1e-6 everywhere, and pass NaN on', () => {
    const values = [
      ...Array.from({ length: 4001 }, (_, i) => Math.fround((i - 2000) / 97)),
      1e30,
      -1e30,
      Infinity,
      -Infinity,
    ];
    const gatesOf = (inputs) =>
      lstmForward(
        { weights: new Float32Array(64), hidden: 4, lengths: inputs.map(() => 1), reverse: false },
        Float32Array.from(inputs.flatMap((x) => new Array(16).fill(x))),
      ).gates;
    const gates = gatesOf(values);
    expectClose(
      values.map((_, i) => gates[16 * i]),
      values.map((x) => 1 / (1 + Math.exp(-x))),
      1e-6,
    );
    expectClose(
      values.map((_, i) => gates[16 * i + 8]),
      values.map(Math.tanh),
      1e-6,
    );
    expect(gatesOf([Number.NaN]).every(Number.isNaN)).toBe(true);
  });
});
