// toxspan train --init: the config of a saved model, and what a new run may change in it.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Command } from 'commander';
import { locate, OptionError, quote } from '../common/errors.js';
import { mapValues } from '../common/records.js';
import { configColumns } from '../pipeline/columns.js';
import { override, type PipelineConfig, type StepConfig, stepConfigs } from '../pipeline/config.js';
import { PRESET_NAMES, preset } from '../pipeline/presets.js';
import { difference, findStep } from '../pipeline/registry.js';
import { labelsOf } from '../pipeline/training/data.js';
import type { Example } from '../spans/types.js';
import type { Step } from '../steps/types.js';
import { holdsDetector } from '../storage/detector-folder.js';
import { stepsFor } from '../storage/steps.js';
import { refuseOverwriting } from './overwriting.js';

/** The steps' options that trained weights do not depend on. Under another scheme, they move by the tags' names. */
const FREE = [
  'dropout',
  'rate',
  'word',
  'sequence',
  'minGradient',
  'missCost',
  'scheme',
  'tune',
  'frozen',
  'cache',
  'maxWidth',
  'nested',
];

export function checkInitFlags({ init, out }: { init?: string; out?: string }, command: Command): void {
  if (init === undefined) return;
  const other = ['preset', 'encoder', 'vectors'].find((flag) => command.getOptionValueSource(flag) === 'cli');
  if (other) throw new OptionError(`--${other} cannot go with --init, which takes all steps from the model in ${init}`);
  if (!existsSync(join(init, 'toxspan.json'))) {
    if (holdsDetector(init) || ['fast', 'accurate'].includes(init)) {
      throw new OptionError(`${init} is a detector; go on from it with toxspan train-detector --init`);
    }
    if (existsSync(join(init, 'config.json'))) {
      throw new OptionError(`${init} has no toxspan.json; give a Hugging Face model as --encoder, not as --init`);
    }
    return;
  }
  if (!out || !existsSync(out)) return;
  const [from, to] = [init, out].map((path) => realpathSync.native(path));
  // A run removes the earlier checkpoints in its folder.
  if (to === from || (to === dirname(from) && /^checkpoint-\d+$/.test(basename(from)))) {
    throw new OptionError(`--out ${out} would replace the model that --init goes on from; choose another folder`);
  }
  refuseOverwriting('--out', out, { models: [init] });
}

const asConfig = ({ name, config }: Step): StepConfig => ({ step: name, ...config });

/** A model does not save its encoders' keys. They get those of the presets, so that the same config files fit. */
function keyed(part: 'embed' | 'encode', steps: readonly Step[]): Record<string, StepConfig> {
  const presets = PRESET_NAMES.map((name) => Object.entries(preset(name)[part] ?? {}));
  const alike = presets.filter(
    (entries) => `${entries.map(([, { step }]) => step)}` === `${steps.map(({ name }) => name)}`,
  );
  const usual = [...alike, ...presets].flat();
  const configs: Record<string, StepConfig> = {};
  for (const [index, step] of steps.entries()) {
    const [key] = usual.find(([key, like]) => like.step === step.name && !(key in configs)) ?? [
      `${step.name}-${index + 1}`,
    ];
    configs[key] = asConfig(step);
  }
  return configs;
}

/** The saved steps and settings, without the settings that suit only the old data. */
export async function savedConfig(
  folder: string,
  gold: readonly Example[],
  columns?: string[],
): Promise<PipelineConfig> {
  const { planOf, savedSteps } = await import('../pipeline/saving/format.js');
  const manifest = await (await import('../storage/model-folder.js')).manifestOf(folder);
  const steps = await stepsFor(savedSteps(manifest));
  const plan = locate(folder, () => planOf(manifest, steps));
  const { softTargets, ...training } = manifest.training;
  const config: PipelineConfig = {
    tokenizer: asConfig(plan.tokenizer),
    embed: keyed('embed', plan.embed),
    encode: keyed('encode', plan.encode),
    head: asConfig(plan.head),
    heads: mapValues(plan.heads, asConfig),
    training,
  };
  // The head's own decoder follows the head's options.
  if (difference(asConfig(plan.decoder), asConfig(plan.head.decoder))) config.decoder = asConfig(plan.decoder);
  const needed = configColumns(config);
  if (columns && `${columns.toSorted()}` !== `${needed.toSorted()}`) {
    const reads = needed.length > 0 ? `the feature columns ${needed}` : 'no feature column';
    throw new OptionError(`the model in ${folder} reads ${reads}, so --feature-columns cannot be ${columns}`);
  }
  const getsLabels = manifest.labels.length === 0 && gold.some(({ spans }) => spans.some(({ label }) => label));
  return override(config, getsLabels ? { training: { discountPast: null, metric: null } } : {});
}

/** Refuses a config file under which the saved weights would mean something else. */
export async function checkSameSteps(file: string, saved: PipelineConfig, changed: PipelineConfig): Promise<void> {
  const [before, after] = [saved, changed].map((config) => stepConfigs({ ...config, decoder: undefined }));
  const refuse = (change: string): never => {
    throw new OptionError(
      `${file}: the model of --init has ${change}. A config may change the training settings, the decoder, and the options ${FREE.join(', ')}`,
    );
  };
  const [had, has] = [[saved, before] as const, [changed, after] as const].map(([{ heads = {} }, all]) => ({
    steps: all.map(({ step }) => step),
    heads: Object.keys(heads),
  }));
  const other = difference(had, has);
  if (other) refuse(other);
  const steps = await stepsFor(had.steps.map((name) => ({ name })));
  for (const [index, { step, ...options }] of after.entries()) {
    const now = asConfig(findStep(step, options, steps));
    const fixed = Object.keys({ ...before[index], ...now }).filter((key) => !FREE.includes(key));
    const change = difference(Object.fromEntries(fixed.map((key) => [key, before[index][key]])), now);
    if (change) refuse(`${step} with ${change}`);
  }
}

export function describeStart(folder: string, known: readonly string[], examples: readonly Example[]): string {
  const labels = labelsOf(
    examples.map(({ spans }) => spans),
    known,
    true,
  );
  const added = labels.filter((label) => !known.includes(label));
  const start = `Going on from ${folder}`;
  if (labels.length < known.length) return `${start}, without its labels, since the training spans have none`;
  return added.length > 0
    ? `${start}, with the new label${added.length > 1 ? 's' : ''} ${added.map(quote).join(', ')}`
    : start;
}
