// One training run in a folder: its checkpoint, its log and, at the end, its model.
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Backend } from '../backends/backend.js';
import type { BackendName } from '../backends/load.js';
import { OptionError } from '../common/errors.js';
import { withFolderLock } from '../common/lock.js';
import { pipeline } from '../pipeline/builder.js';
import { type PipelineConfig, stepConfigs } from '../pipeline/config.js';
import { Model } from '../pipeline/model.js';
import { findStep, type StepSource } from '../pipeline/registry.js';
import { MANIFEST, WEIGHTS } from '../pipeline/saving/format.js';
import type { TrainingEvent, TrainingResult } from '../pipeline/training/events.js';
import type { TrainingHooks } from '../pipeline/training/train.js';
import type { Example } from '../spans/types.js';
import { checkpointFolder, latestCheckpoint } from './checkpoint-folder.js';
import { holdsDetector } from './detector-folder.js';
import { loadModel, manifestOf, saveModel } from './model-folder.js';
import { backendFor, startBackend, stepsFor } from './steps.js';

export interface RunFolderOptions extends Omit<TrainingHooks, 'checkpoints'> {
  /** What to do with a run that is already in the folder. Refusing is the default, so that none is lost by a slip. */
  existing?: 'refuse' | 'resume' | 'overwrite';
  /** Seconds between checkpoints. */
  interval?: number;
}

/** A config's model, on the named back end or the best that it needs. It is untrained, or goes on from the folder `init`. */
export async function buildModel(
  config: PipelineConfig,
  choice?: Backend | BackendName,
  { init, steps: own }: { init?: string; steps?: StepSource } = {},
): Promise<Model> {
  const configs = stepConfigs(config);
  const steps = await stepsFor(
    configs.map(({ step }) => ({ name: step })),
    own,
  );
  const planned = configs.map(({ step, ...options }) => findStep(step, options, steps));
  const backend = await startBackend(choice ?? (await backendFor(planned, 'float32', own)));
  const model = await pipeline(config, { steps }).backend(backend).build();
  if (init !== undefined)
    Model.startFrom(model, await loadModel(init, { backend }), (await manifestOf(init)).checksums[WEIGHTS]);
  return model;
}

const LOG = 'log.jsonl';

/** A file in the folder that a run would replace. The log of one that was stopped before its first checkpoint is no loss. */
function fileInTheWay(folder: string): string | undefined {
  const isOurs = (name: string): boolean =>
    name === LOG && /^\{"type":"start",.*"parameters":/.test(readFileSync(join(folder, name), 'utf8'));
  return readdirSync(folder).find(
    (name) => ([LOG, WEIGHTS].includes(name.toLowerCase()) || /^encoders\.\d+\./i.test(name)) && !isOurs(name),
  );
}

/** A resumed run's log is written anew from its checkpoint, so it holds each epoch once. */
function logTo(folder: string): (event: TrainingEvent) => void {
  const path = join(folder, LOG);
  const line = (record: object): string => `${JSON.stringify(record)}\n`;
  return (event) => {
    if (event.type === 'epoch') appendFileSync(path, line(event));
    if (event.type !== 'start') return;
    const { history, ...start } = event;
    writeFileSync(path, [start, ...history.map((record) => ({ type: 'epoch', ...record }))].map(line).join(''));
  };
}

export const trainInFolder: typeof trainInLockedFolder = (model, examples, folder, options) =>
  withFolderLock(folder, () => trainInLockedFolder(model, examples, folder, options));

/** For a caller that holds the folder's lock. An old run is left whole until the new one has a checkpoint. */
export async function trainInLockedFolder(
  model: Model,
  examples: readonly Example[],
  folder: string,
  { existing = 'refuse', interval, onProgress, ...hooks }: RunFolderOptions,
): Promise<TrainingResult> {
  if (holdsDetector(folder)) throw new OptionError(`${folder} holds a detector; choose another folder`);
  const store = checkpointFolder(folder, { interval });
  const resumable = (await latestCheckpoint(folder)) > 0;
  if (existing === 'refuse' && resumable) {
    throw new OptionError(`${folder} holds a training run; go on with it by --resume, or replace it by --overwrite`);
  }
  if (existing !== 'overwrite' && !resumable && existsSync(join(folder, MANIFEST))) {
    throw new OptionError(
      `${folder} holds a model and no checkpoint; choose another folder, or replace it by --overwrite`,
    );
  }
  const taken = existing !== 'overwrite' && !resumable && fileInTheWay(folder);
  if (taken) throw new OptionError(`${folder} holds a ${taken}; choose another folder, or replace it by --overwrite`);
  const log = logTo(folder);
  let held: TrainingEvent[] | undefined = existing === 'overwrite' ? [] : undefined;
  const write: typeof store.write = async (files) => {
    await store.write(files);
    held?.forEach(log);
    held = undefined;
  };
  const result = await model.train(examples, {
    ...hooks,
    checkpoints: existing === 'resume' ? store : { ...store, write, read: async () => undefined },
    onProgress(event) {
      if (!held) log(event);
      else if (event.type === 'start') held.push(event);
      onProgress?.(event);
    },
  });
  await saveModel(model, folder);
  return result;
}
