// The `toxspan/detect` entry point: the embedded model, for any runtime.
export { createDetector } from './detector/create.js';
export { analyze, censor, detect, highlight, segments } from './detector/embedded.js';
export * from './detector/exports.js';
