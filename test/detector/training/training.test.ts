import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createDetector } from 'toxspan/detect';
import { loadDetector, readDataset } from 'toxspan/node';
import { expect, test } from 'vitest';
import { writeFolderAtomic } from '../../../src/common/atomic.js';
import { postKey } from '../../../src/datasets/ratings.js';
import { loadDetectorModel } from '../../../src/detector/format.js';
import { LocalLayer } from '../../../src/detector/local-layer.js';
import { Activations, forward, LOCAL, OUTPUTS, REACH, SHAPES, WIDTH } from '../../../src/detector/network.js';
import { TopLayer } from '../../../src/detector/top-layer.js';
import { backward } from '../../../src/detector/training/backward.js';
import { fitLogistic } from '../../../src/detector/training/calibrate.js';
import { everydaySamples, ownSamples, readDetectorData } from '../../../src/detector/training/data.js';
import { wordLoss } from '../../../src/detector/training/loss.js';
import { trainDetector } from '../../../src/detector/training/train.js';
import { gaussian, seededRandom } from '../../../src/kernels/random.js';
import { readDetectorFiles } from '../../../src/storage/detector-folder.js';
import { toxspan } from '../../cli/run.js';
import { writeData } from '../../research/experiments/data.js';
import { dataFile, root, scratchFolder } from '../../support/environment.js';

test.each([1, 2, 3])('the gradient is that of finite differences, with seed %d', (seed) => {
  const random = seededRandom(seed);
  // In float64, so that the differences can be small enough to cross no kink.
  const tables = (fill) =>
    Object.fromEntries(
      Object.entries(SHAPES).map(([name, shape]) => [
        name,
        Float64Array.from({ length: shape.reduce((a, b) => a * b) }, fill),
      ]),
    );
  const wide = () =>
    Object.fromEntries(Object.entries(new Activations(4)).map(([name, data]) => [name, Float64Array.from(data)]));
  const [layers, sums, values, slopes] = [tables(() => 0.3 * gaussian(random)), tables(() => 0), wide(), wide()];
  for (let i = 0; i < 4 * WIDTH; i++) values.vectors[REACH * WIDTH + i] = gaussian(random);
  const words = [0, 0.3, 1, 0].map((target) => ({ target, flags: 0, votes: target ? [2, 0, 1, 0, 0] : undefined }));
  const loss = () => {
    forward(layers, values, 4);
    const passage = { toxicPost: seed > 1, weight: 0.7 };
    return words.reduce(
      (sum, word, i) => sum + wordLoss(word, passage, values.outputs, slopes.outputs, i * OUTPUTS),
      0,
    );
  };
  loss();
  backward(layers, sums, values, slopes, 4);
  const own = ({ vectors }) => vectors.subarray(REACH * WIDTH, (REACH + 4) * WIDTH);
  for (const [data, gradient] of [
    ...Object.keys(SHAPES).map((name) => [layers[name], sums[name]]),
    [own(values), own(slopes)],
  ]) {
    for (let i = 0; i < data.length; i += 1 + Math.floor(data.length / 60)) {
      data[i] += 1e-6;
      const above = loss();
      data[i] -= 2e-6;
      expect(gradient[i]).toBeCloseTo((above - loss()) / 2e-6, 4);
      data[i] += 1e-6;
    }
  }
});

test('prediction, with its kept sums, gives what the network of training gives, also after it forgets them', async () => {
  const model = loadDetectorModel(await readDetectorFiles(join(root, 'models/embedded')));
  const layer = new LocalLayer(model);
  const random = seededRandom(1);
  const [fast, plain] = [new Activations(200), new Activations(200)];
  const top = new TopLayer(model.layers, fast);
  for (let round = 0; round < 400; round++) {
    const word = () => ({ id: Math.floor(random() * 9000) - 900, key: 'zork', flags: Math.floor(random() * 32) });
    const passage = Array.from({ length: 1 + 199 * random() }, word).map((each) => ({
      ...each,
      id: Math.max(-1, each.id),
    }));
    layer.run(passage, fast.vectors, fast.local);
    if (round % 40 < 39) continue;
    plain.vectors.fill(0).set(fast.vectors.subarray(0, (passage.length + REACH) * WIDTH));
    forward(model.layers, plain, passage.length);
    const gaps = plain.local.subarray(0, passage.length * LOCAL).map((value, i) => Math.abs(value - fast.local[i]));
    expect(Math.max(...gaps)).toBeLessThan(1e-4);
    top.open(passage.length);
    for (let word = 0; word < passage.length; word++) {
      top.select(word);
      const outputs = [...plain.outputs.subarray(word * OUTPUTS, (word + 1) * OUTPUTS)];
      expect(outputs.map((_, i) => top.output(i))).toEqual(outputs.map((value) => expect.closeTo(value, 3)));
    }
  }
});

test('calibration finds the curve that made the data', () => {
  const points = Array.from({ length: 20_000 }, (_, i) => {
    const logit = i / 2500 - 4;
    return { logit, target: 1 / (1 + Math.exp(1 - 2 * logit)) };
  });
  expect(fitLogistic(points)).toEqual({ slope: expect.closeTo(2, 1), intercept: expect.closeTo(-1, 1) });
});

const marked = ({ detect }, text) =>
  detect(text, { threshold: 0.5 }).map(({ start, end, label }) => [text.slice(start, end), label]);

test("a detector learns the public data and the user's own words, and repeats with its seed", async () => {
  const folder = scratchFolder();
  const own = ownSamples(
    ['You are a zork.', 'That zork wrote it', 'Some zork said so'].map((text) => {
      const start = text.indexOf('zork');
      return { text, spans: [{ start, end: start + 4, label: 'profanity' }] };
    }),
  );
  const data = { ...(await readDetectorData(writeData(folder))), own };
  const train = (seed, epochs) => trainDetector(data, { seed, epochs, onEpoch: () => {} });
  const files = await train(1, 30);
  const detector = createDetector(files);
  expect(marked(detector, 'You are a 1diot.')).toEqual([['1diot', 'insult']]);
  expect(marked(detector, 'You are a z*rk.')).toEqual([['z*rk', 'profanity']]);
  expect(marked(detector, 'You are a teacher.')).toEqual([]);
  const ids = await Promise.all([1, 1, 2].map(async (seed) => createDetector(await train(seed, 1)).analyze('').model));
  expect([ids[0] === ids[1], ids[0] === ids[2]]).toEqual([true, false]);

  await writeFolderAtomic(join(folder, 'mine'), files);
  const { stdout } = await toxspan(['detect', '--model', 'mine', '--threshold', '0.5', 'You are a zork.'], {
    cwd: folder,
  });
  expect(stdout).toContain('[zork]');
});

test('no everyday sentence is one that a detector is measured on', async (context) => {
  const files = ['trial', 'test'].map((split) => dataFile(context, `semeval2021/tsd_${split}.csv`));
  const rows = await Promise.all([...files, join(root, 'bench/everyday.jsonl')].map((path) => readDataset(path)));
  const heldOut = new Set(rows.flat().map(({ text }) => postKey(text)));
  expect(everydaySamples().filter(({ text }) => heldOut.has(postKey(text)))).toEqual([]);
});

test('a model that is in the folder is not lost by a slip', async () => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'old'));
  writeFileSync(join(cwd, 'old/weights.safetensors'), '');
  const { code, stderr } = await toxspan(['train-detector', '--out', 'old', '--data-dir', 'none'], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining('--overwrite')]);
  writeFileSync(join(cwd, 'old/detector.json'), '');
  const other = await toxspan(['train', '--train', join(root, 'examples/comments.csv'), '--out', 'old'], { cwd });
  expect([other.code, other.stderr]).toEqual([2, expect.stringContaining('holds a detector')]);
});

test('a detector saved in format 1 opens, and gives what it gave', async () => {
  const folder = join(root, 'test/storage/fixtures/detector-1');
  const { analyze } = await loadDetector(folder);
  const { default: expected } = await import(join(folder, 'expected.json'));
  for (const [text, scores] of Object.entries(expected))
    expect(analyze(text).words.map(({ score }) => score)).toEqual(scores.map((score) => expect.closeTo(score, 5)));
});
