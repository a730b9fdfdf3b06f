// What users of the first release wrote: back ends of five methods, and steps that work on TensorFlow.js tensors.
import * as tf from '@tensorflow/tfjs';
import { crfHead, dropout, hashedFeatures, modelFromFiles, pipeline, plainBackend, projection } from 'toxspan';
import { loadBackend, loadModel, saveModel } from 'toxspan/node';
import { biLstm, charCnn, tfjsSteps, transformer, wordEmbeddings } from 'toxspan/tfjs';
import { expect, test } from 'vitest';
import { unlabelled, weightsOf } from '../pipeline/toy.js';
import { fixture } from '../steps/encoders/transformer/support.js';
import { scratchFolder } from '../support/environment.js';
import { needNode } from './each-backend.js';

const fiveMethodsOf = (inner) => ({
  name: 'mine',
  provides: inner.provides,
  files: inner.files,
  run: (forward, backward) => inner.run(forward, backward),
  input: (array, onGradient) => inner.input({ ...array }, onGradient),
  concat: (values) => inner.concat(values),
  linear: (x, weight, bias) => inner.linear(x, weight, bias),
  scale: (x, factors) => inner.scale(x, factors),
});

/** A gate on tensors, with TensorFlow.js's own gradients. */
const gate = {
  name: 'gate',
  requires: 'tfjs',
  reads: 'vectors',
  create({ backend, inputWidth: width, parameter }) {
    const weight = parameter('weight', [width, width], { init: (random) => random() - 0.5 });
    return { width, forward: ({ input }) => tf.mul(input, tf.sigmoid(tf.matMul(input, weight.on(backend)))) };
  },
};

test('a back end of five methods trains the core steps as the plain one does', async () => {
  const weights = [];
  for (const backend of [plainBackend(), fiveMethodsOf(plainBackend())]) {
    const model = await pipeline()
      .embed(hashedFeatures({ buckets: 64 }), wordEmbeddings({ width: 4 }))
      .encode(dropout({ rate: 0.1 }), projection({ width: 4 }))
      .head(crfHead())
      .backend(backend)
      .build();
    await model.train(unlabelled, { epochs: 2 });
    weights.push(weightsOf(model));
  }
  expect(weights[0].equals(weights[1])).toBe(true);
});

test.for(['cpu', 'node'])('a step on tensors trains between ours on %s, and loads again', async (name, context) => {
  if (name === 'node') needNode(context);
  const backend = await loadBackend(name);
  const model = await pipeline()
    .embed(transformer(fixture('bert'), { dropout: 0 }), charCnn({ filters: 4 }))
    .encode(gate, biLstm({ hidden: 6 }), gate)
    .head(crfHead())
    .backend(backend)
    .build();
  await model.train(unlabelled, { epochs: 1, learningRate: 0 });
  const before = model.network.parameters.map(({ data }) => data.slice());
  await model.train(unlabelled, { epochs: 10, learningRate: 0.02 });
  const unmoved = model.network.parameters.filter(({ data }, i) => data.every((value, at) => value === before[i][at]));
  expect(unmoved.map(({ name }) => name)).toEqual([]);
  expect((await model.evaluate(unlabelled)).f1).toBeGreaterThan(0.9);

  const found = await model.predict(unlabelled);
  expect(await modelFromFiles(model.save(), { backend, steps: [gate, tfjsSteps] }).predict(unlabelled)).toEqual(found);
  const folder = scratchFolder();
  await saveModel(model, folder);
  const near = (span) => ({ ...span, score: expect.closeTo(span.score, 3) });
  const loaded = await loadModel(folder, { steps: [gate] });
  expect(await loaded.predict(unlabelled)).toEqual(found.map((spans) => spans.map(near)));
});

test('a step that wraps one of ours, and works on its tensors, loads with no back end named', async () => {
  const inner = biLstm({ hidden: 4 });
  const create = (context) => {
    const { width, forward } = inner.create(context);
    return { width, forward: (pass) => tf.relu(forward(pass)) };
  };
  const step = { ...inner, name: 'relu-lstm', create };
  const builder = pipeline()
    .embed(wordEmbeddings({ width: 4 }))
    .encode(step)
    .head(crfHead());
  const model = await builder.backend(await loadBackend()).build();
  await model.train(unlabelled, { epochs: 1 });
  const folder = scratchFolder();
  await saveModel(model, folder, { precision: 'int8' });
  expect(await (await loadModel(folder, { steps: [step] })).probabilities(['a fool'])).toEqual(
    await model.probabilities(['a fool']),
  );
});
