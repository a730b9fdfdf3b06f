// A model whose files cannot be read fails before any long work, with a command that suits its vocabulary.
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { composePreset } from '../../../../src/pipeline/presets.js';
import { buildModel } from '../../../../src/storage/training-folder.js';
import { toxspan } from '../../../cli/run.js';
import { root, scratchFolder } from '../../../support/environment.js';
import { EXAMPLES, fixture } from './support.js';

const SPECIALS = '[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n';

function pickled(files) {
  const folder = scratchFolder();
  cpSync(join(fixture('bert'), 'config.json'), join(folder, 'config.json'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

test.for([
  [
    'a cased vocabulary alone, as SpanBERT has',
    { 'vocab.txt': `${SPECIALS}A\r\na\r\n` },
    /Python, then.*do_lower_case=False/s,
  ],
  ['an uncased one', { 'vocab.txt': `${SPECIALS}a\n` }, /Python, then(?!.*do_lower_case)/s],
  [
    'a stated casing',
    { 'vocab.txt': `${SPECIALS}A\n`, 'tokenizer_config.json': '{ "do_lower_case": true }' },
    /no model.safetensors(?!.*do_lower_case)/s,
  ],
  ['no vocabulary', {}, /once you have added its vocabulary/],
])('with %s, the command comes before the word vectors are read', async ([, files, message]) => {
  const encoder = pickled(files);
  const model = await buildModel(composePreset('biaffine', { encoder, vectors: 'missing.vec' }), 'plain');
  await expect(model.train(EXAMPLES)).rejects.toThrow(message);
});

test('the command comes before a teacher labels the texts', async () => {
  const teacher = join(root, 'test/storage/fixtures/format-1/linear');
  const flags = ['--encoder', pickled({}), '--teacher', teacher, '--backend', 'plain', '--out', scratchFolder()];
  const { stderr } = await toxspan(['train', '--train', 'examples/comments.csv', ...flags]);
  expect(stderr).toMatch(/^error: .*\n {2}python -c /);
});
