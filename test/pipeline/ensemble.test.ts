import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { distill, ensemble, pipeline, preset } from 'toxspan';
import { loadModel, saveModel, writeDataset } from 'toxspan/node';
import { expect, test } from 'vitest';
import { toxspan } from '../cli/run.js';
import { root, scratchFolder } from '../support/environment.js';
import { labelled, small, unlabelled, withoutScores } from './toy.js';

async function trained(examples, overrides = {}, settings = {}) {
  const model = await pipeline(preset('linear', { ...small, ...overrides })).build();
  await model.train(examples, { epochs: 15, ...settings });
  return model;
}

const says = (spans) => ({ predict: async (texts) => texts.map(() => spans) });

test('a vote marks the characters that at least half of the weight marks', async () => {
  const members = [[{ start: 0, end: 7 }], [{ start: 4, end: 12 }], [{ start: 8, end: 10 }]].map(says);
  const vote = async (options) =>
    (await ensemble(members, { combine: 'vote', ...options }).predict(['big fat fool']))[0];
  expect(await vote({})).toEqual([{ start: 4, end: 10, score: 2 / 3 }]);
  expect(await vote({ weights: [3, 1, 1] })).toEqual([{ start: 0, end: 7, score: 0.8 }]);
  expect(await vote({ threshold: 0.9 })).toEqual([]);
});

test('a vote does not join spans across words that nobody marks', async () => {
  const spans = [
    { start: 0, end: 4 },
    { start: 8, end: 12 },
  ];
  const [found] = await ensemble([says(spans)], { combine: 'vote' }).predict(['fool or fool']);
  expect(withoutScores(found)).toEqual(spans);
});

test('an average works across tokenizers, and keeps labels', async () => {
  const members = [await trained(labelled), await trained(labelled, { tokenizer: { punctuation: false } })];
  const text = '🙂 such a fool, go';
  const both = ensemble(members);
  const [[words], [own], [other]] = await Promise.all([both, ...members].map((model) => model.probabilities([text])));
  const at = (list, index) => list.find(({ start, end }) => start <= index && index < end).score;
  for (const index of [10, 14]) expect(at(words, index)).toBeCloseTo((at(own, index) + at(other, index)) / 2, 10);
  expect((await both.evaluate(labelled)).entityF1).toBe(1);
  expect(await both.predict(['', ' '])).toEqual([[], []]);
});

test('a span model and a tagger average together', async () => {
  const biaffine = await loadModel(join(root, 'test/storage/fixtures/format-1/biaffine'), { backend: 'cpu' });
  const members = [biaffine, await trained(labelled)];
  const [[mean], [a], [b]] = await Promise.all(
    [ensemble(members), ...members].map((m) => m.probabilities(['you are a fool'])),
  );
  expect(mean.map(({ score }) => score)).toEqual(a.map(({ score }, i) => expect.closeTo((score + b[i].score) / 2, 10)));
});

test('wrong members and weights are refused', () => {
  expect(() => ensemble([])).toThrow(/one or more models/);
  expect(() => ensemble([says([])], { weights: [1, 2] })).toThrow(/weights must be 1 numbers/);
  expect(() => ensemble([says([])], { combine: 'mean' })).toThrow(/combine must be/);
  expect(() => ensemble([says([])], { treshold: 1 })).toThrow(/unknown option/);
});

test('a student learns from unlabelled text what only its teacher knew', async () => {
  const examples = await distill(
    await trained(labelled),
    labelled.map(({ text }) => text),
  );
  const student = await trained(examples, {}, { softTargets: true });
  expect((await student.evaluate(labelled)).entityF1).toBe(1);
});

test("gold spans are mixed with the teacher's opinion, whose labels go where the gold has none", async () => {
  const words = [
    { start: 0, end: 3, score: 0.4, label: 'insult' },
    { start: 4, end: 8, score: 0.8, label: 'insult' },
  ];
  const teacher = { probabilities: async () => [words] };
  const [{ spans }] = await distill(teacher, [{ text: 'big fool', spans: [{ start: 4, end: 8 }] }], {
    goldWeight: 0.25,
  });
  expect(spans).toEqual([
    { start: 0, end: 4, score: 0.3 },
    { start: 4, end: 8, score: 0.85 },
  ]);
});

test('the command line distils, and scores an ensemble', async () => {
  const cwd = scratchFolder();
  await saveModel(await trained(unlabelled), join(cwd, 'teacher'));
  await writeDataset(join(cwd, 'all.jsonl'), unlabelled);
  await writeDataset(join(cwd, 'few.jsonl'), unlabelled.slice(0, 1));
  writeFileSync(join(cwd, 'more.txt'), unlabelled.map(({ text }) => text).join('\n'));
  const run = (line) => toxspan(line.split(' '), { cwd });
  expect(
    await run('train --train few.jsonl --teacher teacher --unlabelled more.txt --epochs 15 --out student'),
  ).toMatchObject({ code: 0 });
  const { stdout } = await run(
    'evaluate all.jsonl --model student --model teacher --combine vote --threshold 1 --json',
  );
  expect(JSON.parse(stdout).f1).toBe(1);
});
