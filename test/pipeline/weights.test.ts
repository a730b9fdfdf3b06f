// Small saved models: weights as bytes, and tables without their unused rows.
import fc from 'fast-check';
import { modelFromFiles, pipeline, preset } from 'toxspan';
import { biLstm, crfHead, neuralSteps, transformer } from 'toxspan/neural';
import { loadBackend } from 'toxspan/node';
import { expect, test } from 'vitest';
import { seededRandom } from '../../src/kernels/random.js';
import { asFloats, readWeights, writeWeights } from '../../src/pipeline/weights.js';
import { Parameter } from '../../src/steps/parameter.js';
import { fixture } from '../steps/encoders/transformer/support.js';
import { labelled, weightsOf, withoutScores } from './toy.js';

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

test.for(['bert', 'xlnet'])(
  '%s as int8 is smaller, finds the same spans on any back end, and trains on',
  async (family) => {
    const backend = await loadBackend('plain');
    const model = await pipeline()
      .embed(transformer(fixture(family), { dropout: 0 }))
      .encode(biLstm({ hidden: 32 }))
      .head(crfHead())
      .backend(backend)
      .build();
    await model.train(labelled, { epochs: 12, learningRate: 0.02, groupRates: { transformer: 1e-4 } });
    const files = model.save({ precision: 'int8' });
    expect(files['weights.safetensors'].length).toBeLessThan(0.5 * weightsOf(model).length);
    const spans = (await model.predict(labelled)).map(withoutScores);
    expect(spans.flat().length).toBeGreaterThan(10);
    for (const each of [backend, await loadBackend('wasm')]) {
      const loaded = modelFromFiles(files, { backend: each, steps: neuralSteps });
      expect((await loaded.predict(labelled)).map(withoutScores)).toEqual(spans);
    }

    const small = modelFromFiles(files, { steps: neuralSteps });
    await small.train(labelled, { epochs: 2 });
    // The bytes that it started from must play no part any more.
    expect(await modelFromFiles(small.save(), { steps: neuralSteps }).predict(labelled)).toEqual(
      await small.predict(labelled),
    );
    expect(() => model.save({ precision: 'int4' })).toThrow('precision must be one of float32, int8');
  },
);
