// Models as folders.

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Backend } from '../backends/backend.js';
import { BACKEND_NAMES, type BackendName } from '../backends/load.js';
import { writeFolderAtomic } from '../common/atomic.js';
import { encodeJson, type Files } from '../common/bytes.js';
import { checkPath, oneOf } from '../common/choices.js';
import { locate, OptionError, quote, ToxspanError } from '../common/errors.js';
import { parseOptions } from '../common/schema.js';
import type { DecodingOptions } from '../decoding/decode.js';
import { CombinedModel } from '../pipeline/combined.js';
import { Loading, type Model, modelFromFiles, type SaveOptions, Saving } from '../pipeline/model.js';
import { stepsOf } from '../pipeline/plan.js';
import type { StepSource } from '../pipeline/registry.js';
import { MANIFEST, type Manifest, planOf, readManifest, savedSteps } from '../pipeline/saving/format.js';
import { savedIn } from './run-folder.js';
import { backendFor, startBackend, stepsFor } from './steps.js';

/** The options of `loadModel`. */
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
  if (typeof model?.save !== 'function')
    throw new OptionError(`saveModel takes a trained model and then a folder, but the first is ${quote(model)}`);
  checkPath('saveModel: the folder', folder);
  parseOptions('saveModel', Saving, options);
  await writeFolderAtomic(folder, model.save(options));
}

async function manifestFile(folder: string): Promise<Files> {
  if (!existsSync(join(folder, MANIFEST))) {
    const reason = existsSync(folder) ? `it has no ${MANIFEST}` : 'it does not exist';
    throw new ToxspanError(`${folder} is not a model folder: ${reason}`);
  }
  return { [MANIFEST]: await readFile(join(folder, MANIFEST)) };
}

/** The one model that a folder stands for. */
async function modelIn(folder: string): Promise<{ folder: string; decoding?: DecodingOptions }> {
  const saved = await savedIn(folder);
  if ('folder' in saved) return saved;
  throw new ToxspanError(`${folder} is an ensemble, not one model; its members are ${saved.members.join(', ')}`);
}

export async function manifestOf(folder: string): Promise<Manifest> {
  const files = await manifestFile((await modelIn(folder)).folder);
  return locate(folder, () => readManifest(files));
}

/** The manifest as training wrote it, and each file that it lists and that is there. */
export async function readTrainedFiles(folder: string): Promise<Files> {
  const files = await manifestFile(folder);
  for (const name of Object.keys(locate(folder, () => readManifest(files)).checksums)) {
    if (existsSync(join(folder, name))) files[name] = await readFile(join(folder, name));
  }
  return files;
}

/** The same, and for a tuned run of a grid with its decoding in the manifest. */
export async function readModelFiles(path: string): Promise<Files> {
  const { folder, decoding } = await modelIn(path);
  const files = await readTrainedFiles(folder);
  if (!decoding) return files;
  return { ...files, [MANIFEST]: encodeJson({ ...JSON.parse(new TextDecoder().decode(files[MANIFEST])), decoding }) };
}

/** All that decides what `loadModel` gives. For an ensemble, that is its options and its members' files. */
export async function contentOf(folder: string): Promise<Files> {
  const saved = await savedIn(folder);
  if ('folder' in saved) return readModelFiles(folder);
  const members = await Promise.all(saved.members.map(contentOf));
  const files = members.flatMap((own, i) => Object.entries(own).map(([name, bytes]) => [`${i}/${name}`, bytes]));
  return { options: encodeJson(saved.options), ...Object.fromEntries(files) };
}

/**
 * Opens a model's folder, or that of any run of a grid, with the decoding that was tuned for it. A run that combines
 * several models predicts and evaluates, but cannot be trained or saved.
 */
export async function loadModel(folder: string, options: LoadModelOptions = {}): Promise<Model> {
  checkPath('loadModel: the folder', folder);
  parseOptions('loadModel', Loading, options);
  checkBackend('loadModel', options.backend);
  const saved = await savedIn(folder);
  if ('folder' in saved) return openModelFiles(folder, await readModelFiles(folder), options);
  const members: Model[] = [];
  for (const member of saved.members) members.push(await loadModel(member, options));
  return new CombinedModel(members, saved.options);
}

/** `modelFromFiles`, with the steps and the back end that the model needs. Errors name the `folder`. */
export async function openModelFiles(folder: string, files: Files, options: LoadModelOptions): Promise<Model> {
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
