// toxspan train --init, and the flags that decide a run's memory. The command runs in this process.
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, onTestFinished, test, vi } from 'vitest';
import { addTrain } from '../../src/cli/commands/train.js';
import { preset } from '../../src/pipeline/presets.js';
import { readWeights } from '../../src/pipeline/weights.js';
import { loadModel } from '../../src/storage/model-folder.js';
import { labelled, small, unlabelled } from '../pipeline/toy.js';
import { largestGap } from '../steps/encoders/transformer/support.js';
import { root, scratchFolder } from '../support/environment.js';
import { toxspan } from './run.js';

const names = Array(4).fill({ text: 'ask Ada', spans: [{ start: 4, end: 7, label: 'name' }] });
const fixture = (name) => join(root, 'test/storage/fixtures', name);
const json = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const weightsIn = (folder) => readFileSync(join(folder, 'weights.safetensors'));

function file(content, name = Array.isArray(content) ? 'rows.jsonl' : 'config.json') {
  const path = join(scratchFolder(), name);
  const lines = [content].flat().map((row) => (typeof row === 'string' ? row : JSON.stringify(row)));
  writeFileSync(path, lines.join('\n'));
  return path;
}

/** Returns the run's folder, and what it said. */
async function train(rows, ...args) {
  const out = args.includes('--out') ? args[args.indexOf('--out') + 1] : scratchFolder();
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  write.mockClear();
  const program = new Command().exitOverride();
  addTrain(program);
  const data = Array.isArray(rows) ? file(rows) : rows;
  const usual = ['--train', data, '--offsets', 'utf16', '--backend', 'plain', '--out', out];
  await program.parseAsync(['train', ...usual, ...args], { from: 'user' });
  return { out, said: write.mock.calls.join('') };
}

const source = async (rows = labelled, config = {}) =>
  (await train(rows, '--config', file({ ...small, ...config }))).out;

test('goes on with a new label and a teacher, resumes to the same weights, and leaves its source alone', async () => {
  const from = await source(labelled, { training: { schedule: { name: 'constant' } } });
  const contents = () => readdirSync(from, { recursive: true }).concat(weightsIn(from));
  const before = contents();
  const call = [names, '--init', from, '--dev', file(names), '--teacher', from, '--unlabelled', file(unlabelled)];
  const whole = await train([...names, ...labelled], '--init', from, '--epochs', '8');
  expect(whole.said).toContain(`Going on from ${from}, with the new label "name"\n`);
  const found = await (await loadModel(whole.out)).predict(['ask Ada', 'you are a fool']);
  expect(found).toMatchObject([[{ label: 'name' }], [{ label: 'insult' }]]);

  const { out } = await train(...call, '--epochs', '1');
  await expect(train(...call, '--resume', '--out', out, '--init', whole.out)).rejects.toThrow(
    /another model as --init/,
  );
  expect((await train(...call, '--epochs', '3', '--resume', '--out', out)).said).toMatch(/resumed at step/);
  expect(weightsIn(out)).toEqual(weightsIn((await train(...call, '--epochs', '3')).out));
  expect(contents()).toEqual(before);
  // The next run has no teacher.
  expect(json((await train(names, '--init', out)).out, 'toxspan.json').training.softTargets).toBe(false);
  await expect(train(labelled, '--init', whole.out, '--resume', '--out', from)).rejects.toThrow(/with no --init/);
});

test.for(['format-1/linear', 'format-1/biaffine', 'format-1/tagger', 'format-2/int8-heads'])(
  'takes all of %s, and can give it a label',
  async (name) => {
    const from = fixture(name);
    const still = [
      '--init',
      from,
      '--epochs',
      '1',
      '--config',
      file({ training: { learningRate: 0, groupRates: null } }),
    ];
    const [old, kept] = await Promise.all(
      [from, (await train([{ text: 'hello', spans: [] }], ...still)).out].map((folder) =>
        loadModel(folder, { backend: 'plain' }),
      ),
    );
    const valuesOf = ({ network }) => network.parameters.map(({ name, data }) => [name, data]);
    expect(valuesOf(kept)).toEqual(valuesOf(old));
    const { out } = await train(names, '--init', from, '--epochs', '1');
    expect(json(out, 'toxspan.json').labels).toEqual([...old.labels, 'name'].sort());
  },
);

test('a model without labels gets some, under another scheme and without the settings for SemEval', async () => {
  const from = await source(unlabelled, { head: { scheme: 'IO' }, training: { metric: 'f1' } });
  const config = file({ head: { scheme: 'BIO' }, embed: { features: { dropout: 0 } }, training: { learningRate: 0 } });
  const { out } = await train(labelled, '--init', from, '--config', config);
  const [[outside, inside], after] = [from, out].map((folder) => [
    ...readWeights(weightsIn(folder)).get('head.end').data,
  ]);
  expect(after).toEqual([outside, inside, inside, inside, inside]);
  expect(Object.keys(json(out, 'toxspan.json').training).join()).not.toMatch(/metric|discountPast/);
  await expect(
    train(labelled.concat({ text: 'you are a fool', spans: [] }), '--init', from, '--teacher', from),
  ).rejects.toThrow(/teacher finds spans that have none/);
  expect((await train(unlabelled, '--init', out)).said).toMatch(/without its labels/);
});

test("reads the model's feature columns unasked", async () => {
  const rows = file('a DT B-NP\nfool NN I-NP\n', 'train.conll');
  const { out } = await train(rows, '--feature-columns', '2', '--config', file(small));
  await train(rows, '--init', out);
  await train(rows, '--init', out, '--feature-columns', '2');
  await expect(train(rows, '--init', out, '--feature-columns', '3')).rejects.toThrow(/reads the feature columns 2/);
  await expect(train(names, '--init', out)).rejects.toThrow(/column 2/);
});

test("prints a config with the preset's keys, which it takes back", async () => {
  const config = file({ encode: { lstm: { hidden: 2 } }, training: { maxSteps: 1 } });
  const { out } = await train(names, '--preset', 'bilstm-crf', '--config', config);
  const { stdout } = await toxspan(['train', '--init', out, '--print-config', '--epochs', '7']);
  const { embed, encode } = preset('bilstm-crf', json(config));
  expect(JSON.parse(stdout)).toMatchObject({ embed, encode, training: { epochs: 7, maxSteps: 1 } });
  await train(names, '--init', out, '--config', file(stdout));
});

test('refuses what contradicts the model, or would change it', async () => {
  const from = await source();
  const link = join(scratchFolder(), 'link');
  symlinkSync(from, link);
  const checkpoint = join(
    from,
    readdirSync(from).find((name) => name.startsWith('checkpoint')),
  );
  const damaged = scratchFolder();
  cpSync(join(from, 'toxspan.json'), join(damaged, 'toxspan.json'));
  for (const [args, message] of [
    [['--preset', 'linear'], /--preset cannot go with --init/],
    [['--encoder', 'accurate'], /--encoder cannot go with --init/],
    [['--vectors', 'glove.txt'], /--vectors cannot go with --init/],
    [['--out', link, '--overwrite'], /would replace the model that --init/],
    [['--init', checkpoint, '--out', from, '--overwrite'], /would replace the model that --init/],
    [['--out', checkpoint, '--overwrite'], /belongs to the model/],
    [
      ['--config', file({ embed: { features: { standard: false, templates: ['text[0]'] } } })],
      /standard true, not false/,
    ],
    [['--config', file({ head: { step: 'softmax-head' } })], /the model of --init has steps .*crf-head/],
    [['--init', 'accurate'], /train-detector --init/],
    [['--init', fixture('detector-2')], /train-detector --init/],
    [['--init', join(root, 'test/steps/encoders/transformer/fixtures/bert')], /as --encoder/],
    [['--init', join(from, 'none')], /does not exist/],
    [['--init', damaged], /weights.safetensors/],
  ])
    await expect(train(names, '--init', from, ...args)).rejects.toThrow(message);
});

test('accumulated passes make the updates of one large batch, in less memory', async () => {
  const config = file({
    embed: { characters: null },
    encode: { dropoutBefore: null, dropoutAfter: null, lstm: { hidden: 32 } },
    training: { optimizer: 'sgd', learningRate: 0.1, bucket: false, epochs: 2 },
  });
  const runs = [];
  for (const flags of [
    ['--batch-size', '35'],
    ['--batch-size', '7', '--accumulate', '5'],
    ['--batch-size', '7'],
  ]) {
    const { out, said } = await train(labelled, '--preset', 'bilstm-crf', '--config', config, ...flags);
    const { memory, parameters } = JSON.parse(readFileSync(join(out, 'log.jsonl'), 'utf8').split('\n')[0]);
    expect([memory.weights, memory.gradients, memory.optimizer]).toEqual([4 * parameters, 4 * parameters, 0]);
    expect(said).toContain(`It will need about ${Math.ceil(memory.total / 1e6)} MB of memory`);
    runs.push({ memory, weights: [...readWeights(weightsIn(out)).values()].flatMap(({ data }) => [...data]) });
  }
  const [large, accumulated, little] = runs;
  expect(largestGap(accumulated.weights, large.weights)).toBeLessThan(1e-6);
  expect(largestGap(little.weights, large.weights)).toBeGreaterThan(1e-3);
  expect(accumulated.memory).toEqual(little.memory);
  expect(accumulated.memory.batch).toBeLessThan(large.memory.batch / 3);
});

test('says how much memory a run will need', async () => {
  // The table, with 5 tags, is nearly 4 MB. Adagrad has one value for each weight, and a checkpoint holds both.
  const { said } = await train(
    labelled,
    '--epochs',
    '1',
    '--config',
    file({ embed: { features: { buckets: 199_000 } } }),
  );
  expect(said).toContain(
    'It will need about 20 MB of memory: 12 MB for the weights, gradients and optimiser, 1 MB for the largest batch, and 8 MB for checkpoints and other copies\n',
  );
});
