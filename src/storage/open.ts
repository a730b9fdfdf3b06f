// Opens what the model options of a command name: a built-in detector, folders or hub names, alone or as an ensemble.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { BackendName } from '../backends/load.js';
import type { Files } from '../common/bytes.js';
import { OptionError } from '../common/errors.js';
import { isFolder } from '../common/file-access.js';
import { sha256 } from '../common/sha256.js';
import type { Detector } from '../detector/detector.js';
import { detectorPredictor, type JudgingPredictor, withVerdicts } from '../detector/predictor.js';
import type { EnsembleOptions } from '../pipeline/ensemble.js';
import type { Predictor } from '../pipeline/model.js';
import { holdsDetector, loadDetector } from './detector-folder.js';

/** Plain JSON, so that it can go to another thread or machine. */
export interface SystemChoice extends Omit<EnsembleOptions, 'weights'> {
  /** Folders, or names on the Hugging Face hub. Without any, the embedded detector. */
  model?: string[];
  backend?: BackendName;
  assumeToxic?: boolean;
}

/** A model that is found, but not yet read. */
type Member = { detector(): Promise<Detector> } | { predictor(): Promise<Predictor>; files(): Promise<Files> };

/** The one place that decides what a name is. The code for each kind loads only when it is needed. */
async function findModel(name: string, backend?: BackendName): Promise<Member> {
  if (holdsDetector(name)) return { detector: () => loadDetector(name) };
  if (isFolder(name) && (existsSync(join(name, 'toxspan.json')) || !existsSync(join(name, 'config.json')))) {
    const { loadModel, readModelFiles } = await import('./model-folder.js');
    return { predictor: () => loadModel(name, { backend }), files: () => readModelFiles(name) };
  }
  const { classifierFiles, loadTokenClassifier } = await import('./token-classifier.js');
  return { predictor: () => loadTokenClassifier(name, { backend }), files: () => classifierFiles(name, { backend }) };
}

export async function membersOf({ model: names = [], backend }: SystemChoice): Promise<Member[]> {
  if (names.length > 0) return Promise.all(names.map((name) => findModel(name, backend)));
  if (backend !== undefined) throw new OptionError('--backend needs --model; the embedded model has no back end');
  return [{ detector: () => import('../detector/embedded.js') }];
}

/** Stands for a model's content, whatever its name and place. Logs and notes beside it do not count. */
export async function idOf(member: Member): Promise<string> {
  if ('detector' in member) return (await member.detector()).analyze('').model;
  return sha256(String(Object.entries(await member.files()).map(([name, bytes]) => [name, sha256(bytes)])));
}

export async function openSystem(choice: SystemChoice): Promise<JudgingPredictor> {
  const { model, backend, assumeToxic, ...decoding } = choice;
  const members = await membersOf(choice);
  const given = Object.entries(decoding).flatMap(([key, value]) => (value === undefined ? [] : [key]));
  // A lone detector applies a threshold itself.
  const alone = members.length === 1 && given.every((key) => key === 'threshold' && 'detector' in members[0]);
  const options = { assumeToxic, threshold: alone ? decoding.threshold : undefined };
  const opened: Predictor[] = [];
  let detector: Detector | undefined;
  for (const member of members) {
    if ('detector' in member) {
      detector = await member.detector();
      opened.push(detectorPredictor(detector, options));
    } else opened.push(await member.predictor());
  }
  if (alone) return opened[0];
  const decoder = (await import('../pipeline/ensemble.js')).ensemble(opened, decoding);
  return detector && members.length === 1 ? withVerdicts(decoder, detector, options) : decoder;
}
