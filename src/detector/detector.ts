// What a detector offers. `calls.ts` takes each of these functions through the steps.
import type { CensorOptions, DetectOptions } from './options.js';
import type { ToxicSpan } from './rules/spans.js';
import type { Analysis, Judgement, Segment } from './show.js';

/** The functions of one detector. They need no `this`, so they can be taken apart. */
export interface Detector {
  /**
   * The toxic spans of a text, in text order. O(text).
   *
   * @example detect('You are an idiot.') // [{ start: 11, end: 16, label: 'insult', score: 0.9… }]
   */
  detect(text: string, options?: DetectOptions): ToxicSpan[];
  /** The spans, a verdict on the whole text with its reasons, and each word's score. */
  analyze(text: string, options?: DetectOptions): Analysis;
  /** @example censor('You are an idiot.') // 'You are an *****.' */
  censor(text: string, options?: CensorOptions): string;
  /** HTML in which the text is escaped and each span is a `<mark>`, with `data-label` and `data-score`. */
  highlight(text: string, options?: DetectOptions): string;
  /** The whole text in pieces, for React and the like. */
  segments(text: string, options?: DetectOptions): Segment[];
  /** @internal The ISO 639-1 codes of the languages that it was trained for. */
  languages?: readonly string[];
  /** @internal What `analyze` says of the whole text, without the cost of listing its words. */
  judge?(text: string, options?: DetectOptions): Judgement;
  /** @internal What `detect` gives at each of these thresholds, from one pass of the network. */
  sweep?(text: string, options: DetectOptions, thresholds: readonly number[]): ToxicSpan[][];
}

/** The functions of a `Detector`, each of which gives a promise. Calls that are made together share their batches. */
export type AsyncDetector = {
  [Name in keyof Omit<Detector, 'languages'>]: (
    ...given: Parameters<Required<Detector>[Name]>
  ) => Promise<ReturnType<Required<Detector>[Name]>>;
};
