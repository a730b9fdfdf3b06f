// Finds the model that a name stands for.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Backend } from '../backends/backend.js';
import type { BackendName } from '../backends/load.js';
import type { Files } from '../common/bytes.js';
import { OptionError } from '../common/errors.js';
import { isFolder } from '../common/file-access.js';
import { sha256 } from '../common/sha256.js';
import { isShipped } from '../common/shipped.js';
import type { AsyncDetector, Detector } from '../detector/detector.js';
import { detectorPredictor } from '../detector/predictor.js';
import type { Predictor } from '../pipeline/model.js';
import { holdsDetector, loadDetector, loadDetectorOn } from './detector-folder.js';

/** A model that is found, but not yet read. */
export type Member =
  { detector(): Promise<Detector | AsyncDetector> } | { predictor(): Promise<Predictor>; files(): Promise<Files> };

/** The one place that decides what a name is. The code for each kind loads only when it is needed. */
export async function findModel(name: string, backend?: Backend | BackendName): Promise<Member> {
  if (isShipped(name)) throw new OptionError(`${name} is not a model's folder; the shipped detector is --accurate`);
  if (holdsDetector(name)) return { detector: () => (backend ? loadDetectorOn(name, backend) : loadDetector(name)) };
  if (isFolder(name) && (existsSync(join(name, 'toxspan.json')) || !existsSync(join(name, 'config.json')))) {
    const { contentOf, loadModel } = await import('./model-folder.js');
    return { predictor: () => loadModel(name, { backend }), files: () => contentOf(name) };
  }
  const { classifierFiles, loadTokenClassifier } = await import('./token-classifier.js');
  return { predictor: () => loadTokenClassifier(name, { backend }), files: () => classifierFiles(name, { backend }) };
}

/** Stands for a model's content, whatever its name and place. Logs and notes beside it do not count. */
export async function idOf(member: Member): Promise<string> {
  if ('detector' in member) return (await (await member.detector()).analyze('')).model;
  return sha256(String(Object.entries(await member.files()).map(([name, bytes]) => [name, sha256(bytes)])));
}

export const predictorOf = async (member: Member): Promise<Predictor> =>
  'detector' in member ? detectorPredictor(await member.detector()) : member.predictor();
