// The config of a training run: from a preset or a saved model, and what the run may change in it.
import type { BackendName } from '../backends/load.js';
import { locate, OptionError } from '../common/errors.js';
import { mapValues } from '../common/records.js';
import { wantedAttributes } from '../datasets/attributes.js';
import { configColumns, withColumns } from '../pipeline/columns.js';
import { override, type PipelineConfig, type StepConfig, stepConfigs } from '../pipeline/config.js';
import { dataDefaults } from '../pipeline/data-defaults.js';
import { composePreset, PRESET_NAMES, type PresetName, preset } from '../pipeline/presets.js';
import { difference, findStep } from '../pipeline/registry.js';
import { columnLabel } from '../spans/attributes.js';
import type { Example } from '../spans/types.js';
import type { Step } from '../steps/types.js';
import { checkpointManifest } from './checkpoint-folder.js';
import { type ConfigFile, overrideFromFile } from './config-file.js';
import { stepsFor } from './steps.js';

/** Each is the flag of `toxspan train` that has its name. */
export interface RunChoice {
  preset: PresetName;
  init?: string;
  encoder?: string;
  vectors?: string;
  featureColumns?: string;
  teacher?: string[];
  backend?: BackendName;
  out?: string;
  resume?: boolean;
  seed?: number;
  epochs?: number;
  batchSize?: number;
  accumulate?: number;
  /** What `--config` names. It is read once, since it may be a pipe. */
  configFile?: ConfigFile;
}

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
async function savedConfig(folder: string, gold: readonly Example[], columns?: string[]): Promise<PipelineConfig> {
  const { planOf, savedSteps } = await import('../pipeline/saving/format.js');
  const manifest = await (await import('./model-folder.js')).manifestOf(folder);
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
async function checkSameSteps(file: string, saved: PipelineConfig, changed: PipelineConfig): Promise<void> {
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

/** The preset, then the choices that add steps, then what suits the data. */
async function fromPreset(choice: RunChoice, gold: Example[], columns?: string[]): Promise<PipelineConfig> {
  const { encoder, vectors, backend } = choice;
  const saved = choice.resume && choice.out && gold.length > 0 ? await checkpointManifest(choice.out) : undefined;
  const overrides = dataDefaults(choice.preset, gold, saved);
  const config = composePreset(choice.preset, { encoder, vectors, onnx: backend === 'onnx', overrides });
  return columns ? withColumns(config, columns) : config;
}

/** That or the model of `--init`, then the config file, then the choices that set values. */
export async function configOf(choice: RunChoice, gold: Example[] = []): Promise<PipelineConfig> {
  const columns = choice.featureColumns === undefined ? undefined : wantedAttributes(choice).map(columnLabel);
  const base = await (choice.init === undefined
    ? fromPreset(choice, gold, columns)
    : savedConfig(choice.init, gold, columns));
  const config = choice.configFile ? await overrideFromFile(base, choice.configFile) : base;
  if (choice.configFile && choice.init) await checkSameSteps(choice.configFile.path, base, config);
  const { seed, epochs, batchSize, accumulate } = choice;
  return override(config, { training: { seed, epochs, batchSize, accumulate, softTargets: choice.teacher && true } });
}
