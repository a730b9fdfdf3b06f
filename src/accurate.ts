// The `toxspan/accurate` entry point: the larger detector, for any runtime.
export { loadAccurate, loadAccurateOn } from './detector/accurate.js';
export type { AsyncDetector } from './detector/detector.js';
export * from './detector/exports.js';
