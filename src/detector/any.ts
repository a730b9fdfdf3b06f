// Opens a detector of any kind. It brings the engine and a subword tokenizer, so `toxspan/detect` does not import it.
import type { Files } from '../common/bytes.js';
import { locate } from '../common/errors.js';
import type { LoadOptions } from '../pipeline/model.js';
import { type Model, modelFromFiles } from '../pipeline/model.js';
import { transformer } from '../steps/encoders/transformer/step.js';
import { type Detector, detectorOf } from './detector.js';
import { type DetectorModel, loadDetectorModel, scoringModel } from './format.js';
import { compactNetwork } from './networks/compact.js';
import type { RawNetwork } from './networks/outputs.js';
import { blend, pipelineNetwork } from './networks/transformer.js';

export const openTransformer = (files: Files, backend?: LoadOptions['backend']): Model =>
  locate("the detector's transformer", () => modelFromFiles(files, { backend, steps: { transformer } }));

export function rawNetwork({
  dictionary,
  compact,
  transformer,
}: Pick<DetectorModel, 'dictionary' | 'compact' | 'transformer'>): RawNetwork {
  const small = compactNetwork(compact);
  if (!transformer) return small;
  return blend(pipelineNetwork(openTransformer(transformer.files).network, dictionary), small, transformer.share);
}

/** `trusted` files, those inside the package, skip the detector's own checksums. */
export function detectorFromFiles(files: Files, trusted = false): Required<Detector> {
  const model = loadDetectorModel(files, trusted);
  return detectorOf({ ...scoringModel(model, rawNetwork(model)), id: model.id });
}
