// The `toxspan/detect` entry point: the embedded model, for any runtime.
export type { Files } from './common/bytes.js';
export { OptionError, ToxspanError } from './common/errors.js';
export type { Attribute } from './detector/attributes.js';
export {
  type Analysis,
  type CensorOptions,
  createDetector,
  type DetectOptions,
  type Detector,
  type Judgement,
  type Segment,
} from './detector/detector.js';
export { analyze, censor, detect, highlight, segments } from './detector/embedded.js';
export type { ListEntry } from './detector/rules/list-entry.js';
export type { Policy } from './detector/rules/policy.js';
export type { ToxicSpan } from './detector/rules/spans.js';
export type { Unscored } from './detector/rules/unscored.js';
export type { ToxicLabel } from './detector/scorer.js';
export type { Span } from './spans/types.js';
