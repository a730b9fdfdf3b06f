// What a report is made from, and what its page hands to its script.
import type { Skipped } from '../../display/page.js';
import type { BootstrapResult, Metric, SpanScores } from '../../metrics/index.js';
import type { Example, Span } from '../../spans/types.js';
import type { Curve } from './threshold.js';
import type { TrainingLog } from './training-log.js';

export interface ScoredSystem {
  name: string;
  /** For each post, its predicted spans and its F1. */
  predicted: Span[][];
  f1s: number[];
  scores: SpanScores;
  /** Left out where no page is written. */
  curve?: Curve;
}

export interface Report {
  /** The gold file. */
  name: string;
  /** `index` is a row's number in the file, where rows may have been skipped. */
  gold: readonly (Example & { place?: string; index?: number; ids?: PagePost['ids'] })[];
  skipped?: Skipped;
  /** One or two. Two come with their `bootstrap`. */
  systems: readonly ScoredSystem[];
  /** The score that leads, and that the bootstrap compares. */
  metric: Metric;
  bootstrap?: BootstrapResult;
  logs: readonly TrainingLog[];
}

export interface PagePost {
  index: number;
  ids?: [name: string, value: string][];
  text: string;
  place?: string;
  gold: Span[];
  /** `exact`: every span and label is the gold's. */
  systems: { spans: Span[]; f1: number; exact: boolean }[];
}
