import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dataDefaults } from '../../src/pipeline/data-defaults.js';
import { preset } from '../../src/pipeline/presets.js';
import { buildModel, trainInFolder } from '../../src/storage/training-folder.js';
import { scratchFolder } from '../support/environment.js';
import { sourceCommand, toxspan } from './run.js';

const rows = (count, label?) => Array(count).fill({ text: 'a b', spans: [{ start: 0, end: 1, label }] });
const configOf = async (flags, examples) => preset(flags.preset, dataDefaults(flags.preset, examples));

test("spans without labels, and the paper's presets, change nothing", async () => {
  expect(dataDefaults('tagger', rows(10))).toEqual({});
  expect(dataDefaults('paper-bert-io', rows(10, 'X'))).toEqual({});
});

test('a new tagger uses BIO for labelled spans', async () => {
  expect((await configOf({ preset: 'tagger' }, rows(10, 'X'))).head.scheme).toBe('BIO');
  expect(preset('tagger').head.scheme).toBe('IO');
});

test.each([
  [10, 20],
  [3394, 12],
  [50_000, 5],
])('%i labelled texts get %i epochs, and their long spans count in full', async (count, epochs) => {
  const { training } = await configOf({ preset: 'bilstm-crf' }, rows(count, 'X'));
  expect(training.epochs).toBe(epochs);
  expect(training).not.toHaveProperty('discountPast');
});

test.each([
  ['the preset as released', {}],
  ["today's defaults", { head: { missCost: 1.6 }, training: { discountPast: null, epochs: 20 } }],
])('a run that began with %s resumes with them', async (_, overrides) => {
  const out = scratchFolder();
  const began = preset('bilstm-crf', overrides);
  const model = await buildModel({ ...began, training: { ...began.training, maxSteps: 1 } }, 'plain');
  await trainInFolder(model, rows(2, 'X'), out, {});
  const train = join(scratchFolder(), 'train.jsonl');
  writeFileSync(
    train,
    rows(2, 'X')
      .map((row) => JSON.stringify(row))
      .join('\n'),
  );
  const args = ['train', '--preset', 'bilstm-crf', '--train', train, '--out', out, '--print-config'];
  expect(JSON.parse((await toxspan([...args, '--resume'])).stdout)).toEqual(began);
  expect(JSON.parse((await toxspan(args)).stdout).head.missCost).toBe(1.6);
});

test.skipIf(process.platform === 'win32')('the config may come through a pipe', () => {
  const script = `echo '{"training": {"epochs": 7}}' | "$@" train --config /dev/stdin --print-config`;
  const printed = execFileSync('sh', ['-c', script, 'sh', process.execPath, ...sourceCommand], { encoding: 'utf8' });
  expect(JSON.parse(printed).training.epochs).toBe(7);
});
