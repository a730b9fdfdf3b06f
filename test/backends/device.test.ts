// Weights, gradients and the optimiser on a device. node and node-gpu share this code, so node proves it.
import * as tf from '@tensorflow/tfjs';
import { crfHead, pipeline } from 'toxspan';
import { transformer, wordEmbeddings } from 'toxspan/neural';
import { loadBackend } from 'toxspan/node';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { compute } from '../../src/backends/backend.js';
import { noise } from '../../src/backends/noise.js';
import { add, concat, scale } from '../../src/backends/ops.js';
import { activeDevice } from '../../src/backends/tfjs-bridge.js';
import { seededRandom } from '../../src/kernels/random.js';
import { Optimizer } from '../../src/pipeline/training/optimizer.js';
import { parseSettings } from '../../src/pipeline/training/settings.js';
import { Parameter } from '../../src/steps/parameter.js';
import torch from '../pipeline/fixtures/optimizers.json';
import { memoryStore } from '../pipeline/toy.js';
import { needNode } from './each-backend.js';
import { afterCollection, trainWithoutLeaks } from './leaks.js';
import { examples, expectSameWeights, largerBert, MODELS, trained } from './models.js';

const plain = await loadBackend('plain');
let node: Awaited<ReturnType<typeof loadBackend>>;
beforeEach(async (context) => {
  needNode(context);
  node = await loadBackend('node');
});

function replaceForTest(name, value) {
  const backend = tf.backend();
  const before = backend[name];
  backend[name] = value;
  onTestFinished(() => void Object.assign(backend, { [name]: before }));
}

/** Takes the ways that node-gpu takes. */
const actAsGpu = () => replaceForTest('isUsingGpuDevice', true);

const tensors = () => tf.backend().binding.getNumOfTensors();

/** Counts the bytes that enter and leave libtensorflow. */
function countBytes() {
  const { binding } = tf.backend();
  const count = { bytes: 0 };
  const counted = (values) => {
    count.bytes += values.byteLength;
    return values;
  };
  replaceForTest(
    'binding',
    Object.create(binding, {
      createTensor: { value: (shape, type, values) => binding.createTensor(shape, type, counted(values)) },
      tensorDataSync: { value: (id) => counted(binding.tensorDataSync(id)) },
    }),
  );
  return count;
}

test("the bytes that cross in a step, or in a prediction, do not grow with the model's size", async () => {
  const count = countBytes();
  const sizes = [];
  for (const [wider, deeper] of [
    [1, 1],
    [8, 1],
    [1, 4],
  ]) {
    const model = await pipeline()
      .embed(transformer(largerBert(wider, deeper), { dropout: 0.1 }))
      .head(crfHead())
      .backend(node)
      .build();
    const [marks, held] = [[], []];
    const onProgress = ({ type }) => type === 'step' && marks.push(count.bytes) && held.push(tensors());
    await model.train(examples, { epochs: 3, batchSize: examples.length, optimizer: 'adamw', onProgress });
    expect(held[2]).toBeLessThanOrEqual(held[1]);
    await model.predict(examples);
    const before = count.bytes;
    await model.predict(examples);
    const weights = 4 * model.network.parameters.reduce((sum, { size }) => sum + size, 0);
    // Between two steps lies an epoch's end too.
    sizes.push({ weights, step: marks[2] - marks[1], prediction: count.bytes - before });
  }
  const [small, ...large] = sizes;
  for (const { weights, step, prediction } of large) {
    expect(weights).toBeGreaterThan(1.5 * small.weights);
    // Each dropout is told where its factors start, in eight bytes.
    expect(Math.abs(step - small.step)).toBeLessThan(400);
    expect(Math.abs(prediction - small.prediction)).toBeLessThan(40);
  }
  expect(small.step).toBeLessThan(small.weights / 4);
});

test.for(
  Object.keys(MODELS).flatMap((name) => [
    [name, 'node'],
    [name, 'node-gpu'],
  ]),
)('%s trains to the weights of plain by the ways of %s', async ([name, ways]) => {
  if (ways === 'node-gpu') actAsGpu();
  expectSameWeights(await trained(name, node, { dev: examples }), await trained(name, plain, { dev: examples }));
});

test.for(
  Object.keys(torch.results).flatMap((rule) => [
    [rule, 'node'],
    [rule, 'node-gpu'],
  ]),
)('%s agrees with PyTorch by the ways of %s, on whole gradients, rows and both', ([optimizer, ways]) => {
  if (ways === 'node-gpu') actAsGpu();
  const reads = {
    whole: (table, tape) => add(table.on(tape), table.on(tape)),
    rows: (table, tape) =>
      add(table.rows(tape, [0, 1, 2]), concat([table.rows(tape, [0]), table.rows(tape, [1, 2])], 0)),
    both: (table, tape) => add(table.on(tape), table.rows(tape, [0, 1, 2])),
    inMemoryToo: (table, tape, gradient) => table.addGradient(gradient) ?? table.on(tape),
  };
  for (const [how, read] of Object.entries(reads)) {
    const table = new Parameter('table', Float32Array.from(torch.start), [3, 7], '', true);
    const rule = new Optimizer([table], parseSettings('test', { optimizer, learningRate: 0.05, weightDecay: 0.1 }));
    for (const [step, values] of torch.gradients.entries()) {
      const gradient = Float32Array.from(values);
      node.run(
        () => compute(node, [], (tape) => read(table, tape, gradient)),
        () => gradient,
      );
      expect(table.onDevice.holder).toBeDefined();
      rule.update(step + 1, 2, 1);
    }
    for (const [i, expected] of torch.results[optimizer].entries()) expect(table.data[i], how).toBeCloseTo(expected, 5);
  }
});

test.for([
  ['node', 'plain'],
  ['plain', 'node'],
  ['node', 'node'],
])('a checkpoint of %s resumes on %s', async ([first, second]) => {
  const [backends, name] = [{ node, plain }, Object.keys(MODELS)[1]];
  const options = { optimizer: 'adamw', learningRate: 0.01, epochs: 3, dev: examples };
  const [checkpoints, stop] = [memoryStore(), new AbortController()];
  const onProgress = ({ step }) => step === 3 && stop.abort(new Error('stopped'));
  await expect(
    trained(name, backends[first], { ...options, checkpoints, onProgress, signal: stop.signal }),
  ).rejects.toThrow('stopped');
  const resumed = await trained(name, backends[second], { ...options, checkpoints });
  expectSameWeights(resumed, await trained(name, node, options), first === second ? 1e-9 : 1e-3);
});

test('nothing piles up over 1,000 steps, and a model that is let go frees its weights', async () => {
  const before = await afterCollection(tensors);
  await (async () => {
    const model = await pipeline()
      .embed(wordEmbeddings({ width: 4 }))
      .head(crfHead())
      .backend(node)
      .build();
    await trainWithoutLeaks(model, Array(1000).fill(examples[0]), { epochs: 1, batchSize: 1 }, tensors);
    await model.predict(examples);
  })();
  const kept = tensors();
  await expect
    .poll(() => afterCollection(tensors), { timeout: 10_000 })
    .toBeLessThanOrEqual(Math.min(before, kept - 1));
});

test('weights that are changed in ordinary memory reach the device', async () => {
  const model = await trained(Object.keys(MODELS)[0], node);
  const before = await model.probabilities(['a fool']);
  model.network.parameters.find(({ name }) => name === 'head.bias').data[0] += 9;
  expect((await model.probabilities(['a fool']))[0][1].score).toBeLessThan(before[0][1].score / 10);
});

test('exhausted memory is a clear error', () => {
  // libtensorflow would wait ten seconds for memory before it answered so.
  const executeOp = () => expect.fail('Invalid TF_Status: 8\nMessage: OOM when allocating tensor with shape[2,2]');
  replaceForTest('binding', Object.create(tf.backend().binding, { executeOp: { value: executeOp } }));
  expect(() => activeDevice().within((k) => k.zeros(2, 2))).toThrow(/ran out of memory.*batchSize/);
});

test("a transformer's dropout zeroes its share of values, the same ones on every back end", () => {
  const ones = { data: new Float32Array(600_001).fill(1), shape: [600_001, 1] };
  const dropped = (backend, seed) =>
    backend.run(() =>
      compute(backend, [], (tape) =>
        scale(tape.input(ones), (k) => noise(k, { rows: 600_001, width: 1 }, 0.25, seededRandom(seed))),
      ),
    ).data;
  const [values, other] = [dropped(plain, 1), dropped(plain, 2)];
  expect(new Set(values)).toEqual(new Set([0, Math.fround(4 / 3)]));
  expect(values.filter((value) => value === 0).length / values.length).toBeCloseTo(0.25, 2);
  expect(values.filter((value, i) => value + other[i] === 0).length / values.length).toBeCloseTo(0.25 ** 2, 2);
  expect(Buffer.from(dropped(node, 1).buffer).equals(Buffer.from(values.buffer))).toBe(true);
});
