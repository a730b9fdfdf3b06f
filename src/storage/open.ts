// Opens what the model options of a command name: the embedded detector, a saved model, or several as an ensemble.
import type { BackendName } from '../backends/load.js';
import { OptionError } from '../common/errors.js';
import { detectorPredictor } from '../detector/predictor.js';
import type { EnsembleOptions } from '../pipeline/ensemble.js';
import type { Predictor } from '../pipeline/model.js';
import { holdsDetector, loadDetector } from './detector-folder.js';

/** Plain JSON, so that it can go to another thread or machine. */
export interface SystemChoice extends Omit<EnsembleOptions, 'weights'> {
  /** Folders. Without any, the embedded detector. */
  model?: string[];
  backend?: BackendName;
  assumeToxic?: boolean;
}

export async function openSystem(choice: SystemChoice): Promise<Predictor> {
  const { model: folders = [], backend, assumeToxic, ...decoding } = choice;
  if (folders.length === 0 && backend !== undefined) {
    throw new OptionError('--backend needs --model; the embedded model has no back end');
  }
  const given = Object.entries(decoding).flatMap(([key, value]) => (value === undefined ? [] : [key]));
  // A lone detector applies a threshold itself.
  const alone = folders.length < 2 && folders.every(holdsDetector) && given.every((key) => key === 'threshold');
  const options = { assumeToxic, threshold: alone ? decoding.threshold : undefined };
  const members = folders.length === 0 ? [detectorPredictor(await import('../detector/embedded.js'), options)] : [];
  for (const folder of folders) {
    if (holdsDetector(folder)) members.push(detectorPredictor(await loadDetector(folder), options));
    else members.push(await (await import('./model-folder.js')).openPredictor(folder, { backend }));
  }
  if (alone || (members.length === 1 && given.length === 0)) return members[0];
  return (await import('../pipeline/ensemble.js')).ensemble(members, decoding);
}
