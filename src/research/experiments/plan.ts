// Works out what decides a run's result, and names its folder after that, so that no run is done twice.

import { join } from 'node:path';
import { OptionError } from '../../common/errors.js';
import { sha256 } from '../../common/sha256.js';
import type { Metric } from '../../metrics/metric.js';
import { override, type PipelineConfig, stepConfigs } from '../../pipeline/config.js';
import { dataDefaults } from '../../pipeline/data-defaults.js';
import { findStep, type StepSource, suppliesStep } from '../../pipeline/registry.js';
import type { Step } from '../../steps/types.js';
import type { Checksums, Corpus, Diet } from './corpus.js';
import { configOf, type GridRun, holdsOut, needsOf, protocolOf } from './grid.js';

/** A key that a run does not use must stay undefined, or finished runs would lose their folders. */
export interface Recipe
  extends Diet,
    Pick<GridRun, 'members' | 'seeds' | 'combine' | 'weights' | 'tune' | 'teacher' | 'unlabelled'> {
  seed: number;
  config?: PipelineConfig;
  data: Checksums;
  /** Left out for SemEval's F1 on SemEval's data. */
  metric?: Metric;
  /** The whole config of each step of the user's own that it uses. */
  steps?: Pick<Step, 'name' | 'config'>[];
  /** Its rated posts quote no trial or test post. A folder with neither this nor `holdOut` has learned from some that do. */
  unquoted?: true;
}

export interface Run {
  name: string;
  recipe: Recipe;
  /** The teacher, or each seed of each member. */
  needs: Run[];
  key: string;
  folder: string;
  /** The checksum of a user's test file. */
  test?: string;
}

async function trainingConfig(corpus: Corpus, name: string, seed: number, metric?: Metric): Promise<Recipe['config']> {
  const { grid } = corpus;
  const run = grid.runs[name];
  const defaults = grid.data && run.preset && dataDefaults(run.preset, await corpus.split('train'));
  const config = configOf(run, grid.data, defaults);
  const soft = protocolOf(grid, name) === 'extra-data' || run.teacher ? { softTargets: true } : {};
  return config && override(config, { training: { seed, ...soft, metric: config.training?.metric ?? metric } });
}

function ownSteps(config: PipelineConfig, own: StepSource): Recipe['steps'] {
  const used = stepConfigs(config).filter(({ step }) => suppliesStep(own, step));
  const steps = used.map(({ step, ...options }) => findStep(step, options, own));
  return steps.length > 0 ? steps.map(({ name, config }) => ({ name, config })) : undefined;
}

/** No two seeds of an ensemble share a member, so their spread is a true one. */
function memberSeeds(seed: number, count: number | undefined): number[] {
  if (count === undefined) return [seed];
  if (seed === 0) throw new OptionError('an ensemble of several seeds needs a seed of 1 or more');
  return Array.from({ length: count }, (_, i) => (seed - 1) * count + i + 1);
}

export async function planRun(
  corpus: Corpus,
  out: string,
  name: string,
  seed: number,
  own: StepSource = [],
): Promise<Run> {
  const { grid } = corpus;
  const { members, seeds, combine, weights, tune, teacher, unlabelled } = grid.runs[name];
  const protocol = protocolOf(grid, name);
  const metric = grid.data || grid.metric === 'entityF1' ? await corpus.metric() : undefined;
  const config = await trainingConfig(corpus, name, seed, metric);
  const data = await corpus.checksums(name);
  const holdOut = holdsOut(grid, name) || undefined;
  const recipe = {
    protocol,
    seed,
    config,
    teacher,
    unlabelled,
    members,
    combine,
    weights,
    tune,
    data,
    metric,
    seeds,
    holdOut,
    steps: config && ownSteps(config, own),
    unquoted: (protocol === 'extra-data' && !holdOut) || undefined,
  };
  const needs = await Promise.all(
    needsOf(grid.runs[name]).flatMap((other) =>
      memberSeeds(seed, seeds).map((each) => planRun(corpus, out, other, each, own)),
    ),
  );
  const key = sha256(JSON.stringify([recipe, needs.map((run) => run.key)])).slice(0, 8);
  const test = await corpus.contentChecksum('test', name);
  return { name, recipe, needs, key, folder: join(out, name, `seed-${seed}-${key}`), test };
}
