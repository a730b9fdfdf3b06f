// The `toxspan` entry point: the primitives and the pipeline builder, for any runtime.
export * from './biaffine/index.js';
export { OptionError, ToxspanError } from './common/errors.js';
export * from './crf/index.js';
export * from './decoding/index.js';
export type { Listed, Padding } from './kernels/padding.js';
export type { Scores, ScoresInput } from './kernels/scores.js';
export * from './metrics/index.js';
export * from './pipeline/index.js';
export * from './preprocess/index.js';
export * from './spans/index.js';
export * from './tagging/index.js';
