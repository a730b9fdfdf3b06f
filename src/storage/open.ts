// Opens what the model options of a command name: a built-in detector, folders or hub names, alone or as an ensemble.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { BackendName } from '../backends/load.js';
import type { Files } from '../common/bytes.js';
import { OptionError } from '../common/errors.js';
import { isFolder } from '../common/file-access.js';
import { sha256 } from '../common/sha256.js';
import type { Detector } from '../detector/detector.js';
import { detectorPredictor } from '../detector/predictor.js';
import type { EnsembleOptions } from '../pipeline/ensemble.js';
import type { Predictor } from '../pipeline/model.js';
import { holdsDetector, loadDetector, readDetectorFiles } from './detector-folder.js';

/** Plain JSON, so that it can go to another thread or machine. */
export interface SystemChoice extends Omit<EnsembleOptions, 'weights'> {
  /** Folders, or names on the Hugging Face hub. Without any, the embedded detector. */
  model?: string[];
  backend?: BackendName;
  assumeToxic?: boolean;
}

/** A model that is found, but not yet read. `id` stands for its content, whatever its name and place. */
export type Member = { id(): Promise<string> } & (
  | { detector(): Promise<Detector> }
  | { predictor(): Promise<Predictor> }
);

const idOf = (files: Files): string =>
  sha256(JSON.stringify(Object.entries(files).map(([name, bytes]) => [name, sha256(bytes)])));

function builtIn(detector: () => Promise<Detector>): Member {
  return { detector, id: async () => sha256((await detector()).analyze('').model) };
}

/** The one place that decides what a name is. The code for each kind loads only when it is needed. */
async function findModel(name: string, backend?: BackendName): Promise<Member> {
  if (holdsDetector(name))
    return { detector: () => loadDetector(name), id: async () => idOf(await readDetectorFiles(name)) };
  const holds = (file: string): boolean => existsSync(join(name, file));
  if (isFolder(name) && (holds('toxspan.json') || !holds('config.json'))) {
    const { loadModel, readModelFiles } = await import('./model-folder.js');
    return { predictor: () => loadModel(name, { backend }), id: async () => idOf(await readModelFiles(name)) };
  }
  const { loadTokenClassifier } = await import('./token-classifier.js');
  const { readClassifier } = await import('./classifier-weights.js');
  return {
    predictor: () => loadTokenClassifier(name, { backend }),
    id: () => readClassifier(name, { backend }).then(({ files, weights }) => idOf({ ...files, ...weights })),
  };
}

export async function membersOf({ model: names = [], backend }: SystemChoice): Promise<Member[]> {
  if (names.length > 0) return Promise.all(names.map((name) => findModel(name, backend)));
  if (backend !== undefined) throw new OptionError('--backend needs --model; the embedded model has no back end');
  return [builtIn(() => import('../detector/embedded.js'))];
}

export async function openSystem(choice: SystemChoice): Promise<Predictor> {
  const { model, backend, assumeToxic, ...decoding } = choice;
  const members = await membersOf(choice);
  const given = Object.entries(decoding).flatMap(([key, value]) => (value === undefined ? [] : [key]));
  // A lone detector applies a threshold itself.
  const alone = members.length === 1 && given.every((key) => key === 'threshold' && 'detector' in members[0]);
  const options = { assumeToxic, threshold: alone ? decoding.threshold : undefined };
  const opened: Predictor[] = [];
  for (const member of members) {
    opened.push('detector' in member ? detectorPredictor(await member.detector(), options) : await member.predictor());
  }
  return alone ? opened[0] : (await import('../pipeline/ensemble.js')).ensemble(opened, decoding);
}
