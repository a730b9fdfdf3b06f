import * as tf from '@tensorflow/tfjs';
import * as toxspan from 'toxspan/tfjs';
import { describe, expect, test } from 'vitest';
import { onEachBackend } from '../backends/each-backend.js';
import cases from './fixtures/layers.json';

const exported = { ...toxspan };
const { BiaffineLayer, BiLstmLayer, CharCnnLayer, CharLstmLayer, CrfLayer, LayerMixLayer } = exported;
const { registerLayers, SequenceDropoutLayer, WordEmbeddingsLayer } = exported;

const toTensor = (array) => array && tf.tensor(array.data, array.shape);

function expectClose(tensor, { shape, data }, what = 'values') {
  expect(tensor.shape, what).toEqual(shape);
  const errors = Array.from(tensor.dataSync(), (value, i) => (value === data[i] ? 0 : Math.abs(value - data[i])));
  expect(Math.max(...errors), what).toBeLessThan(1e-4);
}

const expectSame = (actual, expected) => expectClose(actual, { shape: expected.shape, data: expected.dataSync() });

/** A fixture's layer, with `run` giving its output, or its loss where the fixture has targets. */
function setUp(fixture) {
  const layer = new exported[fixture.layer]({ ...fixture.options, weights: fixture.weights.map(toTensor) });
  const inputs = fixture.inputs.map(toTensor);
  const [mask, targets] = [fixture.mask, fixture.targets].map(toTensor);
  const run = (given = inputs, options = { mask }, gold = targets) => {
    const output = layer.apply(given.length > 1 ? given : given[0], options);
    return gold ? layer.loss(gold, output) : output;
  };
  return { layer, inputs, mask, targets, run };
}

async function savedAndLoaded(model) {
  let json: string;
  let weightData: ArrayBuffer;
  await model.save(
    tf.io.withSaveHandler(async (artifacts) => {
      weightData = artifacts.weightData;
      json = JSON.stringify({ modelTopology: artifacts.modelTopology, weightSpecs: artifacts.weightSpecs });
      return {};
    }),
  );
  registerLayers();
  return tf.loadLayersModel(tf.io.fromMemory({ ...JSON.parse(json), weightData }));
}

onEachBackend('layers', () => {
  test.for(cases)('$name agrees with PyTorch, outputs and gradients', (fixture) => {
    const { layer, inputs, run } = setUp(fixture);
    expectClose(run(), fixture.output, 'output');
    const variables = inputs.map((input) => tf.variable(input));
    const sources = [...variables.slice(0, fixture.inputGradients.length), ...layer.weights.map((w) => w.read())];
    const { grads } = tf.variableGrads(() => tf.sum(tf.mul(run(variables), toTensor(fixture.upstream))), sources);
    const expected = [...fixture.inputGradients, ...fixture.weightGradients];
    expect(sources).toHaveLength(expected.length);
    for (const [i, { name }] of sources.entries()) expectClose(grads[name], expected[i], `gradient of ${name}`);
    if (fixture.paths) expect(layer.decode(inputs[0], toTensor(fixture.mask))).toEqual(fixture.paths);
  });

  test.for(cases)('$name gives a text the same result alone as in its batch', (fixture) => {
    const { inputs, mask, targets, run } = setUp(fixture);
    const together = run();
    for (let text = 0; text < together.shape[0]; text++) {
      const own = (tensor) => tensor && tf.slice(tensor, text, 1);
      expectSame(run(inputs.map(own), { mask: own(mask) }, own(targets)), own(together));
    }
  });

  test.for(cases)('$name leaves no tensor behind but its result', (fixture) => {
    const { layer, inputs, mask, targets, run } = setUp(fixture);
    run();
    const before = tf.memory().numTensors;
    const output = layer.apply(inputs.length > 1 ? inputs : inputs[0], { mask, training: true });
    tf.dispose([targets && layer.loss(targets, output), output]);
    const weights = layer.weights.map((weight) => weight.read());
    tf.dispose(tf.variableGrads(() => run().sum(), weights));
    expect(tf.memory().numTensors).toBe(before);
  });

  test('a mask with holes acts as if those tokens were removed, whatever they hold', () => {
    const dense = tf.randomNormal([1, 3, 4], 0, 1, 'float32', 1);
    const [a, b, c] = tf.split(dense, 3, 1);
    const junk = tf.fill([1, 1, 4], Number.NaN);
    const [holey, mask, kept] = [tf.concat([junk, a, junk, b, c], 1), tf.tensor([[0, 1, 0, 1, 1]]), [1, 3, 4]];
    const lstm = new BiLstmLayer({ hidden: 3, seed: 1 });
    expectSame(tf.gather(lstm.apply(holey, { mask }), kept, 1), lstm.apply(dense));

    const scorer = new BiaffineLayer({ classes: 2, hidden: 3, seed: 1 });
    scorer.apply(dense);
    scorer.setWeights(scorer.getWeights().map(({ shape }) => tf.randomNormal(shape, 0, 1, 'float32', 2)));
    const scores = scorer.apply(holey, { mask });
    expectSame(tf.gather(tf.gather(scores, kept, 1), kept, 2), scorer.apply(dense));
    expect(scores.arraySync()[0][1][2]).toEqual([0, -Infinity]);

    const crf = new CrfLayer({ tags: ['a', 'b', 'c', 'd'] });
    const emissions = crf.apply(holey, { mask });
    expectSame(crf.loss(tf.tensor([[0, 1, 0, 2, 3]]), emissions), crf.loss(tf.tensor([[1, 2, 3]]), dense));
    expect(crf.decode(emissions)).toEqual(crf.decode(dense));
  });

  test('a batch of padding alone gives zeros, no loss and no paths', () => {
    const [x, mask] = [tf.ones([2, 3, 2]), tf.zeros([2, 3])];
    expectSame(new BiLstmLayer({ hidden: 2 }).apply(x, { mask }), tf.zeros([2, 3, 4]));
    expectSame(new CharLstmLayer({ vocabularySize: 3, hidden: 2 }).apply(tf.zeros([2, 3, 4])), tf.zeros([2, 3, 4]));
    const crf = new CrfLayer({ tags: ['a', 'b'] });
    expect(crf.loss(mask, crf.apply(x, { mask })).arraySync()).toEqual([0, 0]);
    expect(crf.decode(x, mask)).toEqual([[], []]);
    const scorer = new BiaffineLayer({ classes: 2, hidden: 2 });
    expect(scorer.loss(tf.ones([2, 3, 3, 1]), scorer.apply(x, { mask })).arraySync()).toEqual([0, 0]);
  });

  test('dropout takes whole words, or the same features from a whole text, and only in training', () => {
    const x = tf.ones([2, 30, 30]);
    const [byWord, byFeature] = [{ word: 0.5 }, { sequence: 0.5 }].map((rates) => {
      const layer = new SequenceDropoutLayer({ ...rates, seed: 1 });
      expectSame(layer.apply(x), x);
      return layer.apply(x, { training: true }).arraySync();
    });
    expect(new Set(byWord.flat().map((token) => tf.util.sum(token)))).toEqual(new Set([0, 30]));
    for (const text of byFeature) expect(new Set(text.map(String)).size).toBe(1);
    expect(new Set(byFeature[0][0])).toEqual(new Set([0, 2]));
    expect(byFeature[0][0]).not.toEqual(byFeature[1][0]);
  });

  describe('in a stock LayersModel', () => {
    const tags = ['O', 'B-Insult', 'I-Insult'];
    const texts = [
      [1, 2, 2, 1],
      [2, 1],
      [1, 1, 2],
    ];
    const gold = [
      [0, 1, 2, 0],
      [1, 0],
      [0, 0, 1],
    ];
    const padded = (rows, length, fill) =>
      tf.tensor(rows.map((row) => Array.from({ length }, (_, i) => row[i] ?? fill)));

    async function trainedTagger(length, fill) {
      const crf = new CrfLayer({ tags, scheme: 'BIO', name: 'crf' });
      const model = tf.sequential({
        layers: [
          new WordEmbeddingsLayer({ vocabularySize: 3, width: 4, inputShape: [null], seed: 1 }),
          new BiLstmLayer({ hidden: 4, seed: 2 }),
          tf.layers.dense({ units: 3, kernelInitializer: tf.initializers.glorotUniform({ seed: 3 }) }),
          crf,
        ],
      });
      model.compile({ optimizer: tf.train.adam(0.1), loss: crf.loss });
      const targets = padded(gold, length, fill).expandDims(2);
      await model.fit(padded(texts, length, 0), targets, { epochs: 25, shuffle: false, verbose: 0 });
      return { model, crf };
    }

    test('the CRF learns its transitions by fit, ignores padding, and survives saving', async () => {
      const { model, crf } = await trainedTagger(4, -1);
      const [transitions] = crf.getWeights();
      expect(transitions.arraySync()[1][2]).toBeGreaterThan(0.1);
      expect(crf.decode(model.predict(padded(texts, 6, 0)))).toEqual(gold);
      // More padding, and targets there that look real.
      expectSame((await trainedTagger(7, 1)).crf.getWeights()[0], transitions);

      const loaded = await savedAndLoaded(model);
      const loadedCrf = loaded.getLayer('crf');
      expect(loadedCrf.toCrf()).toMatchObject({ tags, scheme: 'BIO' });
      expectSame(loadedCrf.getWeights()[0], transitions);
      expect(loadedCrf.decode(loaded.predict(padded(texts, 4, 0)))).toEqual(gold);
      loaded.compile({ optimizer: 'adam', loss: loadedCrf.loss });
      await loaded.trainOnBatch(padded(texts, 4, 0), padded(gold, 4, -1).expandDims(2));
      expect(loadedCrf.getWeights()[0].arraySync()).not.toEqual(transitions.arraySync());
    });

    test('characters, the layer mix, dropout and the biaffine scorer train by fit and survive saving', async () => {
      const input = tf.input({ shape: [null, null] });
      const spelt = [
        new CharLstmLayer({ vocabularySize: 4, hidden: 3, width: 3, seed: 1 }),
        new CharCnnLayer({ vocabularySize: 4, filters: 3, windows: [1, 2], seed: 2 }),
      ].map((layer) => layer.apply(input));
      const vectors = new SequenceDropoutLayer({ word: 0.05, seed: 3 }).apply(new LayerMixLayer().apply(spelt));
      const scorer = new BiaffineLayer({ classes: 2, hidden: 4, maxWidth: 2, dropout: 0, seed: 4 });
      const model = tf.model({ inputs: input, outputs: scorer.apply(vectors) });
      model.compile({ optimizer: tf.train.adam(0.1), loss: scorer.loss });
      const x = tf.tensor([1, 2, 3, 0, 2, 2, 0, 0], [1, 4, 2]);
      const targets = tf.tensor([0, 0, 0, 1, 0, 0, 0, 0], [1, 4, 2, 1]);
      await model.fit(x, targets, { epochs: 30, verbose: 0 });
      expect(model.predict(x).argMax(3).dataSync()).toEqual(Int32Array.from(targets.dataSync()));
      expectSame((await savedAndLoaded(model)).predict(x), model.predict(x));
    });
  });

  test('no tensor leaks across 1,000 steps of a custom loop', () => {
    const crf = new CrfLayer({ tags: ['a', 'b'] });
    const [emissions, targets, optimizer] = [tf.zeros([1, 2, 2]), tf.tensor([[0, 1]]), tf.train.sgd(0.01)];
    crf.apply(emissions);
    const before = tf.memory().numTensors;
    for (let step = 0; step < 1000; step++) optimizer.minimize(() => crf.loss(targets, emissions).asScalar());
    expect(tf.memory().numTensors).toBe(before);
  });

  test('the CRF layer takes constraints and partial labels', () => {
    const crf = new CrfLayer({ tags: ['O', 'B', 'I'], scheme: 'BIO' });
    expect(crf.decode(tf.tensor([[[0, 1, 9]]]))).toEqual([[1]]);
    // BIO allows five paths of two tags: OO, OB, BO, BB, BI.
    const loss = (targets) => crf.loss(tf.tensor([targets]), tf.zeros([1, 2, 3])).arraySync()[0];
    expect(loss([1, 2])).toBeCloseTo(Math.log(5), 5);
    expect(loss([1, -2])).toBeCloseTo(Math.log(5 / 3), 5);
    expect(loss([1, -1])).toBeCloseTo(Math.log(2), 5);
    const [anyTag, inSpan, padding] = [
      [1, 1, 1],
      [0, 1, 1],
      [0, 0, 0],
    ];
    expect(loss([inSpan, inSpan])).toBeCloseTo(Math.log(5 / 2), 5);
    expect(loss([anyTag, padding])).toBeCloseTo(0, 5);
    expect(() => loss([0, 2])).toThrow('position 1: I cannot follow O');
    expect(() => loss([0, 3])).toThrow('position 1 must be an index from 0 to 2, but is 3');
  });
});

describe('wrong calls to layers', () => {
  const x = () => tf.zeros([1, 2, 3]);
  test.for([
    [() => new BiLstmLayer({ units: 3 }), 'BiLstmLayer: unknown option "units"'],
    [() => new BiLstmLayer().apply(tf.zeros([2, 3])), 'must have shape [batch, length, width], but has [2, 3]'],
    [() => new BiLstmLayer().apply(x(), { mask: tf.ones([1, 3]) }), 'the mask must have shape [1, 2], but has [1, 3]'],
    [() => new CrfLayer({ tags: ['a', 'b'] }).apply(x()), 'must have shape [batch, length, 2], but has [1, 2, 3]'],
    [() => new BiaffineLayer({ classes: 1 }), 'classes must be 2 or more'],
    [
      () => new BiaffineLayer({ classes: 2 }).loss(tf.fill([1, 1, 1, 1], 2), tf.zeros([1, 1, 1, 2])),
      '-1 to 1, but is 2',
    ],
    [() => new WordEmbeddingsLayer({ vocabularySize: 3, width: 2 }).apply(tf.tensor([[1, 3]])), 'text 0, word 1 has 3'],
    [() => new LayerMixLayer().apply([x(), tf.zeros([1, 2, 1])]), 'each input must have shape [1, 2, 3]'],
  ])('$1', ([call, message]) => {
    expect(call).toThrow(message);
  });
});
