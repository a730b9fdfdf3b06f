// The detector's functions on the embedded model, which is opened at the first call.
import { decodeBase64, type Files } from '../common/bytes.js';
import type { Detector } from './detector.js';
import { loadDetectorModel } from './format.js';
import { MODEL_FILES } from './model.generated.js';
import { detectorOf } from './running.js';

let detector: Required<Detector> | undefined;

/** @internal */
export const embeddedFiles = (): Files =>
  Object.fromEntries(Object.entries(MODEL_FILES).map(([name, text]) => [name, decodeBase64(text)]));

function embedded(): Required<Detector> {
  if (detector) return detector;
  const model = loadDetectorModel(embeddedFiles(), true);
  detector = detectorOf(model, model.network());
  return detector;
}

/**
 * The toxic spans of an English text, in text order. O(text).
 *
 * @example detect('You are an idiot.') // [{ start: 11, end: 16, label: 'insult', score: 0.9… }]
 */
export const detect: Detector['detect'] = (text, options) => embedded().detect(text, options);

/** @internal */
export const judge: Required<Detector>['judge'] = (text, options) => embedded().judge(text, options);

/** @internal */
export const sweep: Required<Detector>['sweep'] = (...given) => embedded().sweep(...given);

/** The spans, a verdict on the whole text with its reasons, and each word's score. */
export const analyze: Detector['analyze'] = (text, options) => embedded().analyze(text, options);

/**
 * The text with its spans masked or replaced.
 *
 * @example censor('You are an idiot.') // 'You are an *****.'
 */
export const censor: Detector['censor'] = (text, options) => embedded().censor(text, options);

/** HTML in which the text is escaped and each span is a `<mark>`, with `data-label` and `data-score`. */
export const highlight: Detector['highlight'] = (text, options) => embedded().highlight(text, options);

/** The whole text in pieces, each with its span if it is toxic, for React and the like. */
export const segments: Detector['segments'] = (text, options) => embedded().segments(text, options);
