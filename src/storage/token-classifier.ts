// Runs a Hugging Face token classifier on ONNX Runtime, with true offsets and constrained decoding.
import * as v from 'valibot';
import { type OnnxOptions, withOnnx } from '../backends/onnx.js';
import { plainBackend } from '../backends/plain.js';
import { locate, ToxspanError } from '../common/errors.js';
import { fileAccess } from '../common/file-access.js';
import { parseOptions } from '../common/schema.js';
import { type Logits, type TagDecoding, tagDecoder } from '../decoding/logits.js';
import { scoreSpans } from '../metrics/index.js';
import { documentChunks, type Input } from '../pipeline/documents.js';
import type { Predictor } from '../pipeline/model.js';
import { usedRows } from '../preprocess/subwords/windows.js';
import type { OnnxEncoderOptions } from '../steps/encoders/transformer/onnx-encoder.js';
import { openGraph, readGraph } from '../steps/encoders/transformer/onnx-graph.js';
import {
  checkJson,
  createPlanner,
  pretrainedOptions,
  readJson,
  readPretrained,
} from '../steps/encoders/transformer/pretrained.js';
import { wordTokenizer } from '../steps/words.js';
import { SCHEMES } from '../tagging/schemes.js';

export type TokenClassifierOptions = OnnxOptions & OnnxEncoderOptions & Partial<TagDecoding>;

const Options = v.strictObject({
  pooling: pretrainedOptions.pooling,
  window: pretrainedOptions.window,
  file: v.optional(v.string()),
  labels: v.optional(v.custom<TagDecoding['labels']>(() => true)),
  scheme: v.optional(v.picklist(SCHEMES)),
  strict: v.optional(v.boolean()),
});
/** `exportModel` leaves the way that the model was trained under `toxspan`. */
const Config = v.object({
  // Python leaves the default out when it saves.
  id2label: v.optional(v.record(v.string(), v.string()), { 0: 'LABEL_0', 1: 'LABEL_1' }),
  toxspan: v.optional(v.looseObject({ words: v.optional(v.looseObject({})) }), {}),
});

/** Texts tokenized at a time. */
const CHUNK = 256;

/**
 * Opens any ONNX token classifier. Text past the model's limit goes through overlapping windows.
 *
 * @param model a name on the Hugging Face hub, or a folder with config.json, tokenizer.json and the graph
 * @example await (await loadTokenClassifier('ner-onnx')).predict(['Ada lives in Paris.'])
 */
export async function loadTokenClassifier(model: string, options: TokenClassifierOptions = {}): Promise<Predictor> {
  const caller = 'loadTokenClassifier';
  const { providers, threads, ...own } = options;
  const { file } = parseOptions(caller, Options, own);
  const backend = withOnnx(plainBackend(), { providers, threads });
  const files = {
    ...(await readPretrained(fileAccess, parseOptions(caller, pretrainedOptions.model, model))),
    ...(await readGraph(fileAccess, model, file, 'token-classification')),
  };
  const { id2label, toxspan } = locate(model, () => checkJson('config.json', Config, readJson(files, 'config.json')));
  const { words, ...trained } = toxspan;
  const given = Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined));
  const settings = checkJson(`${model}: config.json`, Options, { ...trained, ...given });
  const tokenizer = wordTokenizer(words);
  const { encode, plan } = locate(model, () => createPlanner(files, settings));
  const { width, decode, probabilities } = tagDecoder(model, { labels: id2label, ...settings });
  const run = await openGraph(backend, files, ['logits']);
  const [, classes] = (await run([plan({ text: 'a', tokens: [] })])).shape;
  if (classes !== width) throw new ToxspanError(`${model} gives ${classes} logits a subword, but has ${width} labels`);

  const readAll = async <Found>(texts: readonly Input[], read: (...logits: Logits) => Found): Promise<Found[]> => {
    const spans: Found[] = [];
    for (const documents of documentChunks(texts, tokenizer, CHUNK)) {
      const ready = documents.map((document) => {
        const encoded = encode(document.text);
        return { ...document, ...plan(document, encoded), subwords: encoded.filter(({ special }) => !special) };
      });
      const { data } = await run(ready);
      let row = 0;
      for (const { tokens, subwords, windows } of ready) {
        spans.push(read(tokens, subwords, data.subarray(row * width), settings.pooling));
        row += usedRows(windows);
      }
    }
    return spans;
  };
  return {
    predict: (texts) => readAll(texts, decode),
    probabilities: (texts) => readAll(texts, probabilities),
    evaluate: async (examples) => scoreSpans(examples, await readAll(examples, decode)),
  };
}
