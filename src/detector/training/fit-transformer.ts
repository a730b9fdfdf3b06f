// Fine-tunes the accurate detector's transformer.
import type { Backend } from '../../backends/backend.js';
import type { Files } from '../../common/bytes.js';
import { locate } from '../../common/errors.js';
import { pipeline } from '../../pipeline/builder.js';
import type { Model, TrainOptions } from '../../pipeline/model.js';
import type { TrainingExample } from '../../pipeline/training/data.js';
import { readArchitecture } from '../../steps/encoders/transformer/architecture.js';
import { filesOf, readJson, readPretrained } from '../../steps/encoders/transformer/pretrained.js';
import { transformer } from '../../steps/encoders/transformer/step.js';
import { wordHead } from '../networks/word-head.js';
import { prunedFiles } from './pruning.js';

/** A batch of packs has about 1,300 pieces. */
export const TRANSFORMER_SETTINGS: TrainOptions = {
  optimizer: 'adamw',
  learningRate: 2e-3,
  groupRates: { transformer: 1.2e-4 },
  batchSize: 30,
  bucket: false,
  epochs: 1,
  schedule: { name: 'linear', warmup: 0.04 },
};

/** What differs in each pass. */
const PASSES: TrainOptions[] = [
  {},
  { learningRate: 1e-3, groupRates: { transformer: 9e-5 } },
  { learningRate: 2e-4, groupRates: { transformer: 2.5e-5 }, schedule: { name: 'linear', warmup: 0.1 } },
];

/**
 * Its embeddings are frozen, and its middle layer has outputs of its own, for an early exit. A few passes, mostly over
 * different texts, are too little to overfit on, so there is no dropout.
 *
 * @param instead gives files that take the place of the encoder's own. A run that resumes never asks for them.
 */
export async function untrainedTransformer(
  encoder: string,
  config: Files,
  backend: Backend,
  instead: () => Promise<Files | undefined>,
): Promise<Model> {
  const depth = locate(encoder, () => readArchitecture(readJson(config, 'config.json'))).layers;
  const access = filesOf(backend);
  let others: Promise<Files | undefined> | undefined;
  const modelFile = async (model: string, file: string): Promise<Uint8Array | undefined> => {
    others ??= instead();
    const files = await others;
    return files ? files[file] : access.modelFile(model, file);
  };
  return pipeline()
    .embed(transformer(encoder, { pooling: 'mean', dropout: 0, tune: depth, layers: [Math.ceil(depth / 2), depth] }))
    .head(wordHead({ layers: 2 }))
    .backend({ ...backend, files: { ...access, modelFile } })
    .build();
}

export async function fitTransformer(
  { model: encoder, backend }: { model: string; backend: Backend },
  passes: readonly { examples: readonly TrainingExample[]; options: TrainOptions }[],
  languages: readonly string[],
): Promise<Files> {
  const access = filesOf(backend);
  const texts = passes[0].examples.map(({ text }) => text);
  const model = await untrainedTransformer(encoder, await readPretrained(access, encoder), backend, () =>
    prunedFiles(access, encoder, texts, languages),
  );
  for (const [pass, { examples, options }] of passes.entries())
    await model.train(examples, { ...TRANSFORMER_SETTINGS, ...PASSES[pass], ...options });
  return model.save({ precision: 'int8' });
}
