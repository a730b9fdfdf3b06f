import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { createDetector } from 'toxspan/detect';
import { loadBackend, loadDetector } from 'toxspan/node';
import { beforeAll, describe, expect, test } from 'vitest';
import { detectorFromFiles } from '../../../src/detector/any.js';
import { saveDetector } from '../../../src/detector/format.js';
import { compactNetwork } from '../../../src/detector/networks/compact.js';
import { attributeLogit, FIRST_ATTRIBUTE } from '../../../src/detector/networks/outputs.js';
import { pipelineNetwork } from '../../../src/detector/networks/transformer.js';
import { Reader } from '../../../src/detector/reading/reader.js';
import { adaptDetector } from '../../../src/detector/training/adapt.js';
import { fitLogistic } from '../../../src/detector/training/calibrate.js';
import { readDetectorData } from '../../../src/detector/training/data.js';
import { fitCompact, priorsOf } from '../../../src/detector/training/fit-compact.js';
import { lessonsOf } from '../../../src/detector/training/lessons.js';
import { ownTexts } from '../../../src/detector/training/own.js';
import { trainDetectors } from '../../../src/detector/training/train.js';
import { buildVocabulary } from '../../../src/detector/training/vocabulary.js';
import { writtenTexts } from '../../../src/detector/training/written/index.js';
import { toxspan } from '../../cli/run.js';
import { describeTwins } from '../../kernels/twins.js';
import { writeData } from '../../research/experiments/data.js';
import { fixture } from '../../steps/encoders/transformer/support.js';
import { root, scratchFolder } from '../../support/environment.js';

const quietly = { onStage: () => {} };
const some = (texts, every) => texts.filter((_, i) => i % every === 0);

describe("the compact network's own path", () => {
  const texts = some(writtenTexts(), 10);
  const vocabulary = buildVocabulary({ texts });
  const { dictionary } = vocabulary;
  const lessons = texts.flatMap((text) => lessonsOf(new Reader(dictionary), new Map(), { ...text, toxicPost: true }));
  let trained: Awaited<ReturnType<typeof fitCompact>>;
  beforeAll(async () => {
    trained = await fitCompact(dictionary, priorsOf(vocabulary), lessons, { epochs: 2, seed: 1 });
    // The engine gets the vectors as they are after rounding, so that the two must agree closely.
    const { weights } = trained;
    const priors = { ...priorsOf(vocabulary), spellings: dictionary.words.map(() => undefined) };
    trained.engine = (await fitCompact(dictionary, priors, lessons, { start: weights, rate: 0, epochs: 1 })).model;
  });

  describeTwins("gives the engine's outputs", () => {
    test('for any words', () => {
      const [fast, engine] = [compactNetwork(trained.weights), pipelineNetwork(trained.engine.network, dictionary)];
      const word = fc.record({
        id: fc.integer({ min: -1, max: dictionary.words.length - 1 }),
        key: fc.stringMatching(/^[a-z]{1,8}$/),
        spelling: fc.constant('x'),
        flags: fc.nat(31),
      });
      const property = fc.property(fc.array(word, { minLength: 1, maxLength: 200, size: 'max' }), (passage) => {
        const [ours, theirs] = [fast(passage), engine(passage)];
        const all = ({ values, step }) => [
          ...passage.flatMap((_, i) => [...values.subarray(i * step, i * step + FIRST_ATTRIBUTE)]),
          ...[0, 1, 2, 3, 4].map((attribute) => attributeLogit({ values, step }, passage.length, attribute)),
        ];
        const expected = all(theirs);
        expect(new Set(expected).size).toBeGreaterThan(10);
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
  const written = data.train.filter(({ source }) => source === 'written');
  return { ...data, train: [...data.train.filter(({ source }) => source !== 'written'), ...some(written, 20)] };
}

test("a detector learns the public data and the user's own words, and repeats with its seed", async () => {
  const data = await smallData();
  const own = ownTexts(
    ['You are a zork.', 'That zork wrote it', 'Some zork said so'].map((text) => {
      const start = text.indexOf('zork');
      return { text, spans: [{ start, end: start + 4, label: 'profanity' }] };
    }),
  );
  const train = async (seed, epochs) =>
    createDetector(saveDetector((await trainDetectors(data, own, { seed, epochs, ...quietly })).fast, {}));
  const detector = await train(1, 10);
  expect(marked(detector, 'You are a 1diot.')).toEqual([['1diot', 'insult']]);
  expect(marked(detector, 'You are a z*rk.')).toEqual([['z*rk', 'profanity']]);
  expect(marked(detector, 'You are a teacher.')).toEqual([]);
  const ids = [];
  for (const seed of [1, 1, 2]) ids.push((await train(seed, 1)).analyze('').model);
  expect([ids[0] === ids[1], ids[0] === ids[2]]).toEqual([true, false]);
});

/** A site on which "blorp" is abuse and "wibble" is not. */
const SITE = ['you are a _', 'what a _', 'go away _', '_ again', 'such a _ today'].flatMap((frame) => [
  { text: frame.replace('_', 'blorp'), fields: { toxic: 'yes' } },
  { text: frame.replace('_', 'wibble'), fields: { toxic: 'no' } },
]);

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

  const adapted = await adaptDetector(accurate, ownTexts(SITE), { seed: 1, epochs: 1, ...quietly });
  expect(adapted.transformer.files['weights.safetensors']).not.toEqual(
    accurate.transformer.files['weights.safetensors'],
  );
  const { analyze } = detectorFromFiles(saveDetector(adapted, {}));
  expect(analyze('hey blorp').attributes.toxicity).toBeGreaterThan(analyze('hey wibble').attributes.toxicity + 0.2);
});

test("--init learns a site's rows that have only a label, with no public data, and keeps what it knew", async () => {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, 'site.csv'),
    `Text;Status\r\n${SITE.map(({ text }, i) => `${text};${i % 2 ? 'kept' : 'Removed'}\r\n`).join('')}`,
  );
  const command = ['train-detector', '--init', 'fast', '--train', 'site.csv', '--data-dir', 'none', '--out', 'ours'];
  const unnamed = await toxspan(command, { cwd });
  expect(unnamed.stderr).toMatch(/site.csv, line 2: the row has neither spans nor a label .* --label-column/);
  expect(existsSync(join(cwd, 'ours/detector.json'))).toBe(false);
  expect(await toxspan([...command, '--label-column', 'status'], { cwd })).toMatchObject({ code: 0 });
  const { analyze } = await loadDetector(join(cwd, 'ours'));
  const texts = ['hey blorp', 'hey wibble', 'You stupid idiot.', 'Thanks for the edit.'];
  expect(texts.map((text) => analyze(text).flagged)).toEqual([true, false, true, false]);
});

test.for([
  [{ fields: { Toxic: 'TRUE' } }, { toxicity: 1 }],
  [{ fields: { toxicity: '0,75', identity_hate: 1, threat: '' } }, { toxicity: 0.75, identityAttack: 1 }],
  [{ fields: { threat: 0 } }, { threat: 0 }],
  [{ fields: { threat: true } }, { toxicity: 1, threat: 1 }],
  [{ fields: { label: 'non-toxic' } }, { toxicity: 0, insult: 0, profanity: 0, threat: 0, identityAttack: 0 }],
  [{ spans: [] }, { toxicity: 0, insult: 0, profanity: 0, threat: 0, identityAttack: 0 }],
  [{ spans: [], fields: { toxic: 1 } }, { toxicity: 1 }],
  [{ spans: [{ start: 0, end: 1, label: 'threat', score: 0.6 }] }, { toxicity: 0.6, threat: 0.6 }],
])("a site's row teaches only what it says: %j", ([row, attributes]) => {
  expect(ownTexts([{ text: 'a b', ...row }])[0].attributes).toEqual(attributes);
});

test.for([
  [{ toxic: 'maybe' }, 'f.csv, line 3: toxic must be from 0 to 1'],
  [{ toxic: 7 }, 'but is "7"'],
  [{ toxic: 1, removed: 0 }, 'both toxic and removed may be the label'],
])('a label that says nothing sure is refused: %j', ([fields, message]) => {
  expect(() => ownTexts([{ text: 'a', fields, place: 'f.csv, line 3' }])).toThrow(message);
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

test.for(['detector-1', 'detector-2'])('the saved %s opens, and gives what it gave', async (name) => {
  const folder = join(root, 'test/storage/fixtures', name);
  const { analyze } = await loadDetector(folder);
  const { default: expected } = await import(join(folder, 'expected.json'));
  for (const [text, scores] of Object.entries(expected))
    expect(analyze(text).words.map(({ score }) => score)).toEqual(scores.map((score) => expect.closeTo(score, 4)));
});
