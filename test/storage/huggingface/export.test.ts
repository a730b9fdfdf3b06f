// Exporting a fine-tuned transformer. With PYTHON set, Python's transformers loads the result too.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crfHead, dropout, pipeline, projection, softmaxHead, tokenize } from '../../../src/index.js';
import { transformer } from '../../../src/neural.js';
import { loadBackend, loadModel, saveModel } from '../../../src/node.js';
import { copyModel } from '../../../src/storage/export.js';
import { exportModel, loadTokenClassifier } from '../../../src/storage/index.js';
import { SubwordTokenizer } from '../../../src/subwords.js';
import { toxspan } from '../../cli/run.js';
import { build, EXAMPLES, FAMILIES, fixture, largestGap, readJson } from '../../steps/encoders/transformer/support.js';
import { root, scratchFolder } from '../../support/environment.js';

const backend = await loadBackend('plain');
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

test('--to toxspan writes what saveModel does at that precision, and the result goes on to Hugging Face', async () => {
  const { model, folder, out } = await trained(on('bert').head(softmaxHead()));
  const { code, stderr } = await toxspan([
    'export',
    '--model',
    folder,
    '--to',
    'toxspan',
    '--precision',
    'int8',
    '--out',
    out,
  ]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: `Wrote the model as int8 to ${out}.\n` });
  const [direct, python] = [scratchFolder(), scratchFolder()];
  await saveModel(model, direct, { precision: 'int8' });
  expect(readdirSync(out)).toEqual(readdirSync(direct));
  const scores = async (predictor) => (await predictor.probabilities([text]))[0].map(({ score }) => score);
  const small = await scores(await loadModel(out));
  expect(small).toEqual(await scores(await loadModel(direct)));
  expect(largestGap(small, await scores(model))).toBeLessThan(0.03);
  const size = (place) => statSync(join(place, 'weights.safetensors')).size;
  expect(size(out)).toBeLessThan(0.7 * size(folder));
  await exportModel(out, python);
  expect(largestGap(await scores(await loadTokenClassifier(python)), small)).toBeLessThan(0.03);
});

test.each(['linear', 'tagger', 'biaffine'])(
  'the %s model of format 1 is copied with the same results',
  async (name) => {
    const [source, out] = [join(root, 'test/storage/fixtures/format-1', name), scratchFolder()];
    expect(await copyModel(source, out)).toBe('float32');
    expect(await (await loadModel(out)).probabilities([text])).toEqual(
      await (await loadModel(source)).probabilities([text]),
    );
  },
);

test('an export over its source, or as int8 for Hugging Face, is refused', async () => {
  const { folder, out } = await trained(on('bert').head(softmaxHead()));
  const before = readFileSync(join(folder, 'weights.safetensors'));
  const { code, stderr } = await toxspan(['export', '--model', folder, '--precision', 'int8', '--out', out]);
  expect([code, stderr, existsSync(out)]).toEqual([2, expect.stringContaining('needs --to toxspan'), false]);
  const theirs = scratchFolder();
  writeFileSync(join(theirs, 'config.json'), '{}');
  await expect(exportModel(folder, theirs)).rejects.toThrow("holds another model's config.json");
  const again = scratchFolder();
  expect(await exportModel(folder, again)).toEqual(await exportModel(folder, again));
  symlinkSync(folder, out, 'junction');
  await expect(copyModel(folder, out, 'int8')).rejects.toThrow(/holds a toxspan model/);
  expect(readFileSync(join(folder, 'weights.safetensors')).equals(before)).toBe(true);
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
