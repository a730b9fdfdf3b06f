// The public metrics.
export { type BootstrapOptions, type BootstrapResult, pairedBootstrap } from './bootstrap.js';
export { type GroupScore, scoreByLength, scoreByWords } from './breakdown.js';
export { scoreEntities } from './entities.js';
export type { EntityMatch, MatchOptions } from './matching.js';
export type { Metric } from './metric.js';
export { offsetF1, semevalF1 } from './offsets.js';
export { SpanScorer, type SpanScores, scoreSpans } from './spans.js';
export { type ScoreTagsOptions, scoreTags } from './tags.js';
export type { EntityCounts, EntityScores, PrecisionRecall } from './tally.js';
