import { afterEach, expect, test, vi } from 'vitest';
import { scaledPosterior, vectorViterbi } from '../../src/kernels/chain.js';
import { binary } from '../../src/kernels/matmul.generated.js';
import { vectorScan } from '../../src/kernels/span-scan.js';
import { instantiate } from '../../src/kernels/wasm.js';

afterEach(() => vi.unstubAllGlobals());

// Without this, the tests of both twins could pass on the plain one alone.
test('the kernels take ordinary input, constraints included', () => {
  const chain = {
    size: 2,
    transitions: Float64Array.of(0, -Infinity, 1, 2),
    start: Float64Array.of(0, -Infinity),
    end: new Float64Array(2),
  };
  const emissions = Float32Array.of(1, 2, 3, 40);
  expect([...scaledPosterior(chain, emissions).marginals]).toEqual([1, 0, 1, 0].map((x) => expect.closeTo(x, 12)));
  expect(vectorViterbi(chain, emissions)).toEqual({ path: [0, 0], score: 4 });
  expect(
    vectorScan({ data: emissions, length: 2, width: 1, classes: 2, rowStep: 2, banded: true }, 0, true).count,
  ).toBe(2);
});

test('a policy that forbids compiling is met only once', () => {
  let attempts = 0;
  vi.stubGlobal('WebAssembly', {
    get Module() {
      attempts++;
      throw new Error('Wasm code generation disallowed by embedder');
    },
  });
  expect([instantiate(binary), instantiate(binary), attempts]).toEqual([undefined, undefined, 1]);
});

test('a runtime without WebAssembly runs the plain twins', async () => {
  vi.stubGlobal('WebAssembly', undefined);
  vi.resetModules();
  const { Crf } = await import('../../src/crf/index.js');
  expect(new Crf({ tags: ['a', 'b'] }).logPartition([[0, 0]])).toBeCloseTo(Math.LN2, 12);
});
