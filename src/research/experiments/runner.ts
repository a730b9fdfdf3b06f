// Carries out a grid's runs. Each has a folder named after all that decides its result, so none is done twice.
import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { BackendName } from '../../backends/load.js';
import { writeFileAtomic } from '../../common/atomic.js';
import { encodeJson } from '../../common/bytes.js';
import { withFolderLock } from '../../common/lock.js';
import { sha256 } from '../../common/sha256.js';
import { writeDataset } from '../../datasets/write.js';
import { type DecodingOptions, tuneDecoding } from '../../decoding/index.js';
import { scoreSpans } from '../../metrics/spans.js';
import { override, type PipelineConfig } from '../../pipeline/config.js';
import { distill } from '../../pipeline/distill.js';
import { ensemble } from '../../pipeline/ensemble.js';
import type { Predictor } from '../../pipeline/model.js';
import type { TrainingEvent } from '../../pipeline/training/events.js';
import { rememberedModel } from '../../storage/remembered.js';
import { buildModel, trainInLockedFolder } from '../../storage/training-folder.js';
import { type Analysis, analyzeRun } from './analysis.js';
import type { Checksums, Corpus } from './corpus.js';
import { configOf, type Grid, type GridProtocol, type GridRun, needsOf, protocolOf } from './grid.js';

export const RECORD = 'run.json';
export const PREDICTIONS = 'test-predictions.txt';

/** What decides a run's result. */
interface Recipe extends Pick<GridRun, 'members' | 'combine' | 'weights' | 'tune' | 'teacher' | 'unlabelled'> {
  protocol: GridProtocol;
  seed: number;
  config?: PipelineConfig;
  data: Checksums;
}

/** `seconds` is the time of training; an ensemble's `seconds` and `parameters` are its members' together. */
interface Facts {
  backend?: string;
  parameters: number;
  bestEpoch?: number;
  seconds: number;
}

/** The content of `run.json`. */
export interface RunRecord extends Recipe, Facts {
  decoding?: DecodingOptions;
  scores: Partial<Record<'trial' | 'strictTrial' | 'test', { f1: number }>>;
  analysis?: Analysis;
}

export interface Run {
  name: string;
  recipe: Recipe;
  needs: Run[];
  key: string;
  folder: string;
}

export interface RunnerOptions {
  out: string;
  backend?: BackendName;
  signal?: AbortSignal;
  onProgress?(event: TrainingEvent | { type: 'run'; name: string; seed: number; stage: 'trial' | 'test' }): void;
}

export async function recordOf({ folder }: Run): Promise<RunRecord | undefined> {
  const path = join(folder, RECORD);
  return existsSync(path) ? JSON.parse(await readFile(path, 'utf8')) : undefined;
}

export class Runner {
  constructor(
    readonly grid: Grid,
    readonly corpus: Corpus,
    readonly options: RunnerOptions,
  ) {}

  async plan(name: string, seed: number): Promise<Run> {
    const spec = this.grid.runs[name];
    const { members, combine, weights, tune, teacher, unlabelled } = spec;
    const protocol = protocolOf(this.grid, name);
    const soft = protocol === 'extra-data' || teacher ? { softTargets: true } : {};
    const preset = configOf(spec);
    const config = preset && override(preset, { training: { seed, ...soft } });
    const data = await this.corpus.checksums(spec, protocol);
    const recipe = { protocol, seed, config, teacher, unlabelled, members, combine, weights, tune, data };
    const needs = await Promise.all(needsOf(spec).map((other) => this.plan(other, seed)));
    const key = sha256(JSON.stringify([recipe, needs.map((run) => run.key)])).slice(0, 8);
    return { name, recipe, needs, key, folder: join(this.options.out, name, `seed-${seed}-${key}`) };
  }

  /** Trains and tunes the run if that is not done, and then, with `test`, scores it on test. */
  async finish(run: Run, test: boolean): Promise<RunRecord> {
    const known = await recordOf(run);
    if (known && (!test || known.scores.test)) return known;
    return withFolderLock(run.folder, async () => {
      // Another process may have got further since.
      const record = (await recordOf(run)) ?? (await this.#save(run, await this.#choose(run)));
      return test && !record.scores.test ? this.#save(run, await this.#scoreTest(run, record)) : record;
    });
  }

  async #save({ folder }: Run, record: RunRecord): Promise<RunRecord> {
    await writeFileAtomic(join(folder, RECORD), encodeJson(record));
    for (const name of await readdir(folder))
      if (name.startsWith('checkpoint-')) await rm(join(folder, name), { recursive: true });
    return record;
  }

  #begin({ name, recipe: { seed } }: Run, stage: 'trial' | 'test'): void {
    this.options.signal?.throwIfAborted();
    this.options.onProgress?.({ type: 'run', name, seed, stage });
  }

  async #open(run: Run, decoding: DecodingOptions | undefined): Promise<Predictor> {
    const { members, combine, weights } = run.recipe;
    if (members) {
      const opened = await Promise.all(run.needs.map((member) => this.#openFinished(member)));
      return ensemble(opened, { combine, weights, ...decoding });
    }
    const model = await rememberedModel(run.folder, join(this.options.out, '.outputs'), this.options.backend);
    return decoding ? ensemble([model], decoding) : model;
  }

  async #openFinished(run: Run): Promise<Predictor> {
    return this.#open(run, (await this.finish(run, false)).decoding);
  }

  async #train(run: Run, config: PipelineConfig): Promise<Facts> {
    const { protocol, unlabelled } = run.recipe;
    const { backend, signal, onProgress } = this.options;
    const model = await buildModel(config, backend);
    let examples = await this.corpus.training(protocol);
    if (run.needs.length > 0) {
      const more = unlabelled ? await this.corpus.unlabelled(unlabelled) : [];
      examples = await distill(await this.#openFinished(run.needs[0]), [...examples, ...more]);
    }
    // Both labellings have the same posts, so the F1 of the two together is their mean. One epoch leaves no choice.
    const dev = config.training?.epochs === 1 ? undefined : (await this.corpus.trials(protocol)).flat();
    const hooks = { dev, signal, onProgress, existing: 'resume' } as const;
    const { best, history } = await trainInLockedFolder(model, examples, run.folder, hooks);
    return {
      backend: model.network.backend.name,
      parameters: model.network.parameters.reduce((sum, { data }) => sum + data.length, 0),
      bestEpoch: best.epoch,
      seconds: Math.round(history[history.length - 1].seconds),
    };
  }

  /** All that is done before test is looked at. */
  async #choose(run: Run): Promise<RunRecord> {
    const { config, protocol, tune } = run.recipe;
    const parts: RunRecord[] = [];
    for (const need of run.needs) parts.push(await this.finish(need, false));
    this.#begin(run, 'trial');
    const total = (key: 'parameters' | 'seconds'): number => parts.reduce((sum, part) => sum + part[key], 0);
    const facts = config
      ? await this.#train(run, config)
      : { parameters: total('parameters'), seconds: total('seconds') };
    const [trial, ...alsoOn] = await this.corpus.trials(protocol);
    const words = tune && (await (await this.#open(run, undefined)).probabilities(trial));
    const decoding = words && tuneDecoding(trial, words, { ...tune, alsoOn }).decoding;
    const predicted = await (await this.#open(run, decoding)).predict(trial);
    const [published, strict] = [trial, ...alsoOn].map((gold) => ({ f1: scoreSpans(gold, predicted).f1 }));
    return { ...run.recipe, ...facts, decoding, scores: { trial: published, strictTrial: strict } };
  }

  async #scoreTest(run: Run, record: RunRecord): Promise<RunRecord> {
    this.#begin(run, 'test');
    const gold = await this.corpus.split('test');
    const predicted = await (await this.#open(run, record.decoding)).predict(gold.map(({ text }) => text));
    const rows = gold.map(({ text }, post) => ({
      text,
      spans: predicted[post].map(({ start, end }) => ({ start, end })),
    }));
    await writeDataset(join(run.folder, PREDICTIONS), rows, { format: 'semeval', onWarning: () => {} });
    const { f1, standardError, precision, recall } = scoreSpans(gold, predicted);
    const test = { f1, standardError, precision, recall };
    const analysis = analyzeRun(await this.corpus.split('train'), gold, predicted);
    return { ...record, scores: { ...record.scores, test }, analysis };
  }
}
