// The named pipelines. docs/training.md says what each is for.
import { noOptions, oneOf } from '../common/choices.js';
import type { JsonObject } from '../common/schema.js';
import type { Scheme } from '../tagging/schemes.js';
import { override, type PipelineConfig } from './config.js';
import type { TrainingSettings } from './training/settings.js';

const tokenizer = { step: 'word-tokenizer' };

/** How the paper's span model reads its transformer. */
const FROZEN = { step: 'transformer', layers: 4, combine: 'mix', pooling: 'first', tune: 'frozen' };

const linear: PipelineConfig = {
  tokenizer,
  embed: { features: { step: 'hashed-features', dropout: 0.2, minGradient: 0.01 } },
  head: { step: 'crf-head', scheme: 'BIO', missCost: 2.5 },
  training: {
    optimizer: 'adagrad',
    learningRate: 0.08,
    epochs: 4,
    schedule: { name: 'linear', warmup: 0 },
    clip: 0,
    bucket: false,
    discountPast: 1,
  },
};

/** Converges in minutes on a laptop, where the paper's settings take hours on a GPU. */
const SHORT_RUN: TrainingSettings = {
  optimizer: 'adam',
  learningRate: 3e-3,
  batchSize: 16,
  epochs: 5,
  schedule: { name: 'linear', warmup: 0.02 },
  discountPast: 2,
};

const bilstmCrf: PipelineConfig = {
  tokenizer,
  embed: { words: { step: 'word-embeddings' }, characters: { step: 'char-lstm', hidden: 25 } },
  encode: {
    dropoutBefore: { step: 'dropout', word: 0.05, sequence: 0.5 },
    lstm: { step: 'bilstm', hidden: 256, layers: 1 },
    dropoutAfter: { step: 'dropout', sequence: 0.5 },
  },
  head: { step: 'crf-head', scheme: 'BIO', missCost: 1 },
  training: SHORT_RUN,
};

const biaffine: PipelineConfig = {
  tokenizer,
  embed: { words: { step: 'word-embeddings' }, characters: { step: 'char-cnn' } },
  encode: {
    dropout: { step: 'dropout', rate: 0.5 },
    lstm: { step: 'bilstm', hidden: 200, layers: 3, dropout: 0.4 },
  },
  head: { step: 'biaffine-head', hidden: 150, dropout: 0.2 },
  training: SHORT_RUN,
};

/** The tagger of the paper's Figure 2. */
function taggerOn(model: string, scheme: Scheme, training: TrainingSettings): PipelineConfig {
  return {
    tokenizer,
    embed: {
      transformer: { step: 'transformer', model, layers: 4, combine: 'concat', pooling: 'first' },
      characters: bilstmCrf.embed.characters,
    },
    encode: { projection: { step: 'projection' }, ...bilstmCrf.encode },
    head: { step: 'crf-head', scheme },
    training,
  };
}

/** The same tagger, set to converge in two epochs. */
const tagger = override(taggerOn('FacebookAI/roberta-base', 'IO', {}), {
  encode: { projection: { width: 384 } },
  head: { missCost: 1 },
  training: {
    optimizer: 'adamw',
    learningRate: 1e-3,
    groupRates: { transformer: 5e-5 },
    batchSize: 16,
    epochs: 2,
    schedule: { name: 'linear' },
    discountPast: 2,
  },
});

function paperTagger(model: string, scheme: Scheme): PipelineConfig {
  return taggerOn(model, scheme, {
    optimizer: 'sgd',
    learningRate: 0.01,
    batchSize: 8,
    epochs: 100,
    schedule: { name: 'plateau' },
  });
}

const BERT_LARGE = 'google-bert/bert-large-cased';

const paperBiaffine: PipelineConfig = {
  ...biaffine,
  embed: {
    transformer: { ...FROZEN, model: BERT_LARGE },
    words: { step: 'word-embeddings', vectors: 'cc.en.300.vec.gz', normalize: true, lowercase: false },
    characters: { step: 'char-cnn' },
  },
  training: {
    optimizer: 'adam',
    learningRate: 1e-3,
    batchSize: 32,
    epochs: 1000,
    maxSteps: 40_000,
    schedule: { name: 'step' },
  },
};

const PRESETS = {
  linear,
  'bilstm-crf': bilstmCrf,
  biaffine,
  tagger,
  'paper-xlnet-io': paperTagger('xlnet/xlnet-large-cased', 'IO'),
  'paper-xlnet-bio': paperTagger('xlnet/xlnet-large-cased', 'BIO'),
  'paper-spanbert-io': paperTagger('SpanBERT/spanbert-large-cased', 'IO'),
  'paper-spanbert-bio': paperTagger('SpanBERT/spanbert-large-cased', 'BIO'),
  'paper-roberta-io': paperTagger('FacebookAI/roberta-large', 'IO'),
  'paper-roberta-bio': paperTagger('FacebookAI/roberta-large', 'BIO'),
  'paper-bert-io': paperTagger(BERT_LARGE, 'IO'),
  'paper-bert-bio': paperTagger(BERT_LARGE, 'BIO'),
  'paper-albert-io': paperTagger('albert/albert-xlarge-v2', 'IO'),
  'paper-albert-bio': paperTagger('albert/albert-xlarge-v2', 'BIO'),
  'paper-biaffine': paperBiaffine,
} satisfies Record<string, PipelineConfig>;

/**
 * The name of a ready pipeline.
 * @useDeclaredType
 */
export type PresetName = keyof typeof PRESETS;

export const PRESET_NAMES = Object.keys(PRESETS) as PresetName[];

export interface PresetCall {
  name: PresetName;
  overrides: JsonObject;
}

const calls = new WeakMap<PipelineConfig, PresetCall>();

/** The call of `preset` that returned this very config. It tells a caller's choices from the preset's own values. */
export const presetCallOf = (config: PipelineConfig): PresetCall | undefined => calls.get(config);

/**
 * A preset's config, for `pipeline`. Overrides merge key by key, `null` removes a key, and an unknown key is an error.
 * A model that is built from it takes the defaults for labelled spans, except where the overrides give a value.
 *
 * @example preset('linear', { head: { scheme: 'BIOES' }, training: { epochs: 3 } })
 */
export function preset(name: PresetName, overrides: JsonObject = {}): PipelineConfig {
  noOptions('preset', arguments[2]);
  const config = override(PRESETS[oneOf('the preset', name, PRESET_NAMES)], overrides);
  calls.set(config, { name, overrides: { ...overrides } });
  return config;
}

/** A preset, then the options that add steps, then the overrides. */
export function composePreset(
  name: PresetName,
  options: { encoder?: string; onnx?: boolean; vectors?: string; overrides?: JsonObject },
): PipelineConfig {
  const { encoder, onnx, vectors, overrides = {} } = options;
  let config = preset(name);
  if (encoder) config = withEncoder(config, encoder, onnx);
  if (vectors) config = withVectors(config, vectors);
  return override(config, overrides);
}

/** The config with another pretrained model as its transformer. One that has no transformer gets a frozen one. */
function withEncoder(config: PipelineConfig, model: string, onnx?: boolean): PipelineConfig {
  if (!onnx) return override(config, { embed: { transformer: { ...(config.embed.transformer ?? FROZEN), model } } });
  return override(config, {
    embed: { transformer: { step: 'onnx-encoder', model } },
    training: { groupRates: { transformer: null } },
  });
}

/** The config with word vectors from a file. */
function withVectors(config: PipelineConfig, vectors: string): PipelineConfig {
  return override(config, { embed: { words: { step: 'word-embeddings', vectors } } });
}
