// ONNX encoders and token classifiers, on graphs that make_fixtures.py exports with the standard tool.
import { cpSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { withOnnx } from '../../../src/backends/onnx.js';
import { plainBackend } from '../../../src/backends/plain.js';
import { fileAccess } from '../../../src/common/file-access.js';
import { crfHead, pipeline } from '../../../src/index.js';
import { loadBackend, loadModel, saveModel } from '../../../src/node.js';
import { loadTokenClassifier, onnxEncoder } from '../../../src/storage/index.js';
import { logitsToSpans, SubwordTokenizer } from '../../../src/subwords.js';
import { transformer } from '../../../src/tfjs.js';
import { toxspan } from '../../cli/run.js';
import { blocksOf } from '../../docs/pages.js';
import {
  build,
  EXAMPLES,
  fixture,
  largestGap,
  needModel,
  needPeer,
  readJson,
  spaced,
} from '../../steps/encoders/transformer/support.js';
import { root, scratchFolder } from '../../support/environment.js';

const own = (name) => join(root, 'test/storage/huggingface/fixtures', name);
const plainOnnx = () => withOnnx({ ...plainBackend(), files: fileAccess });
const long = 'you are a silly fool and he is an idiot '.repeat(9);

function copyOf(name) {
  const folder = scratchFolder();
  cpSync(own(name), folder, { recursive: true });
  return folder;
}

beforeEach((context) => needPeer(context, 'onnx'));
afterEach(() => vi.unstubAllEnvs());

describe('an ONNX encoder', () => {
  async function gapToTransformer(graph, weights) {
    const documents = ['What a silly fool', long, '\u200b', 'What a silly fool!', `${long}fool`].map(spaced);
    const options = { pooling: 'mean', window: 40 } as const;
    const ours = await (await build(onnxEncoder(graph, options), plainOnnx())).run(documents);
    const reference = await (await build(transformer(weights, options), await loadBackend('wasm'))).run(documents);
    return largestGap(ours.data, reference.data);
  }

  test('gives the vectors of the transformer step, over windows and padding', async () => {
    expect(await gapToTransformer(own('encoder'), fixture('bert'))).toBeLessThan(1e-4);
  });

  test('does so for the published MiniLM', async (context) => {
    const names = ['Xenova/all-MiniLM-L6-v2', 'sentence-transformers/all-MiniLM-L6-v2'];
    for (const name of names) needModel(context, name);
    expect(await gapToTransformer(...names)).toBeLessThan(1e-4);
  });

  test('trains a head without TensorFlow.js, and is saved whole', async () => {
    const source = copyOf('encoder');
    mkdirSync(join(source, 'onnx'));
    renameSync(join(source, 'model.onnx'), join(source, 'onnx/model.onnx'));
    const model = await pipeline().embed(onnxEncoder(source)).head(crfHead()).backend(plainOnnx()).build();
    await model.train(EXAMPLES, { epochs: 200, optimizer: 'adam', learningRate: 0.2 });
    expect((await model.evaluate(EXAMPLES)).f1).toBe(1);
    const saved = scratchFolder();
    await saveModel(model, saved);
    rmSync(source, { recursive: true });
    const loaded = await loadModel(saved, { backend: plainOnnx() });
    expect(await loaded.predict(EXAMPLES)).toEqual(await model.predict(EXAMPLES));
  });

  test('is refused where the graph is missing, damaged or a classifier', async () => {
    const open = (model, options?) => build(onnxEncoder(model, options), plainOnnx());
    await expect(open(fixture('bert'))).rejects.toThrow(/no model.onnx.*\n.*optimum-cli export onnx --task feature/);
    await expect(open(own('encoder'), { file: 'config.json' })).rejects.toThrow(/ONNX Runtime: /);
    await expect(open(own('classifier'))).rejects.toThrow(/must give last_hidden_state.*but gives logits/);
  });
});

describe('an ONNX token classifier', () => {
  const logits = readJson(own('logits.json'));
  const tokenizer = new SubwordTokenizer(readJson(own('classifier/tokenizer.json')));
  const config = readJson(own('classifier/config.json'));
  const expected = (text, options = {}) =>
    logitsToSpans(text, tokenizer.encode(text), logits[text], { labels: config.id2label, ...options }).map((span) => ({
      ...span,
      score: expect.closeTo(span.score, 4),
    }));
  const texts = Object.keys(logits);

  test("gives the spans of Python's logits, alone or in a batch", async () => {
    const classifier = await loadTokenClassifier(own('classifier'));
    const spans = await classifier.predict([...texts, '', ' \u200b']);
    expect(spans).toEqual([...texts.map((text) => expected(text)), [], []]);
    expect(spans.flat().length).toBeGreaterThan(1);
    expect((await classifier.evaluate(texts.map((text, i) => ({ text, spans: spans[i] })))).f1).toBe(1);
  });

  test("the guide's padded batch, straight from ONNX Runtime, gives the spans of Python's logits", async () => {
    const { code } = blocksOf(join(root, 'docs/guide-parts.md')).find(({ needs }) => needs === 'onnx');
    const path = join(root, '.cache/examples/onnx-batch.ts');
    mkdirSync(dirname(path), { recursive: true });
    const given = code
      .replaceAll('ner-onnx', own('classifier'))
      .replace(/texts = .*/, `texts = ${JSON.stringify(texts)};`);
    writeFileSync(path, `${given}export { spans };`);
    expect(new Set(texts.map((text) => logits[text].length)).size).toBeGreaterThan(1);
    expect((await import(path)).spans).toEqual(texts.map((text) => expected(text)));
  });

  test('reads a long text to its end', async () => {
    const classifier = await loadTokenClassifier(own('classifier'), { labels: ['I', 'I-a', 'I-b'] });
    const [spans] = await classifier.predict([long]);
    expect(spans.at(-1).end).toBe(long.trimEnd().length);
  });

  test('decodes as an exported config says, unless told otherwise', async () => {
    const folder = copyOf('classifier');
    const trained = { scheme: 'BIO', strict: true, pooling: 'last' };
    writeFileSync(join(folder, 'config.json'), JSON.stringify({ ...config, toxspan: trained }));
    const predict = async (options) => (await loadTokenClassifier(folder, options)).predict(texts);
    expect(await predict({})).toEqual(texts.map((text) => expected(text, trained)));
    expect(await predict({ strict: false, pooling: 'first' })).toEqual(texts.map((text) => expected(text)));
  });

  test('runs through --model', async () => {
    const { stdout } = await toxspan(['detect', texts[0], '--model', own('classifier'), '--format', 'jsonl']);
    expect(JSON.parse(stdout).spans).toMatchObject(expected(texts[0]).map(({ score, ...span }) => span));
  });

  test('takes the first provider that starts', async () => {
    vi.stubEnv('TOXSPAN_ONNX_PROVIDERS', 'coreml, cuda, cpu');
    const [spans] = await (await loadTokenClassifier(own('classifier'))).predict(texts);
    expect(spans.map(({ start }) => start)).toEqual(expected(texts[0]).map(({ start }) => start));
  });

  test('refuses the wrong labels, an encoder and an unknown provider', async () => {
    await expect(loadTokenClassifier(own('classifier'), { labels: ['O', 'I'] })).rejects.toThrow(/3 logits.*2 labels/);
    await expect(loadTokenClassifier(own('encoder'))).rejects.toThrow(/must give logits/);
    await expect(loadTokenClassifier(own('classifier'), { providers: ['gpu'] })).rejects.toThrow(/one of cpu.*"gpu"/);
    vi.stubEnv('TOXSPAN_ONNX_PROVIDERS', 'abacus,cpu');
    await expect(loadBackend('onnx')).rejects.toThrow(/one of cpu.*"abacus"/);
  });
});
