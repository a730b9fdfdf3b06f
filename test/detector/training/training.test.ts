import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { createDetector } from 'toxspan/detect';
import { loadBackend, loadDetector } from 'toxspan/node';
import { beforeAll, describe, expect, test } from 'vitest';
import { detectorFromFiles } from '../../../src/detector/any.js';
import { loadDetectorModel, saveDetector } from '../../../src/detector/format.js';
import { compactNetwork } from '../../../src/detector/networks/compact.js';
import { OUTPUTS } from '../../../src/detector/networks/outputs.js';
import { transformerNetwork } from '../../../src/detector/networks/transformer.js';
import { Reader } from '../../../src/detector/reading/reader.js';
import { adaptDetector } from '../../../src/detector/training/adapt.js';
import { fitLogistic } from '../../../src/detector/training/calibrate.js';
import { readDetectorData } from '../../../src/detector/training/data.js';
import { exampleOf } from '../../../src/detector/training/examples.js';
import { compactModel, fitCompact, priorsOf } from '../../../src/detector/training/fit-compact.js';
import { lessonsOf } from '../../../src/detector/training/lessons.js';
import { ownTexts } from '../../../src/detector/training/own.js';
import { trainDetectors } from '../../../src/detector/training/train.js';
import { buildVocabulary } from '../../../src/detector/training/vocabulary.js';
import { writtenTexts } from '../../../src/detector/training/written/index.js';
import { readDetectorFiles } from '../../../src/storage/detector-folder.js';
import { openTeachers, trainingMemory } from '../../../src/storage/detector-training.js';
import { toxspan } from '../../cli/run.js';
import { serve } from '../../datasets/server.js';
import { describeTwins } from '../../kernels/twins.js';
import { writeData } from '../../research/experiments/data.js';
import { fixture } from '../../steps/encoders/transformer/support.js';
import { root, scratchFolder } from '../../support/environment.js';

const quietly = { onStage: () => {} };
const some = (texts, every) => texts.filter((_, i) => i % every === 0);

describe("the compact network's own path", () => {
  const texts = some(writtenTexts(), 60);
  const vocabulary = buildVocabulary({ texts });
  const { dictionary } = vocabulary;
  const lessons = texts.flatMap((text) => lessonsOf(new Reader(dictionary), new Map(), { ...text, toxicPost: true }));
  const examples = lessons.map((lesson) => exampleOf(dictionary, [lesson]));
  const trained = {};
  beforeAll(async () => {
    trained.weights = await fitCompact(priorsOf(vocabulary), examples, { epochs: 2, seed: 1 });
    // The engine gets the vectors as they are after rounding, so that the two must agree closely.
    const { weights } = trained;
    const priors = { ...priorsOf(vocabulary), spellings: dictionary.words.map(() => undefined) };
    trained.engine = (await compactModel(priors, examples, weights)).model;
  });

  describeTwins("gives the engine's outputs", () => {
    test('for any words', () => {
      const [fast, engine] = [compactNetwork(trained.weights), transformerNetwork(trained.engine.network, dictionary)];
      const word = fc.record({
        id: fc.integer({ min: -1, max: dictionary.words.length - 1 }),
        key: fc.oneof({ weight: 5, arbitrary: fc.stringMatching(/^[a-z]{1,8}$/) }, fc.constant('.')),
        spelling: fc.constant('x'),
        flags: fc.nat(31),
      });
      const property = fc.property(fc.array(word, { minLength: 1, maxLength: 120, size: 'max' }), (passage) => {
        const [[ours], [theirs]] = [fast([passage]), engine([passage])];
        const all = ({ values, step }) =>
          passage.flatMap((_, i) => [...values.subarray(i * step, i * step + OUTPUTS.length)]);
        const expected = all(theirs);
        expect(new Set(expected).size).toBeGreaterThan(6);
        expect(Math.max(...all(ours).map((value, i) => Math.abs(value - expected[i])))).toBeLessThan(2e-3);
      });
      fc.assert(property, { numRuns: 20 });
    });
  });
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

async function smallData() {
  const data = await readDetectorData(writeData(scratchFolder()));
  const written = data.train.filter(({ source, language }) => source === 'written' && !language);
  return { ...data, train: [...data.train.filter(({ source }) => source !== 'written'), ...some(written, 40)] };
}

test("a detector learns the public data and the user's own words, and repeats with its seed", async () => {
  const data = await smallData();
  const own = ownTexts(
    Array(6)
      .fill(['You are a zork.', 'That zork wrote it', 'Some zork said so'])
      .flat()
      .map((text) => {
        const start = text.indexOf('zork');
        return { text, spans: [{ start, end: start + 4, label: 'profanity' }] };
      }),
  );
  const train = async (seed, epochs) =>
    createDetector(saveDetector((await trainDetectors(data, own, { seed, epochs, ...quietly })).fast, {}));
  const detector = await train(1, 10);
  expect(marked(detector, 'You are a 1diot.')).toEqual([['1diot', 'insult']]);
  expect(detector.analyze('Some zork said so').attributes.profanity).toBeGreaterThan(0.5);
  expect(marked(detector, 'You are a z*rk.').map(([word]) => word)).toEqual(['z*rk']);
  expect(marked(detector, 'You are a teacher.')).toEqual([]);
  const ids = [];
  for (const seed of [1, 1, 2]) ids.push((await train(seed, 1)).analyze('').model);
  expect([ids[0] === ids[1], ids[0] === ids[2]]).toEqual([true, false]);
});

test('a run that is stopped goes on, and ends as an unbroken one does', async () => {
  const data = await smallData();
  const encoder = { model: fixture('bert'), backend: await loadBackend('plain'), sample: 0.3 };
  const train = (options) => trainDetectors(data, [], { seed: 1, epochs: 1, encoder, ...quietly, ...options });
  const memory = trainingMemory(scratchFolder());
  const onStage = (stage) => {
    if (stage.includes('compact')) throw new Error('stopped');
  };
  await expect(train({ memory, onStage })).rejects.toThrow('stopped');
  const starts = [];
  const resumed = await train({ memory, onProgress: ({ type, step }) => type === 'start' && starts.push(step > 0) });
  const idsOf = (made) => Object.values(made).map((model) => loadDetectorModel(saveDetector(model, {})).id);
  expect([starts, idsOf(resumed)]).toEqual([[true, true, true, false], idsOf(await train({}))]);
});

test('a saved accurate detector teaches a fast one, and no transformer is trained', async () => {
  const [data, stages] = [await smallData(), []];
  data.train = data.train
    .map((row) => (row.source === 'rated' ? row : { ...row, source: 'goemotions' }))
    .concat(data.train);
  const teachers = await openTeachers(
    [join(root, 'test/storage/fixtures/detector-3')],
    scratchFolder(),
    await loadBackend('plain'),
  );
  const [taught, alone] = [
    await trainDetectors(data, [], { seed: 1, epochs: 1, teachers, onStage: (stage) => stages.push(stage) }),
    await trainDetectors(data, [], { seed: 1, epochs: 1, ...quietly }),
  ];
  expect([taught.accurate, stages.filter((stage) => stage.includes('transformer'))]).toEqual([
    undefined,
    ['Asking the transformer about the English texts'],
  ]);
  expect(taught.fast.compact.vectors).not.toEqual(alone.fast.compact.vectors);
});

test('training fails if one of its sets is missing', async () => {
  const { baseUrl } = await serve((_, response) => response.writeHead(404).end());
  const cwd = scratchFolder();
  const { code, stderr } = await toxspan(
    ['train-detector', '--out', 'new', '--data-dir', 'data', '--base-url', baseUrl],
    { cwd },
  );
  expect([code, stderr, existsSync(join(cwd, 'new/detector.json'))]).toEqual([
    1,
    expect.stringContaining('could not download'),
    false,
  ]);
  const folder = writeData(scratchFolder());
  rmSync(join(folder, 'beep'), { recursive: true });
  await expect(readDetectorData(folder)).rejects.toThrow('beep');
});

/** A site on which "blorp" is abuse and "wibble" is not. */
const SITE = ['you are a _', 'what a _', 'go away _', '_ again', 'such a _ today'].flatMap((frame) => [
  { text: frame.replace('_', 'blorp'), attributes: { toxicity: 1 } },
  { text: frame.replace('_', 'wibble'), attributes: { toxicity: 0 } },
]);

/** The tiny encoder has random, frozen embeddings, so it learns only a little of this. */
const gapOf = ({ analyze }) => analyze('blorp').attributes.toxicity - analyze('wibble').attributes.toxicity;

test('with an encoder, it makes an accurate detector and a fast one, and the accurate one goes on learning', async () => {
  const encoder = { model: fixture('bert'), backend: await loadBackend('plain'), sample: 0.05 };
  const { fast, accurate } = await trainDetectors(await smallData(), [], { seed: 1, epochs: 8, encoder, ...quietly });
  const files = saveDetector(accurate, {});
  const detectors = [createDetector(saveDetector(fast, {})), detectorFromFiles(files)];
  for (const { analyze } of detectors) {
    const [rude, kind] = ['You are a idiot.', 'You are a friend.'].map((text) => analyze(text).attributes.toxicity);
    // The tiny encoder starts from random weights and takes few steps, so only the order is sure.
    expect(rude).toBeGreaterThan(kind);
  }
  expect(detectors[0].analyze('You fool').score).not.toBe(detectors[1].analyze('You fool').score);
  expect(() => createDetector(files)).toThrow('loadAccurate');

  const adapted = await adaptDetector(loadDetectorModel(files), ownTexts(SITE), {
    seed: 1,
    epochs: 1,
    backend: encoder.backend,
    ...quietly,
  });
  expect(adapted.transformer['weights.safetensors']).not.toEqual(accurate.transformer['weights.safetensors']);
  const { analyze } = detectorFromFiles(saveDetector(adapted, {}));
  const [before, after] = [detectors[1], { analyze }].map(gapOf);
  expect(after).toBeGreaterThan(2 * Math.max(0, before));
});

const saved = (name) => join(root, 'test/storage/fixtures', name);

test.for(['detector-1', 'detector-2', 'detector-3'])('the saved %s opens, and gives what it gave', async (name) => {
  const { analyze } = await loadDetector(saved(name));
  const { default: expected } = await import(join(saved(name), 'expected.json'));
  // When the first two were saved, one line break ended a paragraph.
  for (const [text, scores] of Object.entries(expected)) {
    const { words } = analyze(text.replace(/\n+/, '\n\n'));
    // A word that was taken for foreign had 0, and now has the network's score.
    const isNew = (i) => name === 'detector-1' && scores[i] === 0 && /^[a-z]/.test(words[i].text);
    // The transformer of the second was scored with 16-bit inputs to its int8 products, which now have 14 bits.
    const digits = name === 'detector-2' ? 3 : 4;
    const wanted = scores.map((score, i) =>
      isNew(i) ? expect.toSatisfy((now) => now > 0) : expect.closeTo(score, digits),
    );
    expect(words.map(({ score }) => score)).toEqual(wanted);
  }
});

test('a detector of format 2 keeps the attributes that it gave', async () => {
  const { analyze } = await loadDetector(saved('detector-2'));
  const { default: expected } = await import(join(saved('detector-2'), 'attributes.json'));
  for (const [text, attributes] of Object.entries(expected))
    expect(Object.values(analyze(text).attributes)).toEqual(Object.values(attributes).map((x) => expect.closeTo(x, 4)));
});

test.for(['detector-1', 'detector-2'])("%s goes on learning, and becomes one of today's format", async (name) => {
  const model = loadDetectorModel(await readDetectorFiles(saved(name)));
  const adapted = await adaptDetector(model, ownTexts(SITE), {
    seed: 1,
    epochs: 1,
    backend: await loadBackend('plain'),
    ...quietly,
  });
  const { analyze } = detectorFromFiles(saveDetector(adapted, {}));
  expect(gapOf({ analyze })).toBeGreaterThan(Math.max(0, gapOf(await loadDetector(saved(name)))) + 0.02);
});
