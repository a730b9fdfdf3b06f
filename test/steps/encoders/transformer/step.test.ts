// The transformer step: its options, long texts, the files that it reads, and training in a pipeline.

import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as tf from '@tensorflow/tfjs';
import { describe, expect, test } from 'vitest';
import { compute } from '../../../../src/backends/backend.js';
import { loadBackend } from '../../../../src/backends/load.js';
import { OptionError } from '../../../../src/common/errors.js';
import { readSafetensors, writeSafetensors } from '../../../../src/common/safetensors.js';
import { pipeline } from '../../../../src/index.js';
import { seededRandom } from '../../../../src/kernels/random.js';
import { crfHead, transformer } from '../../../../src/neural.js';
import { loadModel, saveModel } from '../../../../src/node.js';
import { readArchitecture } from '../../../../src/steps/encoders/transformer/architecture.js';
import { wordFeatures } from '../../../../src/steps/encoders/transformer/features.js';
import { declareNetwork } from '../../../../src/steps/encoders/transformer/network.js';
import { createPlanner, readPretrained } from '../../../../src/steps/encoders/transformer/pretrained.js';
import { scratchFolder } from '../../../support/environment.js';
import { backendFor, build, EXAMPLES, fixture, largestGap, probe, readJson, spaced } from './support.js';

const backend = await loadBackend('plain');
const bert = fixture('bert');
const short = spaced('What a silly fool');
const long = spaced('you are a silly fool and he is an idiot '.repeat(9));
const vectors = async (model, options, documents = [short]) =>
  (await (await build(transformer(model, options), backend)).run(documents)).data;
/** With `upstream` it takes the gradients too. */
const features = (network, plans, options, upstream?) =>
  backend.run(() => compute(backend, [], (tape) => wordFeatures(tape, network, plans, options)), upstream).data;
const withGradient = (parameters) =>
  [...parameters.values()].filter(({ gradient }) => gradient.some(Boolean)).map(({ name }) => name);

describe('options', () => {
  test('the saved config makes the same step', () => {
    const { config } = transformer(bert, { layers: 2, tune: 1 });
    expect(transformer(config).config).toEqual(config);
  });

  test('a mix starts as the mean of the layers that concat joins, and is trained over a frozen model', async () => {
    const joined = await vectors(bert, { layers: 2 });
    const mean = Array.from({ length: 4 * 16 }, (_, i) => (joined[i + (i & ~15)] + joined[i + (i & ~15) + 16]) / 2);
    for (const cache of [true, false]) {
      const { run, parameters } = await build(
        transformer(bert, { layers: 2, combine: 'mix', tune: 'frozen', cache }),
        backend,
      );
      expect(largestGap((await run([short], 1)).data, mean)).toBeLessThan(1e-6);
      expect(withGradient(parameters)).toEqual(['mix.weights', 'mix.scale']);
    }
  });

  test('a frozen model does its work in prepare', async () => {
    const { module } = await build(transformer(bert, { tune: 'frozen' }), backend);
    const [first, second] = module.prepare([short, long]);
    expect(largestGap([...first, ...second], await vectors(bert, {}, [short, long]))).toBeLessThan(1e-5);
  });

  test.each(['bert', 'xlnet', 'albert', 'mpnet', 'modernbert'])(
    'tuning the top layers of %s gives those their full gradients, and no others',
    async (family) => {
      const [all, top] = await Promise.all(
        ['all', 2].map((tune) => build(transformer(fixture(family), { tune, layers: 4, dropout: 0 }), backend)),
      );
      await all.run([short], 1);
      await top.run([short], 1);
      for (const [name, { trainable, gradient }] of top.parameters) {
        expect(trainable, name).toBe(/layers?\.[23]|groups\.1|final_norm/.test(name));
        const expected = trainable ? all.parameters.get(name).gradient : gradient.map(() => 0);
        expect(largestGap(gradient, expected), name).toBeLessThan(1e-6);
      }
    },
  );

  test('only the embedding rows that were read are touched', async () => {
    const { run, parameters } = await build(transformer(bert), backend);
    await run([spaced('a a a')], 1);
    expect(parameters.get('embeddings.word_embeddings.weight').touched.rows).toHaveLength(3);
  });

  test.each([
    [bert, { layers: 6 }, /layers must be at most 5/],
    [bert, { tune: 5 }, /at most the model's 4 layers/],
    [bert, { window: 65 }, /limit of 64/],
    [fixture('roberta'), { window: 65 }, /limit of 64/],
    [bert, { window: 2 }, /no room/],
    [fixture('albert'), { tune: 1 }, /share their weights/],
    [bert, { pooling: 'max' }, /pooling must be/],
    [bert, { frozen: true }, /unknown option "frozen"/],
  ])('%#: a wrong option is refused', async (model, options, message) => {
    await expect(vectors(model, options)).rejects.toThrow(message);
  });
});

describe.each(['bert', 'xlnet', 'mpnet', 'modernbert'])('long texts and batches in %s', (family) => {
  const model = fixture(family);

  // A byte-level tokenizer spells a text's first word differently.
  test.skipIf(family === 'modernbert')(
    'the first and last words have the vectors of the first and last windows',
    async () => {
      const letters = (from, to) => spaced([...'aaIaIIaIaaaIIIaIaaII'].slice(from, to).join(' '));
      const { encode } = createPlanner(await readPretrained(backend.files, model), { pooling: 'first' });
      const [head, tail] = [letters(0, 6), letters(9, 15)];
      for (const [part, pick] of [
        [head, (data) => data.slice(0, 16)],
        [tail, (data) => data.slice(-16)],
      ]) {
        const windowed = await vectors(model, { window: encode(part.text).length }, [letters(0, 15)]);
        expect(windowed).toHaveLength(15 * 16);
        expect(largestGap(pick(windowed), pick(await vectors(model, {}, [part])))).toBeLessThan(1e-5);
      }
    },
  );

  test('vectors and gradients do not depend on the batch, or on whether windows are run again', async () => {
    const files = await readPretrained(backend.files, model);
    const { plan } = createPlanner(files, { pooling: 'mean', window: 64 });
    const plans = [short, long, spaced('a'), short, short].map((document) => plan(document));
    const architecture = readArchitecture({
      ...readJson(join(model, 'config.json')),
      hidden_dropout_prob: 0,
      attention_probs_dropout_prob: 0,
      dropout: 0,
    });
    const results = [];
    for (const tapeFloats of [Infinity, 1]) {
      const { parameters } = await build(transformer(model), backend);
      const network = declareNetwork(architecture, (name) => parameters.get(name));
      const data = features(network, plans, { layers: 2, random: seededRandom(1), tapeFloats }, ({ data }) =>
        probe(data),
      );
      results.push([...data, ...[...parameters.values()].flatMap(({ gradient }) => [...gradient])]);
    }
    expect(largestGap(results[0], results[1])).toBeLessThan(1e-5);
  });

  test('with dropout, and windows that are run again, the gradient is that of the vectors', async () => {
    const { parameters } = await build(transformer(model), backend);
    const network = declareNetwork(readArchitecture(readJson(join(model, 'config.json'))), (name) =>
      parameters.get(name),
    );
    const { plan } = createPlanner(await readPretrained(backend.files, model), { pooling: 'first', window: 8 });
    const plans = [plan(spaced('he is a silly old fool'))];
    const pass = (upstream?) =>
      features(network, plans, { layers: 1, random: seededRandom(1), tapeFloats: 1 }, upstream);
    const weights = probe(pass(({ data }) => probe(data)));
    const { data: table, gradient } = network.words;
    const norm = Math.hypot(...gradient);
    const lossAfter = (distance) => {
      for (const [i, slope] of gradient.entries()) table[i] += (distance * slope) / norm;
      return pass().reduce((sum, value, i) => sum + value * weights[i], 0);
    };
    expect((lossAfter(0.01) - lossAfter(-0.02)) / 0.02 / norm).toBeCloseTo(1, 2);
  });
});

test.each(['bert', 'xlnet'])('%s gives a vector to words that have no subword', async (family) => {
  const data = await vectors(fixture(family), {}, [spaced('\u200b'), spaced('\u200b fool \u200b')]);
  expect(data).toHaveLength(4 * 16);
  expect(data.every((value) => Number.isFinite(value) && value !== 0)).toBe(true);
});

test.for(['wasm', 'node'])(
  'no tensor is left behind on %s, even when the pass fails before its gradient',
  async (name, context) => {
    const backend = await backendFor(context, name);
    const { run, module } = await build(transformer(fixture('xlnet'), { tune: 3, window: 64 }), backend);
    const before = tf.memory().numTensors;
    await run([short, long]);
    await run([short, long], 1);
    const forward = () =>
      module.forward({ prepared: module.prepare([short]), training: true, random: seededRandom(1) });
    expect(() => backend.run(forward, () => JSON.parse(''))).toThrow(SyntaxError);
    expect(tf.memory().numTensors).toBe(before);
  },
);

describe('model folders', () => {
  const copy = () => {
    const folder = scratchFolder();
    cpSync(bert, folder, { recursive: true });
    return folder;
  };
  const tensors = [...readSafetensors(readFileSync(join(bert, 'model.safetensors')))];

  test('shards, a prefix, older names and a vocab.txt give the same model', async () => {
    const folder = copy();
    const { vocab } = readJson(join(bert, 'tokenizer.json')).model;
    writeFileSync(
      join(folder, 'vocab.txt'),
      `${Object.keys(vocab)
        .sort((a, b) => vocab[a] - vocab[b])
        .join('\n')}\n`,
    );
    for (const name of ['tokenizer.json', 'model.safetensors']) rmSync(join(folder, name));
    const renamed = tensors.map(([name, values]) => [`bert.${name.replace('Norm.weight', 'Norm.gamma')}`, values]);
    writeFileSync(join(folder, 'a'), writeSafetensors(new Map(renamed.slice(0, 9))));
    writeFileSync(join(folder, 'b'), writeSafetensors(new Map(renamed.slice(9))));
    const weight_map = Object.fromEntries(renamed.map(([name], i) => [name, i < 9 ? 'a' : 'b']));
    writeFileSync(join(folder, 'model.safetensors.index.json'), JSON.stringify({ weight_map }));
    expect(await vectors(folder, {})).toEqual(await vectors(bert, {}));
  });

  const config = (change) => JSON.stringify({ ...readJson(join(bert, 'config.json')), ...change });
  test.each([
    ['model.safetensors', undefined, /pickled weights are never read.*\n.*python -c .*save_pretrained/],
    ['tokenizer.json', undefined, /has no tokenizer.json. Convert it/],
    ['config.json', undefined, /has no config.json/],
    ['config.json', '{', /config.json is not a JSON object/],
    ['config.json', config({ model_type: 'gpt2' }), /model_type must be .*bert.*xlnet.*"gpt2"/],
    ['config.json', config({ position_embedding_type: 'relative_key' }), /position_embedding_type must be/],
    ['config.json', config({ intermediate_size: 25 }), /has the shape \[24,16\], but config.json calls for \[25,16\]/],
    ['config.json', config({ num_hidden_layers: 5 }), /the weights have no encoder.layer.4/],
    ['model.safetensors', 'version https://git-lfs', /model.safetensors: not a safetensors file/],
  ])('%#: a fault in %s is bad input', async (name, content, message) => {
    const folder = copy();
    if (content) writeFileSync(join(folder, name), content);
    else rmSync(join(folder, name));
    const error = await vectors(folder, {}).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error).not.toBeInstanceOf(OptionError);
  });

  test.for(['plain', 'node'])(
    'a model learns on %s, and once saved needs its source no more',
    async (name, context) => {
      const source = copy();
      const step = transformer(source, { dropout: 0 });
      const model = await pipeline()
        .embed(step)
        .head(crfHead())
        .backend(await backendFor(context, name))
        .build();
      await model.train(EXAMPLES, { epochs: 20, optimizer: 'adam', learningRate: 0.01 });
      expect((await model.evaluate(EXAMPLES)).f1).toBe(1);
      const saved = scratchFolder();
      await saveModel(model, saved);
      rmSync(source, { recursive: true });
      expect(await (await loadModel(saved, { backend: name })).predict(EXAMPLES)).toEqual(
        await model.predict(EXAMPLES),
      );
    },
  );
});
