// Models as folders.

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Backend } from '../backends/backend.js';
import { BACKEND_NAMES, type BackendName } from '../backends/load.js';
import { writeFolderAtomic } from '../common/atomic.js';
import type { Files } from '../common/bytes.js';
import { checkPath, knownKeys, oneOf } from '../common/choices.js';
import { locate, OptionError, ToxspanError } from '../common/errors.js';
import { MANIFEST, type Manifest, planOf, readManifest, savedSteps } from '../pipeline/format.js';
import { type Model, modelFromFiles, type SaveOptions } from '../pipeline/model.js';
import { stepsOf } from '../pipeline/plan.js';
import type { StepSource } from '../pipeline/registry.js';
import { backendFor, startBackend, stepsFor } from './steps.js';

export interface LoadModelOptions {
  /** A back end or its name. If left out, the best one that is installed and that the model's steps need. */
  backend?: Backend | BackendName;
  /** Steps of your own. Those of toxspan are found by themselves. */
  steps?: StepSource;
}

export function checkBackend(caller: string, backend: Backend | BackendName | undefined): void {
  if (backend === undefined || Array.isArray((backend as Backend)?.provides)) return;
  oneOf(`${caller}: backend, unless it comes from loadBackend,`, backend, BACKEND_NAMES);
}

/** Writes the model's files. Other files in the folder are left alone. */
export async function saveModel(model: Model, folder: string, options: SaveOptions = {}): Promise<void> {
  if (typeof model?.save !== 'function') throw new OptionError('saveModel takes a trained model, and then a folder');
  checkPath('saveModel: the folder', folder);
  knownKeys('saveModel', options, ['precision']);
  await writeFolderAtomic(folder, model.save(options));
}

async function manifestFile(folder: string): Promise<Files> {
  if (!existsSync(join(folder, MANIFEST))) {
    const reason = existsSync(folder) ? `it has no ${MANIFEST}` : 'it does not exist';
    throw new ToxspanError(`${folder} is not a model folder: ${reason}`);
  }
  return { [MANIFEST]: await readFile(join(folder, MANIFEST)) };
}

export async function manifestOf(folder: string): Promise<Manifest> {
  const files = await manifestFile(folder);
  return locate(folder, () => readManifest(files));
}

/** The manifest, and each file that it lists and that is there. */
export async function readModelFiles(folder: string): Promise<Files> {
  const files = await manifestFile(folder);
  for (const name of Object.keys(locate(folder, () => readManifest(files)).checksums)) {
    if (existsSync(join(folder, name))) files[name] = await readFile(join(folder, name));
  }
  return files;
}

export async function loadModel(folder: string, options: LoadModelOptions = {}): Promise<Model> {
  checkPath('loadModel: the folder', folder);
  knownKeys('loadModel', options, ['backend', 'steps']);
  checkBackend('loadModel', options.backend);
  const files = await readModelFiles(folder);
  const inFolder = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      // Whatever the cause, it lies in the folder and not in the call.
      throw error instanceof ToxspanError ? new ToxspanError(`${folder}: ${error.message}`, { cause: error }) : error;
    }
  };
  const manifest = readManifest(files);
  const steps = await stepsFor(savedSteps(manifest), options.steps);
  const planned = inFolder(() => stepsOf(planOf(manifest, steps)));
  const backend = await startBackend(options.backend ?? (await backendFor(planned, manifest.precision, options.steps)));
  return inFolder(() => modelFromFiles(files, { backend, steps }));
}
