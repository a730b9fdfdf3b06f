// The `toxspan/neural` entry point: the neural steps and presets, for any runtime and with no tensor library.
export { preset } from './pipeline/presets.js';
export { type BiLstmOptions, biLstm } from './steps/encoders/bilstm.js';
export { type CharCnnOptions, type CharLstmOptions, charCnn, charLstm } from './steps/encoders/characters.js';
export { type TransformerOptions, transformer } from './steps/encoders/transformer/step.js';
export { type WordEmbeddingsOptions, wordEmbeddings } from './steps/encoders/word-embeddings.js';
export { readWordVectors, type WordVectorOptions, type WordVectors } from './steps/encoders/word-vectors.js';
export { type BiaffineHeadOptions, biaffineHead } from './steps/heads/biaffine.js';
export { type BiaffineDecoderOptions, biaffineDecoder, type SpanOutput } from './steps/heads/biaffine-decoder.js';
export { crfHead, softmaxHead } from './steps/heads/tagging.js';
export { type TextHeadOptions, textHead } from './steps/heads/text.js';
export { neuralSteps } from './steps/neural.js';
