// Opens a detector of any kind. It brings the engine and a subword tokenizer, so `toxspan/detect` does not import it.
import type { Backend } from '../backends/backend.js';
import type { Files } from '../common/bytes.js';
import { locate } from '../common/errors.js';
import { type Model, modelFromFiles } from '../pipeline/model.js';
import { transformer } from '../steps/encoders/transformer/step.js';
import type { AsyncDetector, Detector } from './detector.js';
import { loadDetectorModel } from './format.js';
import type { SavedDetector } from './model.js';
import type { Network } from './networks/outputs.js';
import { transformerNetwork } from './networks/transformer.js';
import { markDecoder, wordHead } from './networks/word-head.js';
import { asyncDetectorOf, detectorOf } from './running.js';

const steps = { transformer, 'word-head': wordHead, 'mark-decoder': markDecoder };

export const openTransformer = (files: Files, backend?: Backend): Model =>
  locate("the detector's transformer", () => modelFromFiles(files, { backend, steps }));

export function networkOf({ network, transformer, dictionary, exitBelow }: SavedDetector, backend?: Backend): Network {
  return network(
    transformer &&
      ((join) => transformerNetwork(openTransformer(transformer, backend).network, dictionary, join, exitBelow)),
  );
}

/** `trusted` files, those inside the package, skip the detector's own checksums. */
export function detectorFromFiles(files: Files, trusted = false): Required<Detector> {
  const model = loadDetectorModel(files, trusted);
  return detectorOf(model, networkOf(model));
}

/** The same with its transformer on a back end, which may have to be waited for. */
export function detectorOn(backend: Backend, files: Files, trusted = false): Required<AsyncDetector> {
  const model = loadDetectorModel(files, trusted);
  return asyncDetectorOf(model, networkOf(model, backend));
}
