// Opens a fast detector of the caller's own.
import { asFiles, type GivenFiles } from '../common/bytes.js';
import { noOptions } from '../common/choices.js';
import { ToxspanError } from '../common/errors.js';
import type { Detector } from './detector.js';
import { DETECTOR, loadDetectorModel } from './format.js';
import { detectorOf } from './running.js';

/** Opens a detector from the bytes of the files that `toxspan train-detector` writes. It runs no code from them. */
export function createDetector(given: GivenFiles): Detector {
  noOptions('createDetector', arguments[1]);
  const files = asFiles(given);
  if (!(files?.[DETECTOR] instanceof Uint8Array)) {
    const other = files?.['toxspan.json'] ? '; these are of a pipeline, which modelFromFiles opens' : '';
    throw new ToxspanError(
      `createDetector needs ${DETECTOR} and the files beside it, each a Uint8Array by name${other}`,
    );
  }
  const model = loadDetectorModel(files);
  if (model.transformer) {
    throw new ToxspanError(
      'createDetector opens only fast detectors; loadAccurate of toxspan/accurate takes these files',
    );
  }
  return detectorOf(model, model.network());
}
