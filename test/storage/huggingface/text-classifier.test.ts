// Classifiers of whole texts, which teach the detectors.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { plainBackend } from 'toxspan';
import { expect, test, vi } from 'vitest';
import { fileAccess } from '../../../src/common/file-access.js';
import { readPretrained, readTokenizer } from '../../../src/steps/encoders/transformer/pretrained.js';
import { openTeachers } from '../../../src/storage/detector-training.js';
import { loadTextClassifier } from '../../../src/storage/text-classifier.js';
import { SubwordTokenizer } from '../../../src/subwords.js';
import { fixture } from '../../steps/encoders/transformer/support.js';
import { need, root, scratchFolder } from '../../support/environment.js';

const texts = ['What a silly fool he is', 'hello'];

test("every family gives Python's probabilities, and a teacher is asked once", {
  timeout: 300_000,
}, async (context) => {
  need(context, 'clients', Boolean(process.env.PYTHON), 'set PYTHON to a Python that has torch and transformers');
  const cases = [];
  for (const [i, family] of ['bert', 'roberta', 'albert', 'distilbert'].entries()) {
    const tokenizer = new SubwordTokenizer(readTokenizer(await readPretrained(fileAccess, fixture(family))));
    const ids = texts.map((text) => tokenizer.encode(text).map(({ id }) => id));
    cases.push({
      encoder: fixture(family),
      out: scratchFolder(),
      ids,
      problem: `${i % 2 ? 'single' : 'multi'}_label_classification`,
    });
  }
  const script = join(root, 'test/storage/huggingface/classify_texts.py');
  const printed = execFileSync(process.env.PYTHON, [script], { input: JSON.stringify({ cases }), stdio: 'pipe' });
  const cache = scratchFolder();
  for (const [i, expected] of JSON.parse(printed.toString()).entries()) {
    const backend = plainBackend();
    const passes = vi.spyOn(backend, 'run');
    const ask = async () => (await openTeachers([cases[i].out], cache, backend)).texts[0](texts);
    const found = await ask();
    expect(found.map(Object.values)).toEqual(expected.map((row) => row.map((chance) => expect.closeTo(chance, 4))));
    passes.mockClear();
    expect([await ask(), passes.mock.calls.length]).toEqual([found, 0]);
  }
  expect(readdirSync(cache)).toHaveLength(4);
});

test('an encoder without such a head is refused', async () => {
  await expect(loadTextClassifier(fixture('bert'), plainBackend())).rejects.toThrow('has no head for whole texts');
});
