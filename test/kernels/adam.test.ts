// The SIMD Adam update against its plain twin, which test/pipeline checks against PyTorch.
import { afterEach, expect, test } from 'vitest';
import { adamUpdate, sumOfSquares } from '../../src/kernels/adam.js';
import { setWebAssembly } from '../../src/kernels/heap.js';
import { gaussian, seededRandom } from '../../src/kernels/random.js';

afterEach(() => setWebAssembly(true));

test.each([1, 63, 64, 67, 4096, 9001])('%i values move as in the plain twin, and their neighbours stay', (count) => {
  const [simd, plain] = [true, false].map((enabled) => {
    setWebAssembly(enabled);
    const random = seededRandom(count);
    const [gradient, weights, means, squares] = [0, 1, 2, 3].map(() =>
      new Float32Array(count + 8).map(() => gaussian(random)),
    );
    const step = {
      weights,
      means,
      squares: squares.map(Math.abs),
      scale: 0.5,
      penalty: 0.1,
      shrink: 0.9,
      stride: 0.2,
      epsilon: 0.01,
    };
    adamUpdate(step, 3, gradient, 5, count);
    return [...weights, ...means, ...step.squares, sumOfSquares(gradient)];
  });
  expect(Math.max(...simd.map((value, i) => Math.abs(value - plain[i])))).toBeLessThan(1e-5);
});

test('the squares of large values do not overflow', () => {
  expect(sumOfSquares(new Float32Array(128).fill(2 ** 100))).toBe(2 ** 207);
});
