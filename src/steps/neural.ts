// The steps that are left out of the `toxspan` entry point, since a transformer brings a tokenizer library with it.

import { biLstm } from './encoders/bilstm.js';
import { charCnn, charLstm } from './encoders/characters.js';
import { transformer } from './encoders/transformer/step.js';
import { wordEmbeddings } from './encoders/word-embeddings.js';
import { biaffineHead } from './heads/biaffine.js';
import { biaffineDecoder } from './heads/biaffine-decoder.js';
import type { Step } from './types.js';

/** The factories of the neural steps by saved name, for `pipeline` and `modelFromFiles`. */
export const neuralSteps: Readonly<Record<string, (config: never) => Step>> = {
  'biaffine-decoder': biaffineDecoder,
  'biaffine-head': biaffineHead,
  bilstm: biLstm,
  'char-cnn': charCnn,
  'char-lstm': charLstm,
  transformer,
  'word-embeddings': wordEmbeddings,
};
