export { type DecodingOptions, decodeProbabilities } from './decode.js';
export { type TuningOptions, tuneDecoding } from './tune.js';
