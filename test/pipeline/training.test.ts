import { crfHead, dropout, hashedFeatures, pipeline, projection } from 'toxspan';
import { expect, test } from 'vitest';
import { seededRandom } from '../../src/kernels/random.js';
import { epochUpdates, labellings } from '../../src/pipeline/training/data.js';
import { parseSettings } from '../../src/pipeline/training/settings.js';
import { labelled, weightsOf } from './toy.js';

const features = hashedFeatures({ buckets: 256, width: 4 });
const builder = pipeline()
  .embed(features)
  .encode(dropout({ rate: 0.1 }), projection())
  .head(crfHead());
const dev = labelled.slice(0, 9);

async function run(options, from = builder, examples = labelled) {
  const model = await from.build();
  return { model, ...(await model.train(examples, options)) };
}

/** A store that starts with one checkpoint, and remembers all that it is given. */
function memoryStore(start?) {
  const written = [];
  return { interval: 0, written, read: async () => start, write: async (files) => void written.push(files) };
}

test.each([
  { optimizer: 'adamw', schedule: { name: 'linear' }, accumulate: 2 },
  { optimizer: 'sgd', learningRate: 0.05, schedule: { name: 'plateau', patience: 1 }, maxSteps: 13 },
])('a run resumed from any checkpoint ends with the same weights and history: %j', async (settings) => {
  const options = { ...settings, epochs: 3, dev };
  const checkpoints = memoryStore();
  const whole = await run({ ...options, checkpoints });
  const timeless = ({ history }) => history.map(({ seconds, ...record }) => record);
  expect(checkpoints.written.length).toBeGreaterThan(10);
  for (const files of checkpoints.written) {
    const resumed = await run({ ...options, checkpoints: memoryStore(files) });
    expect(weightsOf(resumed.model).equals(weightsOf(whole.model))).toBe(true);
    expect(timeless(resumed)).toEqual(timeless(whole));
  }
});

test('a checkpoint of another run is refused, but a run may be made longer', async () => {
  const store = memoryStore();
  await run({ epochs: 1, checkpoints: store });
  const files = store.written.at(-1);
  const checkpoints = memoryStore(files);
  await expect(run({ seed: 2, checkpoints })).rejects.toThrow(/cannot resume .* seed 1, not 2/);
  await expect(run({ learningRate: 1, checkpoints })).rejects.toThrow(/learningRate/);
  await expect(run({ checkpoints }, builder.head(crfHead({ scheme: 'IO' })))).rejects.toThrow(/scheme "BIO", not "IO"/);
  await expect(run({ checkpoints }, builder, labelled.slice(1))).rejects.toThrow(/other training or dev data/);
  const damaged = memoryStore({ ...files, 'optimizer.0.safetensors': new Uint8Array(9) });
  await expect(run({ checkpoints: damaged })).rejects.toThrow(/optimizer.0.safetensors is damaged/);
  const longer = await run({ epochs: 2, checkpoints });
  expect(weightsOf(longer.model).equals(weightsOf((await run({ epochs: 2 })).model))).toBe(true);
});

test('the model ends with the best epoch, and patience ends the run', async () => {
  // Learning the task makes this dev set worse.
  const contrary = labelled.map(({ text }) => ({ text, spans: [] }));
  const { model, history, best } = await run({ epochs: 30, patience: 6, metric: 'f1', dev: contrary });
  expect(history).toHaveLength(best.epoch + 6);
  expect(history.at(-1).dev.f1).toBeLessThan(best.dev.f1);
  expect((await model.evaluate(contrary)).f1).toBe(best.dev.f1);
});

test('accumulated passes make the same update as one large batch', async () => {
  const plain = builder.encode(projection());
  const options = { epochs: 2, optimizer: 'sgd', learningRate: 0.1 };
  const one = await run({ ...options, batchSize: 35 }, plain);
  const many = await run({ ...options, batchSize: 7, accumulate: 5 }, plain);
  expect(many.history.map(({ loss, step }) => [loss, step])).toEqual(
    one.history.map(({ loss, step }) => [expect.closeTo(loss, 4), step]),
  );
});

test('a trained model trains on from its weights, under its own labels', async () => {
  const { model, history } = await run({ epochs: 3 });
  expect((await model.train(labelled, { epochs: 1 })).best.loss).toBeLessThan(history[2].loss);
  const novel = [{ text: 'ab', spans: [{ start: 0, end: 2, label: 'threat' }] }];
  await expect(model.train(novel)).rejects.toThrow(/needs one of the labels "insult", "oath"/);
});

test('a loss that is not finite stops the run with the step and the remedy', async () => {
  await expect(run({ optimizer: 'sgd', learningRate: 1e30, clip: 0 })).rejects.toThrow(
    /step \d+ of epoch 1: .* not finite; lower the learning rate/,
  );
});

test('a timer can cancel a run', async () => {
  await expect(run({ epochs: 1e6, signal: AbortSignal.timeout(50) })).rejects.toMatchObject({ name: 'TimeoutError' });
});

test('progress names the back end and counts down', async () => {
  const events = [];
  await run({ epochs: 2, onProgress: (event) => events.push(event) });
  expect(events.find(({ type }) => type === 'start')).toMatchObject({ backend: 'plain', texts: 35 });
  expect(events.findLast(({ type }) => type === 'step')).toMatchObject({
    epoch: 2,
    step: 10,
    steps: 10,
    secondsLeft: 0,
  });
});

test('an unknown setting or group is an error', async () => {
  await expect(run({ epoch: 2 })).rejects.toThrow(/unknown option "epoch"/);
  await expect(run({ groupRates: { lstm: 1 } })).rejects.toThrow(
    /"lstm", but the groups are hashed-features, projection/,
  );
});

test('bucketed batches hold each text once, beside texts of like length', () => {
  const items = Array.from({ length: 100 }, (_, i) => ({ document: { tokens: { length: i } } }));
  const batches = epochUpdates(items, parseSettings('test', {}), seededRandom(1)).flat();
  expect(new Set(batches.flat()).size).toBe(100);
  for (const batch of batches)
    expect(batch.at(-1).document.tokens.length - batch[0].document.tokens.length).toBe(batch.length - 1);
});

test('a text is discounted by its longest span', () => {
  const tokens = [0, 1, 2, 3, 4, 5].map((start) => ({ start, end: start + 1 }));
  const weight = (end) => labellings({ tokens }, [{ start: 0, end }], { discountPast: 2 })[0].weight;
  expect([1, 2, 4].map(weight)).toEqual([1, 1, 0.5]);
});
