// Exporting a fine-tuned transformer. With PYTHON set, Python's transformers loads the result too.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crfHead, dropout, pipeline, projection, softmaxHead, tokenize } from '../../../src/index.js';
import { loadBackend, saveModel } from '../../../src/node.js';
import { exportModel, loadTokenClassifier } from '../../../src/storage/index.js';
import { SubwordTokenizer } from '../../../src/subwords.js';
import { transformer } from '../../../src/tfjs.js';
import { toxspan } from '../../cli/run.js';
import { build, EXAMPLES, FAMILIES, fixture, largestGap, readJson } from '../../steps/encoders/transformer/support.js';
import { root, scratchFolder } from '../../support/environment.js';

const backend = await loadBackend('wasm');
const text = 'What a silly fool he is';
const document = { text, tokens: tokenize(text) };

async function trained(builder) {
  const model = await builder.backend(backend).build();
  await model.train(EXAMPLES, { epochs: 2, optimizer: 'adam', learningRate: 0.01 });
  const [folder, out] = [scratchFolder(), join(scratchFolder(), 'out')];
  await saveModel(model, folder);
  return { model, folder, out };
}

const on = (family, options?) => pipeline().embed(transformer(fixture(family), options));
const vectorsOf = async (folder) => (await (await build(transformer(folder), backend)).run([document])).data;

test('a transformer under a softmax head becomes a whole classifier', async () => {
  const { model, folder, out } = await trained(
    on('bert', { pooling: 'mean' })
      .encode(dropout({ rate: 0.1 }))
      .head(softmaxHead()),
  );
  const { code, stderr } = await toxspan(['export', '--model', folder, '--out', out]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: `Wrote BertForTokenClassification to ${out}.\n` });
  expect(readJson(join(out, 'config.json'))).toMatchObject({
    id2label: { 0: 'O', 1: 'B', 2: 'I' },
    toxspan: { scheme: 'BIO', strict: true, pooling: 'mean' },
  });
  expect(largestGap(await vectorsOf(out), await vectorsOf(fixture('bert')))).toBeGreaterThan(0.01);
  const words = (await model.probabilities([text]))[0].map((word) => ({
    ...word,
    score: expect.closeTo(word.score, 4),
  }));
  expect(await (await loadTokenClassifier(out)).probabilities([text])).toEqual([words]);
  expect(readJson(join(out, 'tokenizer_config.json'))).toMatchObject({
    do_lower_case: false,
    tokenize_chinese_chars: true,
  });
});

test.each([
  [() => on('bert').head(crfHead()), /head is crf-head/],
  [() => on('bert').encode(projection()).head(softmaxHead()), /also has the step projection/],
  [() => on('bert', { layers: 2, combine: 'mix' }).head(softmaxHead()), /mix or more than the last layer/],
])('%#: any other pipeline gives its encoder, and the reason', async (builder, reason) => {
  const { folder, out } = await trained(builder());
  expect(await exportModel(folder, out)).toEqual({
    architecture: 'BertModel',
    encoderOnly: expect.stringMatching(reason),
  });
  expect(await vectorsOf(out)).toHaveLength(6 * 16);
});

test('a model without a transformer is refused, and so is writing into a model', async () => {
  const { folder, out } = await trained(pipeline('linear'));
  await expect(exportModel(folder, out)).rejects.toThrow(/one transformer step.*hashed-features/);
  expect(existsSync(out)).toBe(false);
  await expect(exportModel(folder, folder)).rejects.toThrow(/holds a toxspan model/);
});

test("Python's transformers loads every family, with the same outputs", { timeout: 600_000 }, async (context) => {
  if (!process.env.PYTHON) context.skip('set PYTHON to a Python that has torch and transformers');
  const cases = [];
  for (const family of FAMILIES) {
    for (const head of [softmaxHead(), crfHead()]) {
      const { model, folder, out } = await trained(on(family).head(head));
      const { architecture, encoderOnly } = await exportModel(folder, out);
      const [{ emissions }] = model.network.outputs(await model.network.prepare([document]));
      cases.push({ out, architecture, expected: encoderOnly ? await vectorsOf(out) : emissions.data });
    }
  }
  const input = JSON.stringify({ folders: cases.map(({ out }) => out), text });
  const script = join(root, 'test/storage/huggingface/load_exported.py');
  const results = JSON.parse(execFileSync(process.env.PYTHON, [script], { input, stdio: 'pipe' }).toString());

  for (const [index, { out, architecture, expected }] of cases.entries()) {
    const { ids, outputs, missing, ...rest } = results[index];
    const subwords = new SubwordTokenizer(readJson(join(out, 'tokenizer.json'))).encode(text);
    expect(rest).toEqual({ architecture, unexpected: [] });
    // Tagging uses neither the sentence pooler nor XLNet's pretraining mask.
    expect(missing.filter((name) => !/pooler|mask_emb/.test(name))).toEqual([]);
    expect(ids, architecture).toEqual(subwords.map(({ id }) => id));
    const firsts = document.tokens.flatMap(({ start }) => outputs[subwords.findIndex(({ end }) => end > start)]);
    expect(largestGap(firsts, expected), architecture).toBeLessThan(1e-4);
  }
});
