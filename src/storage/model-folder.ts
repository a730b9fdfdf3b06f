// Models as folders.

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Backend } from '../backends/backend.js';
import { type BackendName, loadBackend } from '../backends/load.js';
import { writeFolderAtomic } from '../common/atomic.js';
import type { Files } from '../common/bytes.js';
import { knownKeys } from '../common/choices.js';
import { locate, ToxspanError } from '../common/errors.js';
import { MANIFEST, readManifest, savedSteps } from '../pipeline/format.js';
import { type Model, modelFromFiles, type Predictor } from '../pipeline/model.js';
import type { StepSource } from '../pipeline/registry.js';
import { backendFor, stepsFor } from './steps.js';

export interface LoadModelOptions {
  /** A back end or its name. If left out, the best one that is installed and that the model's steps need. */
  backend?: Backend | BackendName;
  /** Steps of your own. Those of toxspan are found by themselves. */
  steps?: StepSource;
}

/** Writes the model's files. Other files in the folder are left alone. */
export async function saveModel(model: Model, folder: string): Promise<void> {
  await writeFolderAtomic(folder, model.save());
}

export async function readManifestFile(folder: string): Promise<Uint8Array> {
  if (!existsSync(join(folder, MANIFEST))) {
    throw new ToxspanError(
      `${folder} is not a model folder: ${existsSync(folder) ? `it has no ${MANIFEST}` : 'it does not exist'}`,
    );
  }
  return readFile(join(folder, MANIFEST));
}

/** The manifest, and each file that it lists and that is there. */
export async function readModelFiles(folder: string): Promise<Files> {
  const files: Files = { [MANIFEST]: await readManifestFile(folder) };
  for (const name of Object.keys(locate(folder, () => readManifest(files)).checksums)) {
    if (existsSync(join(folder, name))) files[name] = await readFile(join(folder, name));
  }
  return files;
}

export async function loadModel(folder: string, options: LoadModelOptions = {}): Promise<Model> {
  knownKeys('loadModel', options, ['backend', 'steps']);
  const files = await readModelFiles(folder);
  const saved = savedSteps(readManifest(files));
  const choice = options.backend ?? backendFor(saved);
  const backend = typeof choice === 'string' ? await loadBackend(choice) : choice;
  const steps = await stepsFor(saved, options.steps);
  try {
    return modelFromFiles(files, { backend, steps });
  } catch (error) {
    // Whatever the cause, it lies in the folder and not in the call.
    throw error instanceof ToxspanError ? new ToxspanError(`${folder}: ${error.message}`, { cause: error }) : error;
  }
}

/** Whether a folder is Hugging Face's, and not ours. */
export const holdsTokenClassifier = (folder: string): boolean =>
  !existsSync(join(folder, MANIFEST)) && existsSync(join(folder, 'config.json'));

/** What `--model` opens: a model of ours, or a Hugging Face folder with an ONNX token classifier. */
export async function openPredictor(folder: string, options: { backend?: BackendName } = {}): Promise<Predictor> {
  if (!holdsTokenClassifier(folder)) return loadModel(folder, options);
  const { loadTokenClassifier } = await import('./index.js');
  return loadTokenClassifier(folder);
}
