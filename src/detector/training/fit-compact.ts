// Trains the compact network, from nothing or from saved weights, and turns it into the weights that a detector saves.

import { mapValues } from '../../common/records.js';
import { pipeline } from '../../pipeline/builder.js';
import type { Model, TrainOptions } from '../../pipeline/model.js';
import type { TrainingExample } from '../../pipeline/training/data.js';
import type { WordVectors } from '../../steps/encoders/word-vectors.js';
import { type CompactWeights, type Sizes, shapesOf } from '../networks/compact.js';
import { OUTPUTS } from '../networks/outputs.js';
import { wordHead } from '../networks/word-head.js';
import { compactStep, type Priors } from './compact-step.js';
import type { Vocabulary } from './vocabulary.js';

const SIZES: Sizes = { width: 24, local: 64, top: 48, outputs: OUTPUTS.length, context: 32 };
/** A word that is more frequent than the first needs no help from its spelling, and than the second no dropout. */
const FREQUENT = [30, 1000];

/** A word's pretrained vector, and how rude the dictionary says that it is. */
export function priorsOf({ dictionary, counts, core }: Vocabulary, pretrained?: WordVectors): Priors {
  const known = pretrained?.vectors.shape[1] ?? 0;
  const rows = new Map(pretrained?.words.map((word, row) => [word, row * known]));
  const data = new Float32Array(core * (known + 2));
  const spellings = dictionary.words.slice(0, core).map((word, id) => {
    const at = rows.get(word);
    if (pretrained && at !== undefined) data.set(pretrained.vectors.data.subarray(at, at + known), id * (known + 2));
    data.set([dictionary.rudeness[id] / 50, dictionary.isRude(id) ? 0.5 : 0], id * (known + 2) + known);
    // Spelling is the last resort, as "idiom" would take after its neighbour.
    return at === undefined && counts[id] < FREQUENT[0] ? word : undefined;
  });
  return { features: { data, shape: [core, known + 2] }, spellings, frequent: (id) => counts[id] > FREQUENT[1] };
}

const IN_HEAD: Record<string, string> = { output: 'head.0.weight', outputBias: 'head.0.bias' };

/** The values of a parameter, by its name in `CompactWeights`. */
const weightsOf = ({ network }: Model, name: string): Float32Array =>
  network.parameters.find((parameter) => parameter.name === (IN_HEAD[name] ?? `encoders.0.${name}`))
    ?.data as Float32Array;

function restore(model: Model, { vectors, ngrams, step, layers }: CompactWeights): void {
  for (const { data, trainable } of model.network.parameters) if (trainable) data.fill(0);
  for (const [name, bytes] of Object.entries({ own: vectors, ngrams }))
    weightsOf(model, name).set(Float32Array.from(bytes, (value) => value * step));
  for (const [name, { data }] of Object.entries(layers)) weightsOf(model, name).set(data);
}

export interface CompactOptions extends Pick<TrainOptions, 'epochs' | 'seed' | 'onProgress' | 'checkpoints'> {
  /** Weights to go on from. Words past their vectors start from their spelling. */
  start?: CompactWeights;
}

/** The network on the engine: a new one, or one with the weights of `start`. */
export async function compactModel(
  priors: Priors,
  examples: readonly TrainingExample[],
  start?: CompactWeights,
): Promise<{ model: Model; step: ReturnType<typeof compactStep> }> {
  const step = compactStep(start?.sizes ?? SIZES, priors);
  const model = await pipeline().embed(step).head(wordHead()).build();
  if (start) {
    // A model has weights only once it has trained, so a step that changes nothing makes room for the saved ones.
    await model.train(examples, { maxSteps: 1, learningRate: 0 });
    restore(model, start);
  }
  return { model, step };
}

export async function fitCompact(
  priors: Priors,
  examples: readonly TrainingExample[],
  { start, ...options }: CompactOptions,
): Promise<CompactWeights> {
  const sizes = start?.sizes ?? SIZES;
  const { model, step } = await compactModel(priors, examples, start);
  await model.train(examples, {
    ...options,
    maxSteps: Number.MAX_SAFE_INTEGER,
    optimizer: 'adamw',
    weightDecay: 0.02,
    learningRate: start ? 5e-4 : 0.003,
    groupRates: { own: start ? 0.05 : 0.004, ngrams: start ? 0.002 : 0.01 },
    batchSize: start ? 16 : 32,
    bucket: false,
    schedule: { name: 'linear', warmup: 0.01 },
  });

  const layers = mapValues(shapesOf(sizes), (shape, name) => ({
    data: weightsOf(model, name),
    shape,
  })) as CompactWeights['layers'];
  const tables = [step.allVectors(), weightsOf(model, 'ngrams')];
  const unit = Math.max(...tables.map((table) => table.reduce((most, x) => Math.max(most, Math.abs(x)), 1e-6))) / 127;
  const [vectors, ngrams] = tables.map((table) => Int8Array.from(table, (value) => Math.round(value / unit)));
  return { sizes, layers, vectors, ngrams, step: unit };
}
