// One suite for every op on every back end: values against a direct formula, gradients against finite differences.
import * as tf from '@tensorflow/tfjs';
import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { compute, runPass } from '../../src/backends/backend.js';
import { loadBackend } from '../../src/backends/load.js';
import * as ops from '../../src/backends/ops.js';
import { plainBackend } from '../../src/backends/plain.js';
import { computeOnTensors } from '../../src/backends/tfjs-bridge.js';
import { quantize, restore } from '../../src/kernels/quantize.js';
import { gaussian, seededRandom } from '../../src/kernels/random.js';
import { Parameter } from '../../src/steps/parameter.js';
import { describeTwins } from '../kernels/twins.js';
import { needWebGpu, onEachBackend } from './each-backend.js';

const normals = (shape, seed) => {
  const random = seededRandom(seed);
  return { data: new Float32Array(shape.reduce((a, b) => a * b)).map(() => gaussian(random)), shape };
};
const toRows = ({ data, shape }) => {
  const width = shape.at(-1);
  return Array.from({ length: data.length / width }, (_, i) => [...data.subarray(i * width, (i + 1) * width)]);
};
const sum = (values) => values.reduce((a, b) => a + b, 0);
const turn = (rows) => rows[0].map((_, j) => rows.map((row) => row[j]));
const times = (a, b) => a.map((row) => turn(b).map((column) => sum(row.map((x, k) => x * column[k]))));
const plus = (a, b) => a.map((row, i) => row.map((x, j) => x + b[i % b.length][j]));
const each = (apply) => (x) => x.map((row) => row.map(apply));
const halves = (rows) => [rows.slice(0, rows.length / 2), rows.slice(rows.length / 2)];
const logistic = (x) => 1 / (1 + Math.exp(-x));
/** By Simpson's rule. */
const normalCdf = (x) => {
  const heights = Array.from(
    { length: 201 },
    (_, i) => (i % 200 ? 2 + 2 * (i % 2) : 1) * Math.exp(-((x * i) ** 2) / 8e4),
  );
  return 0.5 + (sum(heights) * x) / 600 / Math.sqrt(2 * Math.PI);
};
function lstm(projections, weights) {
  const hidden = weights.length;
  let [state, cell] = [Array(hidden).fill(0), Array(hidden).fill(0)];
  return projections.map((row) => {
    const [gates] = plus(times([state], weights), [row]);
    cell = cell.map((c, j) => logistic(gates[hidden + j]) * c + logistic(gates[j]) * Math.tanh(gates[2 * hidden + j]));
    state = cell.map((c, j) => logistic(gates[3 * hidden + j]) * Math.tanh(c));
    return state;
  });
}
const square = ([x]) => ({
  data: x.map((v) => v * v),
  shape: [1, x.length],
  backward: (dy) => [x.map((v, i) => 2 * v * dy[i])],
});

/** From three sizes: the inputs' shapes, the op, and the same in float64 on arrays of rows. */
// biome-ignore format: a case a line
const CASES = {
  linear: (r, k, c) => [[[r, k], [k, c], [c]], (x, w, b) => ops.linear(x, w, b), (x, w, b) => plus(times(x, w), b)],
  'linear, transposed': (r, k, c) => [[[r, k], [c, k]], (x, w) => ops.linear(x, w, undefined, true), (x, w) => times(x, turn(w))],
  product: (r, k, c) => [[[2 * r, k], [2 * k, c]], (a, b) => ops.product(a, b, 2, false), (a, b) => halves(a).flatMap((half, i) => times(half, halves(b)[i]))],
  'product, transposed': (r, k, c) => [[[2 * r, k], [2 * c, k]], (a, b) => ops.product(a, b, 2, true), (a, b) => halves(a).flatMap((half, i) => times(half, turn(halves(b)[i])))],
  add: (r, k) => [[[r, k], [r, k]], ops.add, plus],
  'add, a row': (r, k) => [[[r, k], [k]], ops.add, plus],
  'a value used three times': (r, k) => [[[r, k]], (x) => ops.add(ops.add(x, x), x), each((x) => 3 * x)],
  'scale, by a number': (r, k) => [[[r, k]], (x) => ops.scale(x, -2), each((x) => -2 * x)],
  'scale, by values': (r, k) => [[[r, k]], (x) => ops.scale(x, new Float32Array(r * k).map((_, i) => 1 + (i % k))), each((x, j) => x * (1 + j))],
  reshape: (r, k) => [[[r, k]], (x) => ops.reshape(x, 1), (x) => x.flat().map((value) => [value])],
  multiply: (r, k) => [[[r, k], [r, k]], ops.multiply, (a, b) => a.map((row, i) => row.map((x, j) => x * b[i][j]))],
  'concat, side by side': (r, k, c) => [[[r, k], [r, c]], (a, b) => ops.concat([a, b]), (a, b) => a.map((row, i) => [...row, ...b[i]])],
  'concat, below': (r, k, c) => [[[r, k], [c, k]], (a, b) => ops.concat([a, b], 0), (a, b) => [...a, ...b]],
  'gather, with repeats': (r, k) => [[[r, k]], (x) => ops.gather(x, [r - 1, -1, 0, r - 1]), (x) => [x[r - 1], Array(k).fill(0), x[0], x[r - 1]]],
  'gather, each once': (r, k) => [[[r + 2, k]], (x) => ops.gather(x, [r, -1, 0]), (x) => [x[r], Array(k).fill(0), x[0]]],
  mean: (r, k, c) => [[[r + c, k]], (x) => ops.mean(x, [r, c]), (x) => [x.slice(0, r), x.slice(r)].map((run) => turn(run).map((all) => sum(all) / run.length))],
  softmax: (r, k) => [[[r, k + 1]], ops.softmax, (x) => x.map((row) => row.map((value) => Math.exp(value) / sum(row.map(Math.exp))))],
  normalize: (r, k) => [[[r, k + 2], [k + 2], [k + 2]], (x, gain, bias) => ops.normalize(x, gain, bias, 0.01), (x, [gain], [bias]) => x.map((row) => {
    const centred = row.map((value) => value - sum(row) / row.length);
    return centred.map((value, j) => (gain[j] * value) / Math.sqrt(sum(centred.map((d) => d * d)) / row.length + 0.01) + bias[j]);
  })],
  relu: (r, k) => [[[r + 8, k]], (x) => ops.activate(x, 'relu'), each((x) => Math.max(x, 0))],
  gelu: (r, k) => [[[r, k]], (x) => ops.activate(x, 'gelu'), each((x) => x * normalCdf(x))],
  geluTanh: (r, k) => [[[r, k]], (x) => ops.activate(x, 'geluTanh'), each((x) => 0.5 * x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3))))],
  fused: (r, k) => [[[r, k]], (x) => ops.fused([x], square), (x) => [x.flat().map((value) => value * value)]],
  recur: (r, k, c) => [[[r + 1 + c, 4 * (1 + (k % 6))], [1 + (k % 6), 4 * (1 + (k % 6))]], (x, w) => ops.recur(x, w, [r + 1, c], false), (x, w) => [...lstm(x.slice(0, r + 1), w), ...lstm(x.slice(r + 1), w)]],
  'recur, reversed': (r) => [[[r + 1, 20], [5, 20]], (x, w) => ops.recur(x, w, [r + 1], true), (x, w) => lstm(x.toReversed(), w).reverse()],
};

const sizes = fc.tuple(...[5, 20, 20].map((max) => fc.integer({ min: 1, max })));
const expectNear = (actual, expected) =>
  expect(Math.abs(actual - expected)).toBeLessThan(2e-4 * Math.max(1, Math.abs(expected)));

function suite(current) {
  test.for(Object.keys(CASES).filter((name) => name !== current.without))('%s', async (name) => {
    const { backend } = current;
    const property = fc.asyncProperty(sizes, fc.nat(), async (three, seed) => {
      const [shapes, op, formula] = CASES[name](...three);
      const inputs = shapes.map((shape, i) => normals(shape, seed + i));
      const gradients = [];
      const forward = () => {
        const values = inputs.map((input, i) =>
          backend.input(input, (gradient) => void gradients.splice(i, 1, gradient.slice())),
        );
        return compute(backend, values, (_, nodes) => op(...nodes));
      };
      gradients.length = inputs.length;
      const upstream = ({ data }) => normals([data.length], seed + 9).data;
      const rows = inputs.map(toRows);
      const expected = formula(...rows);
      for (const result of [await runPass(backend, forward), await runPass(backend, forward, upstream)]) {
        expect(result.shape).toEqual([expected.length, expected[0].length]);
        for (const [i, value] of expected.flat().entries()) expectNear(result.data[i], value);
      }
      const weights = upstream({ data: expected.flat() });
      for (const [i, { shape }] of inputs.entries()) {
        // Along a random direction, which a wrong value anywhere would show in.
        const direction = normals(shape, seed + 20);
        const lossAt = (distance) => {
          const moved = plus(rows[i], each((x) => x * distance)(toRows(direction)));
          return sum(
            formula(...rows.with(i, moved))
              .flat()
              .map((value, at) => value * weights[at]),
          );
        };
        expect(gradients[i].some(Boolean)).toBe(true);
        expectNear(
          sum(gradients[i].map((slope, at) => slope * direction.data[at])),
          (lossAt(1e-6) - lossAt(-1e-6)) / 2e-6,
        );
      }
    });
    await fc.assert(property, { numRuns: current.runs ?? 8 });
  });

  test('a stretch that is run again gives the same gradient as one that was recorded', async () => {
    const { backend } = current;
    const gradients = [];
    for (const how of ['scope', 'rerun']) {
      const weight = new Parameter('weight', normals([3, 3], 1).data, [3, 3], '', true);
      const part = (tape) => ops.activate(ops.linear(tape.input(normals([2, 3], 2)), weight.on(tape)), 'gelu');
      const work = (tape) =>
        ops.linear(
          tape[how](() => part(tape)),
          weight.on(tape),
        );
      await runPass(
        backend,
        () => compute(backend, [], work),
        ({ data }) => data,
      );
      const { onDevice } = weight;
      gradients.push(await (onDevice?.holder.within((k) => k.fetch(onDevice.gradient(k).values)) ?? weight.gradient));
      weight.clearGradient();
      onDevice?.drop();
    }
    const [recorded, rerun] = gradients;
    expect(recorded.every(Boolean)).toBe(true);
    for (const [i, slope] of recorded.entries()) expectNear(rerun[i], slope);
  });

  test('weights that are bytes give what their floats do', async () => {
    const { backend } = current;
    const many = fc.tuple(...[70, 40, 11].map((max) => fc.integer({ min: 1, max })));
    const property = fc.asyncProperty(
      many,
      fc.boolean(),
      fc.nat(),
      async ([rows, inner, columns], transposed, seed) => {
        const shape = transposed ? [columns, inner] : [inner, columns];
        const bytes = quantize(normals(shape, seed).data, shape[1]);
        const [x, bias] = [normals([rows, inner], seed + 1), normals([columns], seed + 2)];
        x.data.fill(0, 0, inner);
        const [actual, expected] = await Promise.all(
          [bytes, restore(bytes)].map(async (data) => {
            const weight = new Parameter('weight', data, shape, '', false);
            const work = (tape) => ops.linear(tape.input(x), weight.on(tape), tape.input(bias), transposed);
            const result = await runPass(backend, () => compute(backend, [], work));
            weight.onDevice?.drop();
            return result.data;
          }),
        );
        // Each of up to 40 inputs is off by at most 2^-14 of its row's largest.
        expect(Math.max(...actual.map((value, i) => Math.abs(value - expected[i])))).toBeLessThan(8e-3);
      },
    );
    await fc.assert(property, { numRuns: current.runs ?? 40 });
  });
}

describeTwins('the ops on plain', () => {
  suite({ backend: plainBackend() });

  test('the widest sums of bytes do not overflow, and the bytes are not made floats', () => {
    const [backend, inner] = [plainBackend(), 5000];
    const weight = new Parameter('weight', quantize(new Float32Array(inner).fill(1), inner), [1, inner], '', false);
    const bytesOnly = { shape: weight.shape, quantized: weight.quantized };
    const x = { data: new Float32Array(inner).fill(2), shape: [1, inner] };
    const work = (tape) => ops.linear(tape.input(x), tape.input(bytesOnly), undefined, true);
    expectNear(backend.run(() => compute(backend, [], work)).data[0], 2 * inner);
  });
});

onEachBackend(
  'the ops',
  (current) => {
    suite(current);

    // On cpu and wasm the ops take our SIMD kernels, so these put the tensor kernels to the test without a native package.
    if (current.name === 'cpu')
      describe('on tensors', () => {
        const onTensors = (inputs, work) => {
          const hook = current.backend.input(normals([1], 1), () => {});
          return computeOnTensors([...inputs, hook], (tape, nodes) => work(tape, nodes.slice(0, -1)), true);
        };
        suite({
          get backend() {
            return { ...current.backend, compute: onTensors };
          },
        });
      });

    test('no tensor is left behind', () => expect(tf.memory().numTensors).toBe(0));
  },
  ['cpu'],
);

describe('the ops on webgpu', () => {
  // Each new shape costs the software renderer a shader. Steps avoid the fused op on a GPU.
  const current = { backend: undefined, runs: 3, without: 'fused' };
  beforeEach(async (context) => {
    needWebGpu(context);
    current.backend ??= await loadBackend('webgpu');
  });
  suite(current);
  test('no tensor is left behind', () => expect(tf.memory().numTensors).toBe(0));
});

test.for(Object.keys(CASES))('%s gives the same bits on three threads as on one', async (name) => {
  const backends = [plainBackend(), await loadBackend('plain', { threads: 3 })];
  const large = fc.tuple(fc.integer({ min: 300, max: 500 }), ...[0, 1].map(() => fc.constantFrom(208, 209, 212)));
  const property = fc.property(large, (three) => {
    const [shapes, op] = CASES[name](...three);
    const inputs = shapes.map(normals);
    const [one, many] = backends.map((backend) => {
      const found = [];
      const values = () => inputs.map((input) => backend.input(input, (gradient) => void found.push(gradient.slice())));
      found.push(
        backend.run(
          () => compute(backend, values(), (_, nodes) => op(...nodes)),
          ({ data }) => data,
        ).data,
      );
      return Buffer.concat(found.map(({ buffer }) => Buffer.from(buffer)));
    });
    expect(one.equals(many)).toBe(true);
  });
  fc.assert(property, { numRuns: 3 });
});
