// A built pipeline: the object that users train, run and save.

import * as v from 'valibot';
import type { Backend } from '../backends/backend.js';
import { plainBackend } from '../backends/plain.js';
import { asFiles, type Files, type GivenFiles } from '../common/bytes.js';
import { noOptions } from '../common/choices.js';
import { OptionError, ToxspanError } from '../common/errors.js';
import type { JsonObject } from '../common/schema.js';
import { parseOptions, unchecked } from '../common/schema.js';
import { Decoding, type DecodingOptions, decodes, parseDecoding } from '../decoding/decode.js';
import { withTextScore } from '../decoding/mark.js';
import { type SpanScores, scoreSpans } from '../metrics/index.js';
import type { Example, ScoredSpan, Span } from '../spans/types.js';
import type { Decoder, TokenizedText } from '../steps/types.js';
import { documentChunks, type Input, predictInBatches } from './documents.js';
import { ensemble, predictorOn, readBoth } from './ensemble.js';
import { nestedAsData, nestedDecoder } from './nesting.js';
import type { Network, Ready } from './network.js';
import { findsSpans, type Plan } from './plan.js';
import type { StepSource } from './registry.js';
import { loadNetwork, type Manifest, planOf, readManifest, saveNetwork } from './saving/format.js';
import type { TrainingExample } from './training/data.js';
import type { TrainingResult } from './training/events.js';
import { fitEncoders, isPretrained } from './training/fit.js';
import { parseSettings, Settings, type TrainingSettings } from './training/settings.js';
import { Hooks, type TrainingHooks, train } from './training/train.js';
import { PRECISIONS } from './weights.js';

/** The options of `Model.train`. */
export type TrainOptions = TrainingSettings & TrainingHooks;

/** The options of `Model.save` and `saveModel`. */
export interface SaveOptions {
  /** `int8` makes the files a quarter of the size, and prediction on the plain back end quicker. `float32` if left out. */
  precision?: 'float32' | 'int8';
}

/** Whatever finds spans: a model, an ensemble, or an ONNX token classifier. */
export interface Predictor {
  /**
   * Each text's spans. A text's result does not depend on the others. With any of the options, the spans are those of
   * `ensemble([this], options)`: they are flat, and each has the probability of its likeliest word as its `score`.
   */
  predict(texts: readonly Input[], options?: DecodingOptions): Promise<Span[][]>;
  /** Each text's words in order, each with its probability of lying in a span and its likeliest label. */
  probabilities(texts: readonly Input[]): Promise<ScoredSpan[][]>;
  /** Predicts the examples' spans, and scores them against their own. */
  evaluate(examples: readonly Example[], options?: DecodingOptions): Promise<SpanScores>;
}

/** The options of a model's `predict` and `evaluate`. */
export interface PredictOptions extends DecodingOptions {
  /** For a biaffine model: whether a span may lie inside another. As it was trained if left out. */
  nested?: boolean;
}

export interface Reading {
  spans: Span[];
  words: ScoredSpan[];
}

/** Texts tokenized at a time. */
const CHUNK = 1024;

/**
 * The steps and settings of a preset for its first training data. `saved` is the checkpoint that the run takes up.
 * @internal
 */
export type Suit = (
  examples: readonly TrainingExample[],
  saved?: Manifest,
) => { plan: Plan; training: TrainingSettings };

/** @internal */
export interface ModelParts {
  plan: Plan;
  backend: Backend;
  training: TrainingSettings;
  network?: Network;
  suit?: Suit;
  /** What tuning chose in place of the decoder. */
  decoding?: DecodingOptions;
}

const TrainSchema = v.strictObject({ ...Settings.entries, ...Hooks.entries });
const PredictSchema = v.strictObject({ ...Decoding.entries, nested: v.optional(v.boolean()) });
export const Saving = v.strictObject({ precision: v.optional(v.picklist(PRECISIONS), 'float32') });
export const Loading = v.strictObject({ backend: unchecked, steps: unchecked });

/** A built pipeline, which can be trained, run and saved. */
export class Model implements Predictor {
  readonly #backend: Backend;
  readonly #suit: Suit | undefined;
  #plan: Plan;
  #training: TrainingSettings;
  #network: Network | undefined;
  #decoding: DecodingOptions | undefined;
  #origin: number | undefined;

  /** @internal */
  constructor({ plan, backend, training, network, suit, decoding }: ModelParts) {
    this.#plan = plan;
    this.#backend = backend;
    this.#training = training;
    this.#network = network;
    this.#suit = suit;
    this.#decoding = decoding;
  }

  /** @internal */
  get parts(): ModelParts {
    return { plan: this.#plan, backend: this.#backend, training: this.#training };
  }

  /** @internal */
  get network(): Network {
    if (!this.#network) throw new ToxspanError('the model has no weights yet; train it first, or load a saved one');
    return this.#network;
  }

  /**
   * Has the next training of `model` go on from a saved model that has the same steps. `origin` is its weights' checksum.
   * @internal
   */
  static startFrom(model: Model, { network }: Model, origin: number): void {
    model.#network = network;
    model.#origin = origin;
  }

  /**
   * Rejects if training will need a pretrained model that cannot be read.
   * @internal
   */
  async checkPretrained(): Promise<void> {
    if (!this.#network) await fitEncoders(this.#plan.embed.filter(isPretrained), [], this.#backend);
  }

  /** The labels learned from the training data; none if its spans had none. */
  get labels(): readonly string[] {
    return this.network.learned.labels;
  }

  /** Trains a new model, or a trained one further. Settings that are left out are the preset's, or the last run's. */
  train(examples: readonly TrainingExample[], options?: TrainOptions): Promise<TrainingResult>;
  /** With one head, an example may have any other fields, `targets` among them. */
  train(examples: readonly Example[], options?: TrainOptions): Promise<TrainingResult>;
  async train(examples: readonly TrainingExample[], options: TrainOptions = {}): Promise<TrainingResult> {
    parseOptions('train', TrainSchema, options);
    const { dev, onProgress, signal, checkpoints, addLabels, ...overrides } = options;
    const given = Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined));
    const [trained, own] = [this.#network, { plan: this.#plan, training: this.#training }];
    const settle: Parameters<typeof train>[0]['settle'] = (saved) => {
      const { plan, training } = (!trained && this.#suit?.(examples, saved)) || own;
      return { plan: nestedAsData(plan, examples, saved), settings: parseSettings('train', { ...training, ...given }) };
    };
    const start = { plan: own.plan, backend: this.#backend, trained, origin: this.#origin, settle };
    const { network, settings, result } = await train(start, examples, {
      dev,
      onProgress,
      signal,
      checkpoints,
      addLabels,
    });
    this.#network = network;
    this.#plan = network.plan;
    this.#training = settings;
    // It was tuned for the earlier weights.
    this.#decoding = undefined;
    return result;
  }

  async predict(texts: readonly Input[], options: PredictOptions = {}): Promise<Span[][]> {
    return this.#decoded('predict', options).predict(texts);
  }

  async evaluate(examples: readonly Example[], options: PredictOptions = {}): Promise<SpanScores> {
    return scoreSpans(examples, await this.#decoded('evaluate', options).predict(examples));
  }

  async probabilities(texts: readonly Input[]): Promise<ScoredSpan[][]> {
    noOptions('probabilities', arguments[1]);
    return this.#decoded('probabilities', {}).probabilities(texts);
  }

  /**
   * The spans and the probabilities from one pass.
   * @internal
   */
  async read(texts: readonly Input[]): Promise<Reading[]> {
    return readBoth(this.#decoded('read', {}), texts);
  }

  /** The model as a call's options decode it, or else as it was tuned, or else by its decoder. */
  #decoded(caller: string, options: PredictOptions): Predictor {
    const { nested, ...rest } = parseOptions(caller, PredictSchema, options);
    const given = parseDecoding(caller, rest);
    if (nested && decodes(given)) {
      throw new OptionError(
        `${caller}: rule, threshold and gate mark words, which gives flat spans; for nested ones, build the model with biaffineDecoder({ threshold })`,
      );
    }
    const { decoder } = this.#plan;
    const own = this.#readBy(nested === undefined ? decoder : nestedDecoder(caller, decoder, nested));
    const decoding = decodes(given) ? given : nested ? undefined : this.#decoding;
    return decoding ? ensemble([own], decoding) : own;
  }

  #readBy(decoder: Decoder): Predictor {
    const { network } = this;
    const spansOf = (output: unknown, document: TokenizedText): Span[] => network.spansOf(output, document, decoder);
    const wordsOf = (output: unknown, document: TokenizedText, textScore?: number): ScoredSpan[] =>
      withTextScore(network.wordsOf(output, document), textScore);
    return predictorOn({
      predict: (texts) => this.#each(texts, spansOf),
      probabilities: (texts) => this.#each(texts, wordsOf),
      read: async (texts) => {
        const found = await this.#each(texts, (output, document, textScore) => [
          { spans: spansOf(output, document), words: wordsOf(output, document, textScore) },
        ]);
        return found.map(([reading]) => reading ?? { spans: [], words: [] });
      },
    });
  }

  /**
   * For each text, what the heads of `.heads()` say, by name: spans, or a head's own output, such as the probabilities
   * of `textHead`. A text without tokens gets nothing.
   */
  async predictHeads(texts: readonly Input[]): Promise<Record<string, unknown>[]> {
    noOptions('predictHeads', arguments[1]);
    const { network } = this;
    const heads = Object.entries(this.#plan.heads);
    if (heads.length === 0) throw new ToxspanError('predictHeads: the model has only one head, which predict reads');
    const found = await this.#inBatches(texts, async (batch) => {
      const outputs = await network.outputsOf(network.heads.slice(1), batch);
      return batch.map(({ document }, text) =>
        heads.map(([name, head], i) => [
          name,
          findsSpans(head) ? network.spansOf(outputs[i][text], document, head.decoder) : outputs[i][text],
        ]),
      );
    });
    return found.map((entries) => Object.fromEntries(entries));
  }

  /** A `textHead` that is named `gate` gives the text's score, by its label `empty`. */
  #each<Found>(
    texts: readonly Input[],
    find: (output: unknown, document: TokenizedText, textScore?: number) => Found[],
  ): Promise<Found[][]> {
    const { network } = this;
    const gate = 1 + Object.keys(this.#plan.heads).indexOf('gate');
    const heads = network.heads.filter((_, index) => index === 0 || index === gate);
    return this.#inBatches(texts, async (batch) => {
      const [outputs, chances] = await network.outputsOf(heads, batch);
      return outputs.map((output, i) => {
        const { empty } = (chances?.[i] ?? {}) as { empty?: number };
        return find(output, batch[i].document, empty === undefined ? undefined : 1 - empty);
      });
    });
  }

  async #inBatches<Found>(texts: readonly Input[], find: (batch: Ready[]) => Promise<Found[][]>): Promise<Found[][]> {
    const { network } = this;
    const all: Found[][] = [];
    for (const documents of documentChunks(texts, this.#plan.tokenizer, CHUNK)) {
      all.push(
        ...(await predictInBatches(documents, async (indices) =>
          find(await network.prepare(indices.map((index) => documents[index]))),
        )),
      );
    }
    return all;
  }

  /** The model's files. `saveModel` of `toxspan/node` writes them to a folder. */
  save(options: SaveOptions = {}): Files {
    const { precision } = parseOptions('save', Saving, options);
    return saveNetwork(this.network, this.#training as JsonObject, precision, this.#decoding);
  }
}

/** The options of `modelFromFiles`. */
export interface LoadOptions {
  /** The plain back end if left out. */
  backend?: Backend;
  /** The model's steps that are not in `toxspan` itself. */
  steps?: StepSource;
}

/** Opens a model from the bytes of its files, in any runtime. It runs no code from them. */
export function modelFromFiles(files: GivenFiles, options: LoadOptions = {}): Model {
  parseOptions('modelFromFiles', Loading, options);
  const { backend = plainBackend(), steps = [] } = options;
  const bytes = asFiles(files);
  const manifest = readManifest(bytes);
  const plan = planOf(manifest, steps);
  const { training, decoding } = manifest;
  return new Model({ plan, backend, training, decoding, network: loadNetwork(bytes, manifest, plan, backend) });
}
