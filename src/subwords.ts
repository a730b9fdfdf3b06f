// The `toxspan/subwords` entry point: Hugging Face tokenizers with offsets, and spans from a classifier's logits.
export { type LogitsToSpansOptions, logitsToSpans } from './decoding/logits.js';
export { type Subword, SubwordTokenizer } from './preprocess/subwords/tokenizer.js';
