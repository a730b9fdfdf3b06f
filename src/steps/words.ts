// The paper's preprocessing, as a pipeline step.
import * as v from 'valibot';
import { parseOptions } from '../common/schema.js';
import { TOKENIZER_VERSION, type TokenizeOptions, tokenize } from '../preprocess/tokenize.js';
import type { Tokenizer } from './types.js';

const step = v.optional(v.boolean(), true);
const Options = v.strictObject({ whitespace: step, punctuation: step, contractions: step });

/** The default tokenizer. It takes the options of `tokenize`. */
export function wordTokenizer(options: TokenizeOptions = {}): Tokenizer {
  const config = parseOptions('wordTokenizer', Options, options);
  return { name: 'word-tokenizer', version: TOKENIZER_VERSION, config, tokenize: (text) => tokenize(text, config) };
}
