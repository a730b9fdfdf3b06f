// Trains the compact network, from nothing or from saved weights, and turns it into the weights that a detector saves.

import { mapValues } from '../../common/records.js';
import { pipeline } from '../../pipeline/builder.js';
import type { Model, TrainOptions } from '../../pipeline/model.js';
import type { WordVectors } from '../../steps/encoders/word-vectors.js';
import type { Parameter } from '../../steps/parameter.js';
import { schemeTags } from '../../tagging/schemes.js';
import { LEARNED } from '../attributes.js';
import { type CompactWeights, type Sizes, shapesOf } from '../networks/compact.js';
import { LABELS, OUTPUTS } from '../networks/outputs.js';
import { WORD_OUTPUTS } from '../networks/transformer.js';
import type { Dictionary } from '../reading/dictionary.js';
import { compactStep, type Priors } from './compact-step.js';
import { exampleOf, WORD_SETTINGS, withHeads } from './heads.js';
import type { Lesson } from './lessons.js';
import type { Vocabulary } from './vocabulary.js';

const SIZES: Sizes = { width: 20, local: 48, top: 48, outputs: OUTPUTS };
/** A word that is more frequent than the first needs no help from its spelling, and than the second no dropout. */
const FREQUENT = [30, 1000];

const HEADS = ['head', 'heads.toxicPost', 'heads.label'];
const LABEL_TAGS = schemeTags('IO', LABELS.toSorted());
/** For each output: the head that gives it, and its column there. A tag's output is its score less that of `O`. */
const COLUMNS = [
  ...WORD_OUTPUTS.map(([head, tag]) => ({
    head: HEADS[head],
    column: tag === 'I' ? 1 : LABEL_TAGS.indexOf(tag),
    tag: true,
  })),
  ...LEARNED.map((_, column) => ({ head: 'heads.text', column, tag: false })),
];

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

/** Calls `link` for each weight of the output layer, with the head's parameter that holds it. */
function eachOutputWeight(
  { layers, sizes }: Pick<CompactWeights, 'layers' | 'sizes'>,
  named: (name: string) => Parameter,
  link: (saved: Float32Array, at: number, head: Float32Array, from: number, base: number | undefined) => void,
): void {
  COLUMNS.forEach(({ head, column, tag }, output) => {
    const [weight, bias] = [named(`${head}.weight`), named(`${head}.bias`)];
    link(layers.outputBias.data, output, bias.data, column, tag ? 0 : undefined);
    for (let unit = 0, row = 0; unit < sizes.top; unit++, row += weight.rowWidth)
      link(layers.output.data, output * sizes.top + unit, weight.data, row + column, tag ? row : undefined);
  });
}

const parametersOf =
  ({ network }: Model) =>
  (name: string): Parameter =>
    network.parameters.find((parameter) => [name, `encoders.0.${name}`].includes(parameter.name)) as Parameter;

function restore(model: Model, start: CompactWeights): void {
  const named = parametersOf(model);
  for (const { data, trainable } of model.network.parameters) if (trainable) data.fill(0);
  for (const [name, bytes] of [
    ['own', start.vectors],
    ['ngrams', start.ngrams],
  ] as const)
    named(name).data.set(Float32Array.from(bytes, (value) => value * start.step));
  for (const [name, { data }] of Object.entries(start.layers))
    if (!name.startsWith('output')) named(name).data.set(data);
  eachOutputWeight(start, named, (saved, at, head, from) => head.fill(saved[at], from, from + 1));
}

export interface CompactOptions extends Pick<TrainOptions, 'epochs' | 'seed' | 'onProgress'> {
  /** Weights of format 2 to go on from. Words past their vectors start from their spelling. */
  start?: CompactWeights;
  /** Multiplies every learning rate. */
  rate?: number;
}

export async function fitCompact(
  dictionary: Dictionary,
  priors: Priors,
  lessons: readonly Lesson[],
  { start, rate = 1, ...options }: CompactOptions,
): Promise<{ weights: CompactWeights; model: Model }> {
  const sizes = start?.sizes ?? SIZES;
  const step = compactStep(sizes, priors);
  const model = await withHeads(pipeline().embed(step)).build();
  const examples = lessons.map((lesson) => exampleOf(dictionary, lesson));
  // A model has weights only once it has trained, so a step that changes nothing makes room for the saved ones.
  if (start) restore(await model.train(examples, { maxSteps: 1, learningRate: 0 }).then(() => model), start);
  await model.train(examples, {
    ...WORD_SETTINGS,
    ...options,
    maxSteps: Number.MAX_SAFE_INTEGER,
    optimizer: 'adamw',
    weightDecay: 0.02,
    learningRate: rate * (start ? 5e-4 : 0.004),
    groupRates: { own: rate * 0.01, ngrams: rate * (start ? 0.002 : 0.02) },
    batchSize: start ? 16 : 48,
    bucket: false,
    schedule: { name: 'linear', warmup: 0.01 },
  });

  const named = parametersOf(model);
  const layers = mapValues(shapesOf(sizes), (shape, name) => ({
    data: name.startsWith('output') ? new Float32Array(shape.reduce((a, b) => a * b)) : named(name).data,
    shape,
  })) as CompactWeights['layers'];
  eachOutputWeight({ layers, sizes }, named, (saved, at, head, from, base) =>
    saved.fill(head[from] - (base === undefined ? 0 : head[base]), at, at + 1),
  );
  const tables = [step.allVectors(), named('ngrams').data];
  const unit = Math.max(...tables.map((table) => table.reduce((most, x) => Math.max(most, Math.abs(x)), 1e-6))) / 127;
  const [vectors, ngrams] = tables.map((table) => Int8Array.from(table, (value) => Math.round(value / unit)));
  return { weights: { sizes, layers, vectors, ngrams, step: unit }, model };
}
