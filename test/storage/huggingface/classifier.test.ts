// Token classifiers in safetensors, and tokenizers' settings, against what make_classifier_fixtures.py records.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { OptionError } from '../../../src/common/errors.js';
import { fileAccess } from '../../../src/common/file-access.js';
import { readSafetensors, writeSafetensors } from '../../../src/common/safetensors.js';
import { modelId } from '../../../src/moderation/pool/model-id.js';
import {
  exportModel,
  loadBackend,
  loadDetector,
  loadModel,
  loadTokenClassifier,
  onnxEncoder,
  saveModel,
} from '../../../src/node.js';
import { createPlanner, readPretrained } from '../../../src/steps/encoders/transformer/pretrained.js';
import { readClassifier } from '../../../src/storage/classifier-weights.js';
import { openSystem } from '../../../src/storage/open.js';
import { rememberedModel } from '../../../src/storage/remembered.js';
import { logitsToSpans, SubwordTokenizer } from '../../../src/subwords.js';
import { toxspan } from '../../cli/run.js';
import { FAMILIES, fixture, needModel, needPeer, readJson, spaced } from '../../steps/encoders/transformer/support.js';
import { root, scratchFolder } from '../../support/environment.js';

const python = readJson(join(root, 'test/storage/huggingface/fixtures/python.json'));
const { labels, texts } = python;
const long = 'you are a silly fool and he is an idiot '.repeat(9);
const entity = ([start, end, label, score]) => ({ start, end, label, score: expect.closeTo(score, 3) });

function copyOf(family, settings?) {
  const folder = scratchFolder();
  cpSync(fixture(family), folder, { recursive: true });
  if (settings) writeFileSync(join(folder, 'tokenizer_config.json'), JSON.stringify(settings));
  return folder;
}

/** The tiny encoder under the head that Python gave it. */
function classifierOf(family, changes = {}) {
  const folder = copyOf(family);
  const { weight, bias } = python.families[family];
  const tensors = readSafetensors(readFileSync(join(folder, 'model.safetensors')));
  tensors.set('classifier.weight', {
    data: new Float32Array(weight),
    shape: [bias.length, weight.length / bias.length],
  });
  tensors.set('classifier.bias', { data: new Float32Array(bias), shape: [bias.length] });
  writeFileSync(join(folder, 'model.safetensors'), writeSafetensors(tensors));
  const config = readJson(join(folder, 'config.json'));
  const architectures = [config.architectures[0].replace('Model', 'ForTokenClassification')];
  writeFileSync(
    join(folder, 'config.json'),
    JSON.stringify({ ...config, architectures, id2label: { ...labels }, ...changes }),
  );
  return folder;
}

describe('a token classifier in safetensors', () => {
  test("ModernBERT's has a deeper head, and is not run as a linear one", async () => {
    const folder = classifierOf('bert', { model_type: 'modernbert' });
    await expect(loadTokenClassifier(folder)).rejects.toThrow(/onnx/i);
  });

  test.each(FAMILIES.filter((family) => family !== 'modernbert'))(
    "%s gives the spans of Python's logits",
    async (family) => {
      const folder = classifierOf(family);
      const tokenizer = new SubwordTokenizer(readJson(join(folder, 'tokenizer.json')));
      for (const [pooling, backend] of [
        ['first', 'plain'],
        ['mean', 'wasm'],
      ] as const) {
        const expected = texts.map((text, i) =>
          logitsToSpans(text, tokenizer.encode(text), python.families[family].logits[i], { labels, pooling }).map(
            (span) => ({ ...span, score: expect.closeTo(span.score, 3) }),
          ),
        );
        expect(expected.flat()).not.toEqual([]);
        expect(await (await loadTokenClassifier(folder, { pooling, backend })).predict(['', ...texts])).toEqual([
          [],
          ...expected,
        ]);
      }
    },
  );

  test("finds the entities of Python's pipeline, alone, in an ensemble and remembered", async () => {
    const folder = classifierOf('bert');
    const expected = python.families.bert.entities.map((found) => found.map(entity));
    const alone = await openSystem({ model: [folder] });
    expect(await alone.predict(texts)).toMatchObject(expected);
    expect(await (await rememberedModel(folder, scratchFolder())).predict(texts)).toMatchObject(expected);
    const places = (all) => all.map((spans) => spans.map(({ start, end }) => [start, end]));
    const pair = await openSystem({ model: [folder, folder], combine: 'vote' });
    expect(places(await pair.predict(texts))).toEqual(places(expected));
  });

  test('reads a long text to its end, and gives no tag to a word that it cannot see', async () => {
    const classifier = await loadTokenClassifier(classifierOf('bert'), { labels: ['I-a', 'I-b', 'I-c', 'I-d', 'I-e'] });
    const [spans, none] = await classifier.predict([long, spaced('\u200b')]);
    expect([spans.at(-1).end, none]).toEqual([long.trimEnd().length, []]);
  });

  test('runs through --model on worker threads, and is named by its content', async () => {
    const folder = classifierOf('bert');
    const args = ['detect', '--model', folder, '--format', 'jsonl', '--workers', '2'];
    const { stdout, stderr } = await toxspan(args, { input: texts.join('\n') });
    const found = stdout.trim().split('\n');
    expect(
      found.map((line) => JSON.parse(line).spans),
      stderr,
    ).toMatchObject(python.families.bert.entities.map((all) => all.map(entity)));
    const id = await modelId({ model: [folder] });
    expect(await modelId({ model: [classifierOf('bert')] })).toBe(id);
    expect(await modelId({ model: [classifierOf('albert')] })).not.toBe(id);
  });

  test("dslim/bert-base-NER finds the entities of Python's pipeline", { timeout: 300_000 }, async (context) => {
    needModel(context, 'dslim/bert-base-NER');
    const cases = {
      'Ada Lovelace lived in London.': [
        [0, 12, 'PER', 0.99954],
        [22, 28, 'LOC', 0.99951],
      ],
      'The Norwegian firm Equinor opened offices in Rio de Janeiro and Zanzibar.': [
        [4, 13, 'MISC', 0.9996],
        [19, 26, 'ORG', 0.99914],
        [45, 59, 'LOC', 0.99944],
        [64, 72, 'LOC', 0.99962],
      ],
      'Grace Hopper joined the United States Navy after she left Vassar College in New York.': [
        [0, 12, 'PER', 0.99956],
        [24, 42, 'ORG', 0.99129],
        [58, 72, 'ORG', 0.99614],
        [76, 84, 'LOC', 0.99915],
      ],
      'Nothing happened here today.': [],
    };
    const model = await openSystem({ model: ['dslim/bert-base-NER'], backend: 'plain' });
    expect(await model.predict(Object.keys(cases))).toMatchObject(Object.values(cases).map((all) => all.map(entity)));
  });

  test('a folder that has a graph too runs that, unless a back end is named', async (context) => {
    needPeer(context, 'onnx');
    const folder = classifierOf('bert');
    writeFileSync(join(folder, 'model.onnx'), '');
    expect((await readClassifier(folder, {})).format).toBe('onnx');
    expect((await readClassifier(folder, { backend: 'wasm' })).format).toBe('safetensors');
  });

  test('what is no such classifier is refused with the reason', async () => {
    const refusal = (folder, options?) => expect(loadTokenClassifier(folder, options)).rejects;
    await refusal(fixture('bert')).toThrow(/no token classifier, but a BertModel/);
    await refusal(classifierOf('bert', { architectures: ['BertForSequenceClassification'] })).toThrow(
      /but a BertForSeq/,
    );
    await refusal(classifierOf('bert', { model_type: 'deberta' })).toThrow(/optimum-cli export onnx/);
    await refusal(classifierOf('bert'), { labels: ['O', 'I'] }).toThrow(/5 logits.*2 labels/);
    const folder = classifierOf('bert');
    cpSync(join(fixture('bert'), 'model.safetensors'), join(folder, 'model.safetensors'));
    await refusal(folder).toThrow(/no classifier.weight/);
    rmSync(join(folder, 'model.safetensors'));
    await refusal(folder).toThrow(/pickled.*\n.*AutoModelForTokenClassification/);
  });
});

test('a mistyped --model was tried as a folder and as a hub name', async () => {
  const env = { HF_HUB_OFFLINE: '1', HF_HUB_CACHE: scratchFolder() };
  const { code, stderr } = await toxspan(['detect', 'a', '--model', 'runs/mnilm'], { env });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/no folder runs\/mnilm, nor .*Hugging Face hub/)]);
});

test('arguments of the wrong type are refused as a wrong call', async () => {
  const [encoder, model] = [fixture('bert'), join(root, 'test/storage/fixtures/format-1/linear')];
  const loaded = await loadModel(model);
  for (const wrong of [null, 7, true, [1], Symbol('a'), () => {}, {}] as never[]) {
    const calls = [
      () => loadTokenClassifier(wrong),
      () => loadTokenClassifier(encoder, { backend: wrong }),
      () => loadTokenClassifier(encoder, { window: wrong === 7 ? -1 : wrong }),
      () => loadModel(wrong),
      () => loadModel(model, { backend: wrong }),
      () => loadDetector(wrong),
      () => saveModel(wrong, 'out'),
      () => saveModel(loaded, wrong),
      () => exportModel(wrong, 'out'),
      () => exportModel(model, wrong),
      () => onnxEncoder(wrong),
      () => loadBackend('onnx', { providers: wrong }),
    ];
    for (const call of calls) await expect((async () => call())(), String(call)).rejects.toThrow(OptionError);
  }
});

describe('tokenizer_config.json', () => {
  const plannerOf = async (folder, options = {}) =>
    createPlanner(await readPretrained(fileAccess, folder), { pooling: 'first', ...options });

  test.each(python.settings)("%s with %j gives Python's ids", async (family, settings, ids) => {
    const subwords = (await plannerOf(copyOf(family, settings))).encode(python.cased);
    expect(subwords.filter(({ special }) => !special).map(({ id }) => id)).toEqual(ids);
  });

  test.each([
    [{ model_max_length: 16 }, {}, 16],
    [{ max_len: 20 }, {}, 20],
    [{ model_max_length: 1e30 }, {}, 64],
    [{ model_max_length: 16 }, { window: 32 }, 32],
  ])('%j with the options %j gives windows of %i', async (settings, options, size) => {
    const { windows } = (await plannerOf(copyOf('bert', settings), options)).plan(spaced(long));
    expect(windows[0].ids).toHaveLength(size);
  });

  test('does not change a model that is saved already', async () => {
    const files = await readPretrained(fileAccess, fixture('bert'));
    const plan = (changes) =>
      createPlanner({ ...files, ...changes }, { pooling: 'first' }).plan(spaced(`Nice FOOL ${long}`));
    expect(plan({ 'tokenizer_config.json': Buffer.from('{"do_lower_case":true,"model_max_length":16}') })).toEqual(
      plan({}),
    );
  });
});
