// Small models that between them use every built-in step, for comparing back ends.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crfHead, dropout, hashedFeatures, pipeline, projection, softmaxHead, textHead } from 'toxspan';
import { biaffineHead, biLstm, charCnn, charLstm, transformer, wordEmbeddings } from 'toxspan/neural';
import { expect } from 'vitest';
import { readSafetensors, writeSafetensors } from '../../src/common/safetensors.js';
import { EXAMPLES, fixture, largestGap, readJson } from '../steps/encoders/transformer/support.js';
import { scratchFolder } from '../support/environment.js';

export const examples = [
  ...EXAMPLES,
  { text: 'Unbelievably idiotic, I think, and so on', spans: [{ start: 0, end: 20 }] },
].map((example) => ({ ...example, targets: { whole: { rude: example.spans.length } } }));

export const MODELS = {
  'a transformer under a BiLSTM and two heads': () =>
    pipeline()
      .embed(transformer(largerBert(1, 1 / 4), { layers: 2, combine: 'mix' }), charLstm({ hidden: 2, width: 2 }))
      .encode(projection({ width: 6 }), dropout({ word: 0.1, sequence: 0.1 }), biLstm({ hidden: 4 }))
      .head(crfHead())
      .heads({ whole: textHead({ labels: ['rude'] }) }),
  'a span model on a frozen XLNet': () =>
    pipeline()
      .embed(transformer(fixture('xlnet'), { tune: 'frozen' }), charCnn({ filters: 3 }), wordEmbeddings({ width: 4 }))
      .encode(dropout({ rate: 0.1 }))
      .head(biaffineHead({ hidden: 4, maxWidth: 3 })),
  'hashed features': () =>
    pipeline()
      .embed(hashedFeatures({ buckets: 64 }))
      .head(softmaxHead()),
};

// Adam would blow up the rounding errors of gradients that should be 0.
export const SGD = { optimizer: 'sgd', learningRate: 0.05, epochs: 2, batchSize: 2, accumulate: 2 };

export async function trained(name, backend, options = {}) {
  const model = await MODELS[name]().backend(backend).build();
  await model.train(examples, { ...SGD, ...options });
  return model;
}

export function expectSameWeights(actual, expected, tolerance = 1e-4) {
  for (const [i, { name, data }] of expected.network.parameters.entries())
    expect(largestGap(actual.network.parameters[i].data, data), name).toBeLessThan(tolerance);
}

/** The tiny BERT, with its width, inner width and depth multiplied. */
export function largerBert(wider, deeper) {
  const [folder, config] = [scratchFolder(), readJson(fixture('bert/config.json'))];
  const sizes = [config.hidden_size, config.intermediate_size];
  const weights = new Map();
  for (const [name, { data, shape }] of readSafetensors(readFileSync(fixture('bert/model.safetensors')))) {
    const grown = shape.map((size, axis) =>
      sizes.includes(size) && (axis > 0 || !name.includes('_embeddings')) ? wider * size : size,
    );
    const values = new Float32Array(grown.reduce((a, b) => a * b)).map((_, at) => data[at % data.length] / wider);
    for (let copy = 0; copy < deeper; copy++)
      weights.set(
        name.replace(/(?<=layer\.)\d+/, (layer) => +layer + copy * config.num_hidden_layers),
        { data: values, shape: grown },
      );
  }
  config.hidden_size *= wider;
  config.intermediate_size *= wider;
  config.num_hidden_layers *= deeper;
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
  writeFileSync(join(folder, 'model.safetensors'), writeSafetensors(weights));
  copyFileSync(fixture('bert/tokenizer.json'), join(folder, 'tokenizer.json'));
  return folder;
}
