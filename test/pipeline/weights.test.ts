// Small saved models: weights as bytes, and tables without their unused rows.
import fc from 'fast-check';
import { modelFromFiles, pipeline, preset } from 'toxspan';
import { biLstm, crfHead, neuralSteps, textHead, transformer } from 'toxspan/neural';
import { loadBackend } from 'toxspan/node';
import { expect, test } from 'vitest';
import { mean } from '../../src/common/mean.js';
import { seededRandom } from '../../src/kernels/random.js';
import { asFloats, readWeights, writeWeights } from '../../src/pipeline/weights.js';
import { Parameter } from '../../src/steps/parameter.js';
import { fixture, largestGap } from '../steps/encoders/transformer/support.js';
import { labelled, memoryStore, weightsOf } from './toy.js';

test('floats come back as they were, and bytes within half a step of their row', () => {
  const table = fc.record({
    rows: fc.nat(300),
    width: fc.integer({ min: 1, max: 20 }),
    used: fc.nat(10),
    seed: fc.nat(),
  });
  const property = fc.property(table, ({ rows, width, used, seed }) => {
    const random = seededRandom(seed);
    const sizes = Array.from({ length: rows }, () => (10 * random() < used ? 10 ** (4 * random() - 2) : 0));
    const data = new Float32Array(rows * width).map((_, at) => sizes[Math.floor(at / width)] * (2 * random() - 1) || 0);
    const parameters = [new Parameter('w', data, [rows, width], '', true)];
    const [floats, bytes] = ['float32', 'int8'].map((precision) =>
      asFloats(readWeights(writeWeights(parameters, precision)).get('w')),
    );
    expect(floats).toEqual({ data, shape: [rows, width] });
    expect(bytes.shape).toEqual([rows, width]);
    expect(bytes.data.every((value, at) => Math.abs(value - data[at]) <= sizes[Math.floor(at / width)] / 253)).toBe(
      true,
    );
  });
  fc.assert(property);
});

test('a linear model stores only the rows that it uses', async () => {
  const model = await pipeline(preset('linear')).build();
  await model.train(labelled);
  expect(weightsOf(model).length).toBeLessThan(60_000);
  expect(await modelFromFiles(model.save()).predict(labelled)).toEqual(await model.predict(labelled));
});

const chancesOf = async (model) => (await model.probabilities(labelled)).flat().map(({ score }) => score);

test.for(['bert', 'xlnet'])(
  '%s as int8 is smaller, gives near chances on any back end, and trains on',
  async (family) => {
    const model = await pipeline()
      .embed(transformer(fixture(family), { dropout: 0 }))
      .encode(biLstm({ hidden: 32 }))
      .head(crfHead())
      .backend(await loadBackend('plain'))
      .build();
    await model.train(labelled, { epochs: 6, learningRate: 0.02, groupRates: { transformer: 1e-4 } });
    const files = model.save({ precision: 'int8' });
    expect(files['weights.safetensors'].length).toBeLessThan(0.5 * weightsOf(model).length);
    const chances = await chancesOf(model);
    expect(Math.max(...chances) - Math.min(...chances)).toBeGreaterThan(0.5);
    const small = modelFromFiles(files, { steps: neuralSteps });
    const near = await chancesOf(small);
    const gaps = near.map((chance, i) => Math.abs(chance - chances[i]));
    expect(mean(gaps)).toBeLessThan(0.01);
    expect(Math.max(...gaps)).toBeLessThan(0.1);
    const onTensors = modelFromFiles(files, { backend: await loadBackend('cpu'), steps: neuralSteps });
    expect(largestGap(await chancesOf(onTensors), near)).toBeLessThan(1e-3);

    await small.train(labelled, { epochs: 1 });
    // The bytes that it started from must play no part any more.
    expect(await chancesOf(modelFromFiles(small.save(), { steps: neuralSteps }))).toEqual(await chancesOf(small));
    expect(() => model.save({ precision: 'int4' })).toThrow('precision must be one of float32, int8');
  },
);

test('a partly frozen int8 model with two heads resumes as if it had not stopped', async () => {
  const examples = labelled
    .slice(0, 12)
    .map(({ text, spans }, i) => (i % 2 ? { text, spans } : { text, targets: { verdict: { rude: spans.length } } }));
  const builder = pipeline()
    .embed(transformer(fixture('bert'), { tune: 1 }))
    .head(crfHead());
  const model = await builder
    .heads({ verdict: textHead({ labels: ['rude'] }) })
    .backend(await loadBackend('plain'))
    .build();
  await model.train(examples, { epochs: 1, batchSize: 4 });
  const files = model.save({ precision: 'int8' });
  const trained = async (options) => {
    const loaded = modelFromFiles(files, { steps: neuralSteps });
    await loaded.train(examples, { epochs: 2, dev: labelled.slice(0, 4), ...options });
    return weightsOf(loaded);
  };
  const [checkpoints, stop] = [memoryStore(), new AbortController()];
  const onProgress = ({ step }) => step === 2 && stop.abort();
  await expect(trained({ checkpoints, signal: stop.signal, onProgress })).rejects.toThrow('aborted');
  expect((await trained({ checkpoints })).equals(await trained({}))).toBe(true);
});
