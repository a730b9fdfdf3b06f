// Training steps on TensorFlow.js: the fused BiLSTM against tf.layers and PyTorch, the CRF layer against autodiff.
import { availableParallelism } from 'node:os';
import * as tf from '@tensorflow/tfjs';
import { loadBackend } from '../../src/backends/load.js';
import { hasPeer } from '../../src/common/peers.js';
import { BiLstmLayer, CrfLayer } from '../../src/tfjs.js';
import { assertClose, compare, normals, skip } from '../harness.js';

function randomTensor(shape: number[], seed: number, deviation = 1): tf.Tensor {
  return tf.tensor(normals(tf.util.sizeFromShape(shape), seed, deviation), shape);
}

/** A step of SGD. It returns the loss, the gradient by the first input vector, and those by the `shown` weights. */
function trainingStep(loss: () => tf.Tensor, input: tf.Variable, weights: tf.Variable[], shown: tf.Variable[]) {
  const optimizer = tf.train.sgd(1e-6);
  return () =>
    tf.tidy(() => {
      const { value, grads } = tf.variableGrads(() => loss().sum(), [input, ...weights]);
      optimizer.applyGradients(weights.map(({ name }) => ({ name, tensor: grads[name] })));
      const answer = [value, tf.slice(grads[input.name], 0, [1, 1, -1]), ...shown.map(({ name }) => grads[name])];
      return answer.map((tensor) => tensor.dataSync<'float32'>());
    });
}

const variablesOf = (layer: tf.layers.Layer): tf.Variable[] => layer.weights.map((one) => one.read() as tf.Variable);
const agree = (ours: Float32Array[], theirs: Float32Array[]): void => assertClose(ours, theirs, 2e-3);

async function biLstm(backend: string, present: boolean): Promise<void> {
  const [shape, hidden] = [[8, 50, 434], 256];
  const work = `BiLSTM training step, 8 x 50, 434 to 256, ${backend}`;
  const titles = [{ work, peer: 'tf.layers', goal: 5 }];
  if (backend === 'node') titles.push({ work, peer: 'PyTorch', goal: 0.8 });
  if (!present) return titles.forEach((title) => void skip(title, 'needs test/native/install.sh'));

  const x = tf.variable(randomTensor(shape, 1));
  const fused = new BiLstmLayer({ hidden, seed: 2 });
  tf.dispose(fused.apply(x) as tf.Tensor);
  const weights = fused.getWeights().map((weight) => weight.clone());
  const stepOf = (layer: tf.layers.Layer) => {
    layer.setWeights(weights);
    const all = variablesOf(layer);
    const biases = all.filter(({ rank }) => rank === 1);
    return trainingStep(() => (layer.apply(x) as tf.Tensor).square(), x, all, biases);
  };
  const lstm = tf.layers.lstm({
    units: hidden,
    returnSequences: true,
    recurrentActivation: 'sigmoid',
    recurrentInitializer: 'zeros',
    // The faster of the two: one product for all four gates.
    implementation: 2,
  });
  const stock = tf.layers.bidirectional({ layer: lstm as tf.RNN, mergeMode: 'concat' });
  tf.tidy(() => void stock.apply(x));
  await compare({ ...titles[0], rounds: 7, ours: stepOf(fused), theirs: stepOf(stock), agree });
  if (backend !== 'node') return;
  const input = { shape, hidden, inputs: x.dataSync(), weights: weights.map((weight) => weight.dataSync()) };
  // libtensorflow uses every core, so PyTorch may too.
  const theirs = { python: 'lstm.step', input, threads: availableParallelism() };
  await compare({ ...titles[1], ours: stepOf(fused), theirs, agree });
}

/** The forward algorithm in tensor ops, a few for each time step. gold: [batch, length, tags], one-hot. */
function lossByTensorOps(emissions: tf.Tensor, gold: tf.Tensor, [transitions, start, end]: tf.Tensor[]): tf.Tensor {
  const [batch, length, tags] = emissions.shape;
  const [first, ...rest] = tf.unstack(emissions, 1);
  const alpha = rest.reduce(
    (before, now) => before.expandDims(2).add(transitions).logSumExp(1).add(now),
    first.add(start),
  );
  const part = (from: number, size: number): tf.Tensor =>
    gold.slice([0, from, 0], [batch, size, tags]).reshape([-1, tags]);
  const pairs = tf.matMul(part(0, length - 1), part(1, length - 1), true);
  const terms = [emissions.mul(gold), pairs.mul(transitions), part(0, 1).mul(start), part(length - 1, 1).mul(end)];
  return terms.reduce((loss, term) => loss.sub(term.sum()), alpha.add(end).logSumExp(1).sum());
}

async function crf(backend: string, present: boolean, size: number): Promise<void> {
  const title = { work: `CRF layer training step, 32 x 50, ${size} tags, ${backend}`, peer: 'tensor ops', goal: 20 };
  if (!present) return skip(title, 'needs test/native/install.sh');
  const emissions = tf.variable(randomTensor([32, 50, size], 1, 2));
  const targets = randomTensor([32, 50, size], 2).argMax(2);
  const gold = tf.oneHot(targets, size).cast('float32');
  const weights = [[size, size], [size], [size]].map((shape, i) => randomTensor(shape, 3 + i));
  const layer = new CrfLayer({ tags: Array.from({ length: size }, (_, tag) => `tag${tag}`), weights });
  tf.dispose(layer.apply(emissions) as tf.Tensor);
  const [own, copies] = [variablesOf(layer), weights.map((weight) => tf.variable(weight))];
  await compare({
    ...title,
    ours: trainingStep(() => layer.loss(targets, layer.apply(emissions) as tf.Tensor), emissions, own, own),
    theirs: trainingStep(() => lossByTensorOps(emissions, gold, copies), emissions, copies, copies),
    agree,
  });
}

for (const backend of ['wasm', 'node'] as const) {
  const present = backend === 'wasm' || hasPeer('@tensorflow/tfjs-node');
  if (present) await loadBackend(backend);
  await biLstm(backend, present);
  for (const size of [3, 9, 37]) await crf(backend, present, size);
}
