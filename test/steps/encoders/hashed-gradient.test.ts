import { expect, test } from 'vitest';
import { plainBackend } from '../../../src/backends/plain.js';
import { tokenize } from '../../../src/preprocess/index.js';
import { hashedFeatures } from '../../../src/steps/encoders/hashed-features.js';
import { Parameter } from '../../../src/steps/parameter.js';

// With one bucket, each of a token's two features is the table's only row.
test.each([
  [0, [2.25, 0.25, 0, -0.25, -2]],
  [0.5, [2, 0, 0, 0, -2]],
])('hashed features sum their rows, and pass back the gradients from %d up', (minGradient, expected) => {
  const backend = plainBackend();
  const table = new Parameter('table', Float32Array.of(1, 2, 3, 4, 5), [1, 5], 'table', true);
  const step = hashedFeatures({ buckets: 1, standard: false, features: () => ['x', 'y'], minGradient });
  const module = step.create({ backend, parameter: () => table, scoreWidth: 5 });
  const prepared = module.prepare([{ text: 'a b', tokens: tokenize('a b') }]);
  const { data } = backend.run(
    () => module.forward({ prepared, lengths: [2], training: true }),
    () => Float32Array.of(1, 0.125, 0, 0, -1, 0.125, 0, 0, -0.125, 0),
  );
  expect([...data]).toEqual([2, 4, 6, 8, 10, 2, 4, 6, 8, 10]);
  expect([...table.gradient]).toEqual(expected);
});
