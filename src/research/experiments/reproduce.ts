// Runs a grid over seeds, and sums it up.

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { BACKEND_NAMES, type BackendName } from '../../backends/load.js';
import { writeFolderAtomic } from '../../common/atomic.js';
import { OptionError, quote, ToxspanError } from '../../common/errors.js';
import { count, parseOptions, size } from '../../common/schema.js';
import { type DataName, fetchData } from '../../datasets/public/download.js';
import { METRICS, type Metric } from '../../metrics/metric.js';
import type { StepSource } from '../../pipeline/registry.js';
import type { TrainingEvent } from '../../pipeline/training/events.js';
import { RECORD } from '../../storage/run-folder.js';
import { chosenBackend } from '../../storage/steps.js';
import { Corpus, setsOf } from './corpus.js';
import { type Grid, parseGrid, protocolOf } from './grid.js';
import { planRun } from './plan.js';
import { predictionsFile, recordOf } from './record.js';
import { Runner } from './runner.js';
import { type Finished, type GridRow, summarize } from './summary.js';

/** The options of `runGrid`. */
export interface GridOptions {
  /** Holds each run's model and record. A run that is finished there is not done again. */
  out: string;
  /** `[1]` if left out. */
  seeds?: readonly number[];
  /** Carries out just these runs and what they need. The others are still reported, where they are finished. */
  only?: readonly string[];
  /** Leaves test unscored, while settings are still being chosen. */
  trialOnly?: boolean;
  /** In place of the grid's own. */
  metric?: Metric;
  /** The folder of the public data, as `fetchData` takes it. */
  dataDir?: string;
  /**
   * Steps of your own, which a run's `config` names. A run's folder is named after their configs but not their code, so
   * give a changed step another config.
   */
  steps?: StepSource;
  /** The quickest that suits each model if left out. */
  backend?: BackendName;
  /** Shares each batch's arithmetic among threads, on the plain back end. */
  threads?: number;
  /** Cancels the grid, which can be taken up again. */
  signal?: AbortSignal;
  /** Gets each doubt about a data file. `console.warn` if left out. */
  onWarning?(message: string): void;
  /** Told when each stage of a run begins, and of all that its training reports. */
  onProgress?(event: TrainingEvent | { type: 'run'; name: string; seed: number; stage: 'trial' | 'test' }): void;
}

const Options = v.strictObject({
  out: v.pipe(v.string(), v.nonEmpty('must name a folder')),
  seeds: v.optional(v.pipe(v.array(count), v.nonEmpty('must not be empty'))),
  only: v.optional(v.array(v.string())),
  trialOnly: v.optional(v.boolean()),
  dataDir: v.optional(v.string()),
  steps: v.optional(v.union([v.array(v.looseObject({})), v.record(v.string(), v.function())])),
  backend: v.optional(v.picklist(BACKEND_NAMES)),
  metric: v.optional(v.picklist(METRICS)),
  threads: v.optional(size),
  onWarning: v.optional(v.function()),
  signal: v.optional(v.instance(AbortSignal)),
  onProgress: v.optional(v.function()),
});

/** The public sets that a grid reads. Refuses an unknown run in `only`, before anything is downloaded. */
export function dataOf(grid: Grid, only: readonly string[] = []): DataName[] {
  const names = Object.keys(grid.runs);
  const unknown = only.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new OptionError(`there is no run ${quote(unknown)}; the runs are ${names.join(', ')}`);
  return [...new Set(names.flatMap((name) => setsOf(grid.runs[name], protocolOf(grid, name))))];
}

/** `runGrid` on the files in `folder`, whatever they hold. */
export async function runGridOn(folder: string, grid: Grid, options: GridOptions): Promise<GridRow[]> {
  const { out, seeds = [1], only, trialOnly, steps, metric = grid.metric } = options;
  const corpus = new Corpus(folder, { ...grid, metric }, options.onWarning);
  // A bad file shows at once, and not after hours of training.
  for (const split of ['train', 'dev', 'test'] as const) await corpus.split(split);
  const scoresTest = !trialOnly && (await corpus.split('test')).length > 0;
  const runner = new Runner(corpus, { ...options, backend: await chosenBackend(options) });
  const results = new Map(Object.keys(grid.runs).map((name) => [name, { finished: [] as Finished[] }]));
  const errors = new Map<string, string>();
  const each = async (names: Iterable<string>, work: (name: string, seed: number) => Promise<void>): Promise<void> => {
    for (const name of names) {
      try {
        for (const seed of new Set(seeds)) await work(name, seed);
      } catch (error) {
        // One run's missing model or package is no reason to lose the night's other runs.
        if (!(error instanceof ToxspanError)) throw error;
        if (!errors.has(name) && (only?.includes(name) ?? true)) errors.set(name, error.message);
      }
    }
  };
  await each(only ?? results.keys(), async (name, seed) => {
    await runner.finish(await planRun(corpus, out, name, seed, steps), scoresTest);
  });
  await each(results.keys(), async (name, seed) => {
    const run = await planRun(corpus, out, name, seed, steps);
    const record = await recordOf(run);
    if (record) results.get(name)?.finished.push({ folder: run.folder, record });
  });
  const outcomes = new Map([...results].map(([name, result]) => [name, { ...result, error: errors.get(name) }]));
  return summarize(corpus, outcomes);
}

/** Copies what anyone needs to score the runs again. */
export async function publishRuns(rows: readonly GridRow[], results: string): Promise<void> {
  for (const row of rows.filter(({ test }) => test)) {
    const { name, seeds, folders } = row;
    for (const [i, seed] of seeds.entries()) {
      const files = [predictionsFile(row), RECORD].map(async (file) => [file, await readFile(join(folders[i], file))]);
      const folder = join(results, seed === 1 ? name : `${name}-seed-${seed}`);
      await writeFolderAtomic(folder, Object.fromEntries(await Promise.all(files)));
    }
  }
}

/**
 * Trains, tunes and scores each run of a grid on its `data`, or on SemEval's, which it downloads if need be. An
 * interrupted run goes on from its checkpoint. A run that fails has an `error` in its row, and the others go on.
 *
 * @example await runGrid({ runs: { linear: { preset: 'linear' } } }, { out: 'runs/grid', seeds: [1, 2, 3] })
 */
export async function runGrid(grid: Grid, options: GridOptions): Promise<GridRow[]> {
  parseOptions('runGrid', Options, options);
  const checked = parseGrid(grid);
  return runGridOn(await fetchData(dataOf(checked, options.only), { folder: options.dataDir }), checked, options);
}
