// The `toxspan/detect` entry point: the embedded model, for any runtime.
export type { Files } from './common/bytes.js';
export { OptionError, ToxspanError } from './common/errors.js';
export type { Attribute, ToxicLabel } from './detector/attributes.js';
export { createDetector, type Detector } from './detector/detector.js';
export { analyze, censor, detect, highlight, segments } from './detector/embedded.js';
export type { CensorOptions, DetectOptions } from './detector/options.js';
export type { ListEntry } from './detector/rules/list-entry.js';
export type { Policy } from './detector/rules/policy.js';
export type { ToxicSpan } from './detector/rules/spans.js';
export type { Unscored } from './detector/rules/unscored.js';
export type { Analysis, Judgement, Segment } from './detector/show.js';
export type { Span } from './spans/types.js';
