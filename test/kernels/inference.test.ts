// The kernels of prediction, in both builds, against their plain twins and the ops' own steps.
import { setFlagsFromString } from 'node:v8';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as ops from '../../src/backends/ops.js';
import { plainOn } from '../../src/backends/plain.js';
import { binary as probe } from '../../src/kernels/byte-dot.generated.js';
import { hasByteDot } from '../../src/kernels/byte-dot.js';
import { binary as usual } from '../../src/kernels/matrices.generated.js';
import { binary as relaxed } from '../../src/kernels/matrices-relaxed.generated.js';
import { MatrixHeap } from '../../src/kernels/matrix-heap.js';
import { quantize } from '../../src/kernels/quantize.js';
import { gaussian, seededRandom } from '../../src/kernels/random.js';
import { sharedHeap } from '../../src/kernels/team.js';
import { instantiate } from '../../src/kernels/wasm.js';
import { attend, attendAtOnce, layOutWindows } from '../../src/steps/encoders/transformer/attention.js';

// Node 22 has relaxed SIMD. Node 20 has a draft, whose dot product only its optimising compiler gets right.
if (process.version.startsWith('v20.')) setFlagsFromString('--experimental-wasm-relaxed-simd --no-liftoff');

const normals = (shape, seed, deviation = 1) => {
  const random = seededRandom(seed);
  return { data: new Float32Array(shape.reduce((a, b) => a * b)).map(() => deviation * gaussian(random)), shape };
};
const upTo = (max) => fc.integer({ min: 1, max });
const twins = plainOn(new MatrixHeap());
/** With `tracked`, the ops take their own steps. */
function run(backend, inputs, op, tracked = false) {
  const nodes = () => inputs.map((input) => backend.input(input, () => {}));
  return backend.run(() => op(...nodes()), tracked ? ({ data }) => data : undefined).data;
}
const farthest = (a, b) => a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);

const HEAPS = {
  'the usual build': new MatrixHeap(instantiate(usual)),
  'the relaxed build': new MatrixHeap(instantiate(relaxed)),
  'three threads': await sharedHeap(3),
};

describe.each(Object.entries(HEAPS))('%s', (_, heap) => {
  const backend = plainOn(heap);

  test('runs in WebAssembly', () => expect(heap.holds([heap.allocate(1)])).toBe(true));

  test('a product with bytes has the bits of its twin, and a row has them alone too', () => {
    const sizes = fc.tuple(upTo(40), fc.oneof(upTo(40), upTo(3000)), upTo(40));
    const property = fc.property(sizes, fc.boolean(), fc.boolean(), fc.nat(), (three, turned, extreme, seed) => {
      const [rows, inner, columns] = three;
      const shape = turned ? [columns, inner] : [inner, columns];
      const [x, weights, bias] = [[rows, inner], shape, [columns]].map((each, i) => normals(each, seed + i));
      const quantized = quantize(weights.data, shape[1]);
      if (extreme) {
        // Every term is as large as it can be, and the first row's all have one sign.
        quantized.values.fill(-128);
        x.data = x.data.map((value, at) => (at < inner ? 1 : Math.sign(value)));
      }
      const product = (on, input) =>
        run(on, [input, { shape, quantized }, bias], (a, w, b) => ops.linear(a, w, seed % 2 ? b : undefined, turned));
      const all = product(backend, x);
      expect(all).toEqual(product(twins, x));
      expect(product(backend, { data: x.data.subarray(-inner), shape: [1, inner] })).toEqual(all.slice(-columns));
    });
    fc.assert(property, { numRuns: 60 });
  });

  test('products that share an input give what they give apart', () => {
    const x = normals([5, 8], 0);
    const weights = [1, 2, 3, 4].map((seed) => ({ shape: [8, 8], quantized: quantize(normals([64], seed).data, 8) }));
    // A constant enters the kernels once, and an input for each op.
    const products = (inputOf) =>
      run(backend, weights, (...all) => {
        const input = inputOf(all[0].tape);
        return ops.concat(all.map((w, i) => ops.linear(input, w, undefined, i < 2)));
      });
    expect(products((tape) => tape.constant(x))).toEqual(products((tape) => tape.input(x)));
  });

  test("a norm in one call has the bits of the op's steps", () => {
    const property = fc.property(upTo(9), upTo(70), fc.boolean(), fc.nat(), (rows, width, biased, seed) => {
      const inputs = [[rows, width], [width], [width]].map((shape, i) => normals(shape, seed + i));
      const op = (x, gain, bias) => ops.normalize(x, gain, biased ? bias : undefined, 1e-5);
      expect(run(backend, inputs, op)).toEqual(run(backend, inputs, op, true));
    });
    fc.assert(property, { numRuns: 30 });
  });

  test("GELU in one call is within 1e-5 of the op's steps, far out too", () => {
    const data = Float32Array.of(0, 1e30, -1e30, ...normals([4000], 1, 5).data);
    const [inputs, op] = [[{ data, shape: [1, data.length] }], (x) => ops.activate(x, 'gelu')];
    expect(farthest(run(backend, inputs, op), run(backend, inputs, op, true))).toBeLessThan(1e-5);
  });

  test("attention in one call has the bits of the op's steps, and is close to its twin", () => {
    const windows = fc.array(upTo(90), { minLength: 1, maxLength: 3 }).map((all) => all.sort((a, b) => b - a));
    const property = fc.property(windows, upTo(4), upTo(35), fc.nat(), (lengths, heads, size, seed) => {
      const inputs = [0, 1, 2].map((i) => normals([lengths.reduce((a, b) => a + b), heads * size], seed + i, 2));
      const atOnce = (...nodes) => attendAtOnce(nodes, lengths, heads);
      const inSteps = (queries, keys, values) =>
        attend({ queries, keys, values, drop: (x) => x }, layOutWindows(queries.tape, lengths, heads));
      const found = run(backend, inputs, atOnce);
      expect(farthest(found, run(backend, inputs, inSteps))).toBe(0);
      expect(farthest(found, run(twins, inputs, atOnce))).toBeLessThan(1e-4);
    });
    fc.assert(property, { numRuns: 10 });
  });
});

test('the relaxed build is taken unless the dot product is a substitute that saturates', () => {
  expect(hasByteDot()).toBe(instantiate(probe).dot(127, 255) !== 2 * 32767);
});
