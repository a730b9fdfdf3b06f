// What `toxspan/detect` and `toxspan/accurate` both export.
export type { Files } from '../common/bytes.js';
export { OptionError, ToxspanError } from '../common/errors.js';
export type { Span } from '../spans/types.js';
export type { Attribute, ToxicLabel } from './attributes.js';
export type { Detector } from './detector.js';
export type { CensorOptions, DetectOptions } from './options.js';
export type { ListEntry } from './rules/list-entry.js';
export type { Policy } from './rules/policy.js';
export type { Reason } from './rules/reasons.js';
export type { ToxicSpan } from './rules/spans.js';
export type { Unscored } from './rules/unscored.js';
export type { Analysis, Judgement, Segment } from './show.js';
