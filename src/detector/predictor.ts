// A detector behind the interface of the trained models, so that it can be scored, combined and audited like them.

import { scoreSpans } from '../metrics/spans.js';
import { textOf } from '../pipeline/documents.js';
import type { Predictor } from '../pipeline/model.js';
import type { DetectOptions, Detector, Judgement } from './detector.js';

/** A predictor that may also speak of whole texts, as a lone detector does. */
export interface JudgingPredictor extends Predictor {
  /** Each text's spans, flag and attributes, in one pass. */
  judge?(texts: Parameters<Predictor['predict']>[0]): Promise<Judgement[]>;
}

export function detectorPredictor(detector: Detector, options: DetectOptions = {}): JudgingPredictor {
  const { detect, analyze, judge = analyze } = detector;
  const predict: Predictor['predict'] = async (texts) => texts.map((input) => detect(textOf(input), options));
  return {
    predict,
    probabilities: async (texts) => texts.map((input) => analyze(textOf(input), options).words),
    evaluate: async (examples) => scoreSpans(examples, await predict(examples)),
    judge: async (texts) =>
      texts.map((input) => {
        const { spans, flagged, attributes } = judge(textOf(input), options);
        return { spans, flagged, attributes };
      }),
  };
}
