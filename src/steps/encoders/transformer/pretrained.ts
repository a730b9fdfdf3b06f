// Reads the files that every Hugging Face model has: its config and its tokenizer.

import * as v from 'valibot';
import type { Backend, FileAccess } from '../../../backends/backend.js';
import { encodeJson, type Files } from '../../../common/bytes.js';
import { locate, OptionError, ToxspanError } from '../../../common/errors.js';
import { parseOptions, size } from '../../../common/schema.js';
import type { TokenizerConfig } from '../../../preprocess/subwords/config.js';
import { POOLINGS, type Pooling } from '../../../preprocess/subwords/pooling.js';
import { type Subword, SubwordTokenizer } from '../../../preprocess/subwords/tokenizer.js';
import { type Plan, planWindows } from '../../../preprocess/subwords/windows.js';
import type { TokenizedText } from '../../types.js';
import { conversionHint } from './conversion.js';
import { TokenizerSettings, withSettings } from './tokenizer-settings.js';
import { AddedTokens, VocabularySettings, wordPieceTokenizer } from './word-piece.js';

/** The options that the transformer and the ONNX encoder share. */
export interface PretrainedOptions {
  /** Which of a word's subwords stand for it. Default `first`. */
  pooling?: Pooling;
  /**
   * Subwords in one window, special tokens included. Default: the model's limit, or its tokenizer's if that is lower.
   * `transformer` gives ModernBERT 512.
   */
  window?: number;
}

export const pretrainedOptions = {
  model: v.pipe(v.string(), v.nonEmpty('must name a model or a folder')),
  pooling: v.optional(v.picklist(POOLINGS), 'first'),
  window: v.optional(size),
};

export const SETTINGS = 'tokenizer_config.json';
const ADDED = 'added_tokens.json';
/** For a model whose config states no limit, such as XLNet. */
const USUAL_WINDOW = 512;
/** These families count positions from after the padding token's id. */
const SHIFTED_POSITIONS = /roberta|camembert|mpnet|longformer/;

/** Python writes `Infinity` and `NaN` into JSON, and reads them back. */
function parsePythonJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    const standard: Record<string, string> = { Infinity: '1e999', NaN: 'null' };
    return JSON.parse(json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|Infinity|NaN/g, (word) => standard[word] ?? word));
  }
}

export function readJson(files: Files, name: string): Record<string, unknown> {
  try {
    return v.parse(v.looseObject({}), parsePythonJson(new TextDecoder().decode(files[name])));
  } catch {
    throw new ToxspanError(`${name} is ${files[name] ? 'not a JSON object' : 'missing'}`);
  }
}

/** Checks a file's content as options are checked, but a fault in it is bad input and no wrong call. */
export function checkJson<S extends v.GenericSchema>(name: string, schema: S, json: unknown): v.InferOutput<S> {
  try {
    return parseOptions(name, schema, json);
  } catch (cause) {
    throw new ToxspanError((cause as Error).message, { cause });
  }
}

export function filesOf({ files }: Backend): FileAccess {
  if (!files) throw new OptionError('a pretrained model is read through the back end; use one from loadBackend');
  return files;
}

/**
 * config.json, tokenizer.json and, if there is one, tokenizer_config.json. The settings in the last are written into the
 * other two here, and never looked at again, so that a saved model reads text as it did in training.
 */
export async function readPretrained(access: FileAccess, model: string, loader?: string): Promise<Files> {
  const files: Files = {};
  for (const name of ['config.json', 'tokenizer.json', SETTINGS]) {
    const bytes = await access.modelFile(model, name);
    if (bytes) files[name] = bytes;
    else if (name === 'config.json')
      throw new ToxspanError(`${model} has no config.json, so it is no Hugging Face model`);
  }
  const settings = locate(
    model,
    (): v.InferOutput<typeof TokenizerSettings> =>
      files[SETTINGS] ? checkJson(SETTINGS, TokenizerSettings, readJson(files, SETTINGS)) : {},
  );
  if (!files['tokenizer.json']) {
    const vocabulary = await access.modelFile(model, 'vocab.txt');
    if (!vocabulary)
      throw new ToxspanError(`${model} has no tokenizer.json. ${await conversionHint(access, model, loader)}`);
    const bytes = await access.modelFile(model, ADDED);
    files['tokenizer.json'] = locate(model, () => {
      const stated = checkJson(SETTINGS, VocabularySettings, files[SETTINGS] ? readJson(files, SETTINGS) : {});
      const added = bytes ? checkJson(ADDED, AddedTokens, readJson({ [ADDED]: bytes }, ADDED)) : {};
      return encodeJson(wordPieceTokenizer(vocabulary, readJson(files, 'config.json').model_type, stated, added));
    });
  }
  return locate(model, () => {
    const config = readJson(files, 'config.json');
    const tokenizer = files[SETTINGS] && withSettings(readTokenizer(files), config.model_type, settings);
    if (tokenizer) files['tokenizer.json'] = encodeJson(tokenizer);
    const longest = settings.model_max_length ?? settings.max_len ?? 0;
    if (longest > 0 && longest < windowsOf(config).usual) {
      files['config.json'] = encodeJson({ ...config, toxspan_window: Math.floor(longest) });
    }
    return files;
  });
}

export const readTokenizer = (files: Files): TokenizerConfig =>
  readJson(files, 'tokenizer.json') as unknown as TokenizerConfig;

/** The longest window that a model takes, and the one that it gets by default. */
export function windowsOf(config: Record<string, unknown>): { limit: number; usual: number } {
  const { model_type, max_position_embeddings, pad_token_id, toxspan_window } = config;
  const reserved = SHIFTED_POSITIONS.test(String(model_type)) ? Number(pad_token_id ?? 1) + 1 : 0;
  const limit = Number(max_position_embeddings) > 0 ? Number(max_position_embeddings) - reserved : Infinity;
  return { limit, usual: Number(toxspan_window) || (limit === Infinity ? USUAL_WINDOW : limit) };
}

export interface Planner {
  encode(text: string): Subword[];
  /** Cuts a document into the model's windows. */
  plan(document: TokenizedText, encoded?: Subword[]): Plan;
}

export function createPlanner(files: Files, options: { pooling: Pooling; window?: number }): Planner {
  const config = readJson(files, 'config.json');
  const { vocab_size } = config;
  const { limit, usual } = windowsOf(config);
  const { pooling, window = usual } = options;
  if (window > limit) throw new OptionError(`window must be at most the model's limit of ${limit}, but is ${window}`);
  const tokenizer = new SubwordTokenizer(readTokenizer(files));
  const encode = (text: string): Subword[] => {
    const encoded = tokenizer.encode(text);
    const stray = encoded.find(({ id }) => id >= Number(vocab_size));
    if (stray)
      throw new ToxspanError(`the tokenizer gives the id ${stray.id}, but the model has ${vocab_size} subwords`);
    return encoded;
  };
  return { encode, plan: ({ text, tokens }, encoded = encode(text)) => planWindows(encoded, tokens, window, pooling) };
}

/** A step's arguments, `(name, options)` or its saved config, as one object. */
export function withModel(model: string | object, options: object | undefined): object {
  // Spreading would hide a wrong type from the check of the options.
  if (options !== undefined && typeof options !== 'object') return options;
  return typeof model === 'object' && model !== null ? { ...model, ...options } : { ...options, model };
}
