// A detector behind the interface of the trained models, so that it can be scored, combined and audited like them.

import { scoreSpans } from '../metrics/spans.js';
import { textOf } from '../pipeline/documents.js';
import type { Predictor } from '../pipeline/model.js';
import type { DetectOptions, Detector } from './detector.js';

export function detectorPredictor({ detect, analyze }: Detector, options: DetectOptions = {}): Predictor {
  const predict: Predictor['predict'] = async (texts) => texts.map((input) => detect(textOf(input), options));
  return {
    predict,
    probabilities: async (texts) => texts.map((input) => analyze(textOf(input), options).words),
    evaluate: async (examples) => scoreSpans(examples, await predict(examples)),
  };
}
