// Carries out a grid's runs: trains, chooses and scores.

import { readdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Backend } from '../../backends/backend.js';
import type { BackendName } from '../../backends/load.js';
import { writeFileAtomic } from '../../common/atomic.js';
import { encodeJson, type Files } from '../../common/bytes.js';
import { withFolderLock } from '../../common/lock.js';
import { writeDataset } from '../../datasets/write.js';
import { type DecodingOptions, tuneDecoding } from '../../decoding/index.js';
import { scoreSpans } from '../../metrics/spans.js';
import type { PipelineConfig } from '../../pipeline/config.js';
import { distill } from '../../pipeline/distill.js';
import { ensemble } from '../../pipeline/ensemble.js';
import type { Predictor } from '../../pipeline/model.js';
import type { StepSource } from '../../pipeline/registry.js';
import type { TrainingExample } from '../../pipeline/training/data.js';
import type { TrainingEvent } from '../../pipeline/training/events.js';
import type { Example, Span } from '../../spans/types.js';
import { openModelFiles, readTrainedFiles } from '../../storage/model-folder.js';
import { rememberedModel } from '../../storage/remembered.js';
import { ensembleOptions, RECORD } from '../../storage/run-folder.js';
import { buildModel, trainInLockedFolder } from '../../storage/training-folder.js';
import { analyzeRun } from './analysis.js';
import type { Corpus } from './corpus.js';
import type { Run } from './plan.js';
import { DEV_PREDICTIONS, type Facts, predictionsFile, type RunRecord, recordOf, type SetScores } from './record.js';

export interface RunnerOptions {
  out: string;
  backend?: Backend | BackendName;
  steps?: StepSource;
  signal?: AbortSignal;
  onProgress?(event: TrainingEvent | { type: 'run'; name: string; seed: number; stage: 'trial' | 'test' }): void;
}

function bothF1s(gold: readonly Example[], predicted: readonly Span[][]): SetScores {
  const { f1, entityF1 } = scoreSpans(gold, predicted);
  return { f1, entityF1 };
}

async function writePredictions(path: string, gold: readonly Example[], predicted: readonly Span[][]): Promise<void> {
  const rows = gold.map(({ text, tokens }, post) => ({ text, tokens, spans: predicted[post] }));
  await writeDataset(path, rows, { format: path.endsWith('.jsonl') ? 'jsonl' : 'semeval', onWarning: () => {} });
}

export class Runner {
  constructor(
    readonly corpus: Corpus,
    readonly options: RunnerOptions,
  ) {}

  /** Trains and tunes the run if that is not done, and then, with `test`, scores it on test. */
  async finish(run: Run, test: boolean): Promise<RunRecord> {
    const known = await recordOf(run);
    const placed = !run.recipe.members || known?.memberFolders;
    if (known && placed && (!test || known.scores.test)) return known;
    return withFolderLock(run.folder, async () => {
      // Another process may have got further since.
      const found = await recordOf(run);
      const record = found && placed ? found : await this.#save(run, found ?? (await this.#choose(run)));
      return test && !record.scores.test ? this.#save(run, await this.#scoreTest(run, record)) : record;
    });
  }

  async #save({ folder, recipe, needs }: Run, given: RunRecord): Promise<RunRecord> {
    const memberFolders = recipe.members && needs.map((member) => `../../${member.name}/${basename(member.folder)}`);
    const record = { ...given, memberFolders };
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
    const { folder, recipe, needs } = run;
    if (recipe.members) {
      const opened = await Promise.all(needs.map((member) => this.#openFinished(member)));
      return ensemble(opened, ensembleOptions(recipe, decoding));
    }
    // The outputs that are kept are those of the model's own decoder, whatever is tuned later.
    const { out, backend, steps } = this.options;
    const files = (): Promise<Files> => readTrainedFiles(folder);
    const predictor = async (): Promise<Predictor> => openModelFiles(folder, await files(), { backend, steps });
    const model = await rememberedModel({ files, predictor }, join(out, '.outputs'));
    return decoding ? ensemble([model], decoding) : model;
  }

  async #openFinished(run: Run): Promise<Predictor> {
    return this.#open(run, (await this.finish(run, false)).decoding);
  }

  async #lessons(run: Run): Promise<Example[]> {
    const { recipe, needs } = run;
    let examples = await this.corpus.training(recipe);
    if (needs.length > 0) {
      const more = recipe.unlabelled ? await this.corpus.unlabelled(recipe.unlabelled, recipe) : [];
      examples = await distill(await this.#openFinished(needs[0]), [...examples, ...more]);
    }
    if (recipe.config?.heads?.gate?.step !== 'text-head') return examples;
    // Unlabelled texts come last, and do not teach the gate.
    const empty = await this.corpus.emptiness(recipe);
    return examples.map((post: Example & TrainingExample, i) =>
      i < empty.length ? { ...post, targets: { ...post.targets, gate: { empty: +empty[i] } } } : post,
    );
  }

  async #train(run: Run, config: PipelineConfig, chosenOn: Example[]): Promise<Facts> {
    const { backend, steps, signal, onProgress } = this.options;
    const model = await buildModel(config, backend, { steps });
    const examples = await this.#lessons(run);
    // One epoch leaves no choice.
    const dev = config.training?.epochs === 1 || chosenOn.length === 0 ? undefined : chosenOn;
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
    const { config, tune, metric = 'f1', holdOut } = run.recipe;
    const parts: RunRecord[] = [];
    for (const need of run.needs) parts.push(await this.finish(need, false));
    this.#begin(run, 'trial');
    const total = (key: 'parameters' | 'seconds'): number => parts.reduce((sum, part) => sum + part[key], 0);
    const sets = await this.corpus.choiceSets(run.recipe);
    const pool = sets.flatMap(([, posts]) => posts);
    const facts = config
      ? await this.#train(run, config, pool)
      : { parameters: total('parameters'), seconds: total('seconds') };
    const words = tune && (await (await this.#open(run, undefined)).probabilities(pool));
    const decoding = words && tuneDecoding(pool, words, { ...tune, metric }).decoding;
    const predicted = await (await this.#open(run, decoding)).predict(pool);
    const scores: RunRecord['scores'] = holdOut ? { pooled: bothF1s(pool, predicted) } : {};
    for (const [name, gold] of sets) {
      const own = predicted.splice(0, gold.length);
      scores[name] = await this.#score(gold, own);
      if (name === 'trial' || name === 'dev') await writePredictions(join(run.folder, DEV_PREDICTIONS), gold, own);
    }
    return { ...run.recipe, ...facts, decoding, scores };
  }

  async #score(gold: Example[], predicted: Span[][]): Promise<SetScores> {
    const kept = await this.corpus.unseen(gold);
    const pick = <T>(posts: T[]): T[] => kept.map((post) => posts[post]);
    const unseen = kept.length > 0 ? bothF1s(pick(gold), pick(predicted)) : {};
    return { ...bothF1s(gold, predicted), unseen: { leftOut: gold.length - kept.length, ...unseen } };
  }

  async #scoreTest(run: Run, record: RunRecord): Promise<RunRecord> {
    this.#begin(run, 'test');
    const gold = await this.corpus.split('test');
    const inputs = gold.map(({ text, tokens }) => ({ text, tokens }));
    const predicted = await (await this.#open(run, record.decoding)).predict(inputs);
    // Without its score, the record cannot be read beside predictions for another test file.
    if (run.test) await this.#save(run, record);
    await writePredictions(join(run.folder, predictionsFile(run.recipe)), gold, predicted);
    const { standardError, precision, recall, entities } = scoreSpans(gold, predicted);
    const details = { standardError, precision, recall, entities: run.recipe.metric && entities, sha256: run.test };
    const test = { ...(await this.#score(gold, predicted)), ...details };
    const analysis = analyzeRun(await this.corpus.split('train'), gold, predicted);
    return { ...record, scores: { ...record.scores, test }, analysis };
  }
}
