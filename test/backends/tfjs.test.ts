import * as tf from '@tensorflow/tfjs';
import { modelFromFiles, pipeline } from 'toxspan';
import {
  biaffineDecoder,
  biaffineHead,
  biLstm,
  charCnn,
  charLstm,
  crfHead,
  softmaxHead,
  tfjsBackend,
  tfjsSteps,
  wordEmbeddings,
} from 'toxspan/tfjs';
import { expect, test } from 'vitest';
import { loadBackend } from '../../src/backends/load.js';
import { onEachBackend } from './each-backend.js';

const example = (text, ...phrases) => ({
  text,
  spans: phrases.map((phrase) => ({ start: text.indexOf(phrase), end: text.indexOf(phrase) + phrase.length })),
});
const examples = [
  example('you are a big fool', 'big fool'),
  example('what an idiot', 'idiot'),
  example('you are a big help'),
  example('idiot , what a day', 'idiot'),
  example('a big fool said what', 'big fool'),
];
const texts = examples.map(({ text }) => text);
const ranges = (lists) => lists.map((spans) => spans.map(({ start, end }) => ({ start, end })));
const training = { optimizer: 'adam', learningRate: 0.03, epochs: 40, batchSize: 5 };

const build = (backend, characters, head) =>
  pipeline()
    .embed(wordEmbeddings({ width: 6, minCount: 1 }), characters)
    .encode(biLstm({ hidden: 6, layers: 2, dropout: 0.05 }))
    .head(head)
    .backend(backend)
    .build();

const architectures = {
  'a BiLSTM-CRF': [charLstm({ hidden: 3, width: 3 }), crfHead({ scheme: 'BIO' })],
  'a softmax tagger': [charCnn({ filters: 2 }), softmaxHead({ scheme: 'BIO' })],
  'a biaffine model': [charCnn({ filters: 2 }), biaffineHead({ hidden: 8, dropout: 0.05 })],
};

onEachBackend(
  'the pipeline',
  (current) => {
    test.for(Object.keys(architectures))('trains, saves and loads %s', async (name) => {
      const model = await build(current.backend, ...architectures[name]);
      await model.train(examples, training);
      const found = await model.predict(texts);
      expect(ranges(found)).toEqual(examples.map(({ spans }) => spans));
      const loaded = modelFromFiles(model.save(), { backend: current.backend, steps: tfjsSteps });
      expect(await loaded.predict(texts)).toEqual(found);

      const [alone] = await model.predict([texts[1]]);
      expect(alone).toEqual([{ ...found[1][0], score: expect.closeTo(found[1][0].score, 5) }]);
      expect(await model.predict(['', '🙂 𠮷 unseen'])).toHaveLength(2);
    });

    test('leaks no tensor across 1,000 steps and 1,000 predictions', async () => {
      const before = [tf.memory().numTensors, tf.backend().numDataIds()];
      const model = await pipeline()
        .embed(charLstm({ hidden: 1, width: 1 }))
        .head(biaffineHead({ hidden: 1 }))
        .backend(current.backend)
        .build();
      await model.train(Array(1000).fill(example('a b', 'b')), { epochs: 1, batchSize: 1 });
      for (let i = 0; i < 1000; i++) await model.predict(['a b']);
      expect([tf.memory().numTensors, tf.backend().numDataIds()]).toEqual(before);
    });

    test('hands each input its gradient, and frees everything when a pass throws', () => {
      const { backend } = current;
      const before = tf.memory().numTensors;
      const gradients = {};
      const input = (name, values, shape) =>
        backend.input({ data: Float32Array.from(values), shape }, (gradient) => {
          gradients[name] = [...gradient];
        });
      const forward = () => {
        const x = input('x', [1, 2], [1, 2]);
        return backend.concat([backend.linear(x, input('weight', [3, 4], [2, 1]), input('bias', [5], [1])), x]);
      };
      const result = backend.run(forward, () => Float32Array.of(2, 10, 20));
      expect(result).toEqual({ data: Float32Array.of(16, 1, 2), shape: [1, 3] });
      expect(gradients).toEqual({ x: [16, 28], weight: [2, 4], bias: [2] });
      expect(() => backend.run(forward, () => expect.fail('no loss'))).toThrow('no loss');
      expect(tf.memory().numTensors).toBe(before);
    });
  },
  ['wasm'],
);

test("back ends in one process keep to their own, and leave the host's choice alone", async () => {
  const wasm = await loadBackend('wasm');
  await tf.setBackend('cpu');
  const seen = [wasm, tfjsBackend()].map((backend) => {
    let name: string;
    backend.run(() => {
      name = tf.getBackend();
      return tf.ones([1]);
    });
    return [backend.name, name, tf.getBackend()];
  });
  expect(seen).toEqual([
    ['wasm', 'wasm', 'cpu'],
    ['cpu', 'cpu', 'cpu'],
  ]);
});

test('the biaffine model learns nested, labelled spans, and trains past a span that is too wide', async () => {
  const text = 'the big fool of the town';
  const nested = [
    { start: 0, end: 12, label: 'target' },
    { start: 8, end: 12, label: 'insult' },
  ];
  const model = await build(
    await loadBackend('wasm'),
    charCnn(),
    biaffineHead({ hidden: 8, maxWidth: 3, nested: true }),
  );
  await model.train([{ text, spans: [...nested, { start: 0, end: 24, label: 'target' }] }], training);
  expect((await model.predict([text]))[0]).toMatchObject(nested);
});

test('the biaffine decoder is flat unless asked, and takes a threshold', () => {
  const document = { text: 'a b', tokens: [0, 2].map((start) => ({ text: 'x', start, end: start + 1 })) };
  const output = { scores: { data: Float32Array.of(0, 1, 0, 2, 0, -1, 0, 99), shape: [2, 2, 2] }, labels: [] };
  const decode = (options) => biaffineDecoder(options).decode(output, document);
  expect(decode()).toStrictEqual([{ start: 0, end: 3, score: expect.closeTo(0.881, 3) }]);
  expect(decode({ nested: true })).toHaveLength(2);
  expect(decode({ nested: true, threshold: 0.2 })).toHaveLength(3);
});
