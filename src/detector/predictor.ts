// A detector behind the interface of the trained models, so that it can be scored, combined and audited like them.

import { after, type Later } from '../common/later.js';
import { scoreSpans } from '../metrics/spans.js';
import { type Input, textOf } from '../pipeline/documents.js';
import type { Predictor } from '../pipeline/model.js';
import type { Span } from '../spans/types.js';
import { attributeOf, type ToxicLabel } from './attributes.js';
import type { AsyncDetector, Detector } from './detector.js';
import type { DetectOptions } from './options.js';
import { toReasons } from './rules/reasons.js';
import type { Judgement } from './show.js';

export type Judged = Omit<Judgement, 'spans'> & { spans: Span[] };

/** A predictor that may also speak of whole texts, as a lone detector does. */
export interface JudgingPredictor extends Predictor {
  /** Each text's spans, flag and attributes, in one pass. */
  judge?(texts: Parameters<Predictor['predict']>[0]): Promise<Judged[]>;
  /** Each text's spans at each of these thresholds, where the predictor applies a threshold itself. */
  sweep?(texts: readonly Input[], thresholds: readonly number[]): Promise<Span[][][]>;
}

export function detectorPredictor(
  detector: Detector | AsyncDetector,
  options: DetectOptions = {},
): JudgingPredictor & Required<Pick<JudgingPredictor, 'judge'>> {
  const { detect, analyze, judge = analyze, sweep } = detector;
  const each = async <Found>(texts: readonly Input[], find: (text: string) => Later<Found>): Promise<Found[]> => {
    const found = texts.map((input) => find(textOf(input)));
    return found[0] instanceof Promise ? Promise.all(found) : (found as Found[]);
  };
  const predict: Predictor['predict'] = (texts) => each(texts, (text) => detect(text, options));
  return {
    predict,
    probabilities: (texts) => each(texts, (text) => after(analyze(text, options), ({ words }) => words)),
    evaluate: async (examples) => scoreSpans(examples, await predict(examples)),
    sweep: sweep && ((texts, thresholds) => each(texts, (text) => sweep(text, options, thresholds))),
    judge: (texts) =>
      each(texts, (text) =>
        after(judge(text, options), ({ spans, flagged, reasons, attributes, unscored }) => ({
          spans,
          flagged,
          reasons,
          attributes,
          unscored,
        })),
      ),
  };
}

/** For a detector whose spans `decoder` makes by another rule. Those spans take the place of its marked words. */
export function withVerdicts(
  decoder: Predictor,
  detector: Detector | AsyncDetector,
  options: DetectOptions,
): JudgingPredictor {
  // At this threshold, the only spans are the places of the attributes' flags.
  const { judge } = detectorPredictor(detector, { ...options, threshold: 1 });
  return {
    predict: (texts) => decoder.predict(texts),
    probabilities: (texts) => decoder.probabilities(texts),
    evaluate: (examples) => decoder.evaluate(examples),
    async judge(texts) {
      const found = await decoder.predict(texts);
      return (await judge(texts)).map((own, i) => {
        if (found[i].length === 0) return own;
        // Only a blocked word has the score 1, and the detector has named those.
        const labels = found[i].flatMap(({ label = 'other', score }) => (score === 1 ? [] : (label as ToxicLabel)));
        const causes = [...own.reasons.map(({ by }) => by), ...labels.map(attributeOf)];
        return { ...own, spans: found[i], flagged: true, reasons: toReasons(causes, own.attributes) };
      });
    },
  };
}
