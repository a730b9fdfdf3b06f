import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matmul } from '../../src/kernels/matmul.js';
import { seededRandom } from '../../src/kernels/random.js';
import { describeTwins } from './twins.js';

/** Small whole numbers, whose products sum exactly in any order. */
function check(shape) {
  const { rows, inner, columns, transposeA, transposeB } = shape;
  const random = seededRandom(rows, inner, columns);
  const [a, b] = [rows, columns].map((count) =>
    new Float32Array(count * inner).map(() => Math.floor(19 * random()) - 9),
  );
  const out = matmul(a, b, shape);
  const wrong = out.findIndex((value, at) => {
    const [i, j] = [Math.floor(at / columns), at % columns];
    let sum = 0;
    for (let k = 0; k < inner; k++)
      sum += a[transposeA ? k * rows + i : i * inner + k] * b[transposeB ? j * inner + k : k * columns + j];
    return value !== sum;
  });
  expect([out.length, wrong]).toEqual([rows * columns, -1]);
}

describeTwins('matmul', () => {
  test('equals the definition at every small shape', () => {
    const size = fc.integer({ min: 0, max: 40 });
    const shapes = fc.record({
      rows: size,
      inner: size,
      columns: size,
      transposeA: fc.boolean(),
      transposeB: fc.boolean(),
    });
    fc.assert(fc.property(shapes, check), { numRuns: 400 });
  });

  test.each([false, true])('equals the definition across cache blocks, transposed: %s', (transposed) => {
    check({ rows: 387, inner: 515, columns: 35, transposeA: transposed, transposeB: transposed });
  });

  test('a NaN reaches its own row, and no later call', () => {
    const shape = { rows: 2, inner: 1, columns: 2 };
    expect([...matmul(Float32Array.of(Number.NaN, 2), Float32Array.of(3, 4), shape)]).toEqual([
      Number.NaN,
      Number.NaN,
      6,
      8,
    ]);
    check({ rows: 1, inner: 3, columns: 5 });
  });

  test('refuses a matrix of the wrong size', () => {
    expect(() => matmul(new Float32Array(5), new Float32Array(3), { rows: 2, inner: 3, columns: 1 })).toThrow(
      'matmul: a must have 2 x 3 values, but has 5',
    );
  });
});
