// The webgpu back end, on a software renderer unless the machine names another driver. ops.test.ts has its ops.
import { once } from 'node:events';
import { createServer } from 'node:http';
import * as tf from '@tensorflow/tfjs';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { crfHead, modelFromFiles, pipeline } from 'toxspan';
import { loadAccurate, loadAccurateOn } from 'toxspan/accurate';
import { neuralSteps, transformer, wordEmbeddings } from 'toxspan/neural';
import { loadBackend } from 'toxspan/node';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { findAdapter } from '../../src/backends/load-webgpu.js';
import { activeDevice } from '../../src/backends/tfjs-bridge.js';
import { readDetectorFiles } from '../../src/storage/detector-folder.js';
import { memoryStore } from '../pipeline/toy.js';
import { BROWSERS, needBrowser } from '../support/browser.js';
import { root } from '../support/environment.js';
import { needWebGpu } from './each-backend.js';
import { trainWithoutLeaks } from './leaks.js';
import { examples, expectSameWeights, largerBert, MODELS, SGD, trained } from './models.js';

const plain = await loadBackend('plain');
const [, , LINEAR] = Object.keys(MODELS);
// The software renderer takes about a millisecond for each kernel, however small.
const ONE_STEP = { epochs: 1, batchSize: examples.length };
const ADAM = { optimizer: 'adamw', learningRate: 0.01, epochs: 2, batchSize: 2 };
const small = (backend) =>
  pipeline()
    .embed(wordEmbeddings({ width: 4, minCount: 1 }))
    .head(crfHead())
    .backend(backend)
    .build();
const near = (spans) => spans.map((span) => ({ ...span, score: expect.closeTo(span.score, 2) }));

describe('in Node', () => {
  let webgpu: typeof plain;
  beforeEach(async (context) => {
    needWebGpu(context);
    webgpu ??= await loadBackend('webgpu');
  });

  test.for(Object.keys(MODELS))('%s trains to the weights of plain', async (name) => {
    const [model, expected] = [await trained(name, webgpu, ONE_STEP), await trained(name, plain, ONE_STEP)];
    expectSameWeights(model, expected);
    // Two calls at once must not mix.
    const found = await Promise.all(examples.slice(0, 2).map((example) => model.probabilities([example])));
    expect(found.flat()).toEqual((await expected.probabilities(examples.slice(0, 2))).map(near));
  });

  test('Adam takes the steps that it takes on plain, and nothing piles up', async () => {
    const [model, expected] = await Promise.all([webgpu, plain].map(small));
    await trainWithoutLeaks(model, examples, ADAM, () => tf.memory().numTensors);
    await expected.train(examples, ADAM);
    expectSameWeights(model, expected);
  });

  test('it runs an accurate detector', async () => {
    const files = await readDetectorFiles(`${root}/test/storage/fixtures/detector-3`);
    const [detector, expected] = [await loadAccurateOn(webgpu, files), await loadAccurate(files)];
    const close = (word) => ({ ...word, score: expect.closeTo(word.score, 5) });
    expect((await detector.analyze('What a fool')).words).toEqual(expected.analyze('What a fool').words.map(close));
  });

  test('auto takes no software renderer', async (context) => {
    context.skip((await findAdapter()) === 'hardware', 'this machine has a GPU');
    expect((await loadBackend()).name).not.toBe('webgpu');
    await tf.setBackend('webgpu');
  });

  test('exhausted memory is a clear error, after which smaller work goes on', async () => {
    const model = await trained(LINEAR, webgpu, ONE_STEP);
    const before = await model.predict(examples);
    const tooMuch = activeDevice().within((k) =>
      k.fetch(k.slice(k.product(k.zeros(2 ** 16, 1), k.zeros(1, 2 ** 16), {}), 0, 0, 1)),
    );
    await expect(tooMuch).rejects.toThrow(/GPU ran out of memory.*batchSize/);
    expect(await model.predict(examples)).toEqual(before);
  });

  test('a lost device is a clear error, and the last checkpoint resumes on another back end', async () => {
    const [checkpoints, steps] = [memoryStore(), []];
    const lose = ({ type, step }) => type === 'step' && step === 3 && tf.backend().device.destroy();
    const [lost, resumed, expected] = await Promise.all([webgpu, plain, plain].map(small));
    await expect(lost.train(examples, { ...ADAM, checkpoints, onProgress: lose })).rejects.toThrow(
      /GPU was lost.*last checkpoint/,
    );
    await resumed.train(examples, {
      ...ADAM,
      checkpoints,
      onProgress: ({ type, step }) => type === 'step' && steps.push(step),
    });
    await expected.train(examples, ADAM);
    expect(steps).toEqual([4, 5, 6]);
    expectSameWeights(resumed, expected);
  });
});

test('in a browser, a saved transformer is trained further and predicts as on plain', async (context) => {
  needBrowser(context);
  const contents = `
    import * as tf from '@tensorflow/tfjs';
    import '@tensorflow/tfjs-backend-webgpu';
    import { modelFromFiles } from './src/index.js';
    import { tfjsBackend, tfjsSteps } from './src/tfjs.js';
    window.run = async ({ files, examples, options }) => {
      await tf.setBackend('webgpu');
      const backend = tfjsBackend();
      for (const name in files) files[name] = Uint8Array.from(files[name]);
      const model = modelFromFiles(files, { backend, steps: tfjsSteps });
      await model.train(examples, options);
      return [backend.name, await model.probabilities(examples)];
    };`;
  const { outputFiles } = await build({ stdin: { contents, resolveDir: root }, bundle: true, write: false });
  // WebGPU needs a secure page, which one from this machine is.
  const server = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const args = ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader', '--disable-quic'];
  const browser = await chromium.launch({ ...BROWSERS.chromium, args });
  onTestFinished(() => browser.close().finally(() => server.close()));
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}`);
  await page.addScriptTag({ content: outputFiles[0].text });

  const tagger = await pipeline()
    .embed(transformer(largerBert(1, 1 / 4)))
    .head(crfHead())
    .backend(plain)
    .build();
  await tagger.train(examples, SGD);
  const saved = tagger.save();
  const files = Object.fromEntries(Object.entries(saved).map(([name, bytes]) => [name, [...bytes]]));
  const options = { ...SGD, ...ONE_STEP };
  const expected = modelFromFiles(saved, { steps: neuralSteps });
  await expected.train(examples, options);
  const found = await page.evaluate((given) => window.run(given), { files, examples, options });
  expect(found).toEqual(['webgpu', (await expected.probabilities(examples)).map(near)]);
});
