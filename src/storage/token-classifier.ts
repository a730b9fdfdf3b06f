// Runs a Hugging Face token classifier, with true offsets and constrained decoding.

import * as v from 'valibot';
import type { Files } from '../common/bytes.js';
import { locate, ToxspanError } from '../common/errors.js';
import { parseOptions, unchecked } from '../common/schema.js';
import { type Logits, type TagDecoding, tagDecoder, tagOptions } from '../decoding/tag-decoder.js';
import { documentChunks, type Input, predictInBatches } from '../pipeline/documents.js';
import { predictorOn } from '../pipeline/ensemble.js';
import type { Predictor } from '../pipeline/model.js';
import { seenWords } from '../preprocess/subwords/pooling.js';
import { SubwordTokenizer } from '../preprocess/subwords/tokenizer.js';
import {
  checkJson,
  type PretrainedOptions,
  pretrainedOptions,
  readJson,
  readTokenizer,
} from '../steps/encoders/transformer/pretrained.js';
import { wordTokenizer } from '../steps/words.js';
import { openClassifier, readClassifier, type WeightOptions } from './classifier-weights.js';
import { checkBackend } from './model-folder.js';

/** The options of `loadTokenClassifier`. */
export type TokenClassifierOptions = WeightOptions & PretrainedOptions & Partial<TagDecoding>;

const Options = v.strictObject({
  pooling: pretrainedOptions.pooling,
  window: pretrainedOptions.window,
  file: v.optional(v.string()),
  ...tagOptions,
});
const CallOptions = v.strictObject({
  backend: unchecked,
  providers: unchecked,
  threads: unchecked,
  ...Options.entries,
});
/** `exportModel` leaves the way that the model was trained under `toxspan`. */
const Config = v.object({
  // Python leaves the default out when it saves.
  id2label: v.optional(v.record(v.string(), v.string()), { 0: 'LABEL_0', 1: 'LABEL_1' }),
  toxspan: v.optional(v.looseObject({ words: v.optional(v.looseObject({})) }), {}),
});

/** Texts tokenized at a time. */
const CHUNK = 256;

/** The files that `loadTokenClassifier` reads. */
export const classifierFiles = (model: string, options: WeightOptions): Promise<Files> =>
  readClassifier(model, options).then(({ files, weights }) => ({ ...files, ...weights }));

/**
 * Opens a token classifier: from safetensors for the families of the `transformer` step, and from ONNX for any. Text
 * past the model's limit goes through overlapping windows.
 *
 * Where a model has both forms, the back end `onnx` runs the graph, and any other that is named runs the safetensors.
 * With none named, the graph runs if `file`, `providers`, `threads` or TOXSPAN_ONNX_PROVIDERS is set, or if the model is
 * a folder and `onnxruntime-node` is installed.
 *
 * @param model a name on the Hugging Face hub, or a folder with config.json, the tokenizer and the weights
 * @example await (await loadTokenClassifier('dslim/bert-base-NER')).predict(['Ada lives in Paris.'])
 */
export async function loadTokenClassifier(model: string, options: TokenClassifierOptions = {}): Promise<Predictor> {
  const caller = 'loadTokenClassifier';
  parseOptions(caller, CallOptions, options);
  const { backend, providers, threads, ...own } = options;
  checkBackend(caller, backend);
  parseOptions(caller, v.object({ model: pretrainedOptions.model }), { model });
  const classifier = await readClassifier(model, options);
  const { files } = classifier;
  const { id2label, toxspan } = locate(model, () => checkJson('config.json', Config, readJson(files, 'config.json')));
  const { words, ...trained } = toxspan;
  const given = Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined));
  const settings = checkJson(`${model}: config.json`, Options, { ...trained, ...given });
  const tokenizer = wordTokenizer(words);
  const subwords = locate(model, () => new SubwordTokenizer(readTokenizer(files)));
  const { width, decode, probabilities } = tagDecoder(model, { labels: id2label, ...settings });
  const run = await openClassifier(model, classifier, { ...settings, backend, providers, threads });
  const [, classes] = (await run([{ text: 'a', tokens: tokenizer.tokenize('a') }])).shape;
  if (classes !== width) throw new ToxspanError(`${model} gives ${classes} logits a subword, but has ${width} labels`);

  const readAll = async <Found>(texts: readonly Input[], read: (...logits: Logits) => Found[]): Promise<Found[][]> => {
    const all: Found[][] = [];
    for (const chunk of documentChunks(texts, tokenizer, CHUNK)) {
      const documents = chunk.map(({ text, tokens }) => ({
        text,
        tokens: seenWords(tokens, subwords.encode(text, { specialTokens: false })),
      }));
      const found = await predictInBatches(documents, async (indices) => {
        const batch = indices.map((index) => documents[index]);
        const { data } = await run(batch);
        let row = 0;
        return batch.map(({ tokens }) => {
          row += tokens.length;
          // The logits are pooled already, so each word is its own one subword.
          return read(tokens, tokens, data.subarray((row - tokens.length) * width, row * width), 'first');
        });
      });
      all.push(...found);
    }
    return all;
  };
  return predictorOn({
    predict: (texts) => readAll(texts, decode),
    probabilities: (texts) => readAll(texts, probabilities),
    async read(texts) {
      const found = await readAll(texts, (...logits) => [
        { spans: decode(...logits), words: probabilities(...logits) },
      ]);
      return found.map(([reading]) => reading ?? { spans: [], words: [] });
    },
  });
}
