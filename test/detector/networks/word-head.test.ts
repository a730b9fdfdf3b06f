import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wordHead } from '../../../src/detector/networks/word-head.js';
import { PUNCTUATION } from '../../../src/detector/reading/word.js';

const head = wordHead({ layers: 2 }).create({ inputWidth: 8, parameter: () => undefined });
const targets = { chances: [0.3, 0, 1, 0, 0, 0, 0], weights: [1, 0, 0.5, 0, 0, 0, 0] };
const tokens = [0, 1, 2, 3].map((i) => ({ start: i, end: i + 1, key: 'a', flags: i === 2 ? PUNCTUATION : 0 }));
const peak = (start, end, score) => ({ start, end, label: 'threat', score, weight: 2 });
const lossOf = (data, target) => head.loss({ data }, [4], [target]);

test('the gradient is that of the loss', () => {
  const document = { tokens: tokens.map((token, i) => (i % 2 ? token : { ...token, targets })) };
  const target = head.target(document, [{ spans: [peak(0, 4, 0.9), peak(1, 2, 0)] }]);
  const logits = fc.array(fc.double({ min: -4, max: 4, noNaN: true }), { minLength: 56, maxLength: 56 });
  fc.assert(
    fc.property(logits, (values) => {
      const at = (i, step) => lossOf(Float64Array.from(values.with(i, values[i] + step)), target).loss;
      const slopes = values.map((_, i) => expect.closeTo((at(i, 1e-5) - at(i, -1e-5)) / 2e-5, 4));
      expect([...lossOf(Float64Array.from(values), target).gradient]).toEqual(slopes);
    }),
    { seed: 1, numRuns: 10 },
  );
});

test("a text's label teaches its own words, and neither its neighbour's nor punctuation", () => {
  const { gradient } = lossOf(new Float32Array(56), head.target({ tokens }, [{ spans: [peak(1, 4, 1)] }]));
  const taught = [...gradient.keys()].filter((at) => gradient[at] !== 0);
  expect(taught).toEqual([14 + 5, 14 + 12, 42 + 5, 42 + 12]);
});
