// A built pipeline: the object that users train, run and save.

import type { Backend } from '../backends/backend.js';
import { plainBackend } from '../backends/plain.js';
import type { Files } from '../common/bytes.js';
import { checkOptions, knownKeys, oneOf } from '../common/choices.js';
import { ToxspanError } from '../common/errors.js';
import type { JsonObject } from '../common/schema.js';
import { withTextScore } from '../decoding/mark.js';
import { type SpanScores, scoreSpans } from '../metrics/index.js';
import type { Example, ScoredSpan, Span } from '../spans/types.js';
import type { TokenizedText } from '../steps/types.js';
import { documentChunks, type Input, predictInBatches } from './documents.js';
import { loadNetwork, planOf, readManifest, saveNetwork } from './format.js';
import type { Network, Ready } from './network.js';
import { findsSpans, type Plan } from './plan.js';
import type { StepSource } from './registry.js';
import type { TrainingExample } from './training/data.js';
import type { TrainingResult } from './training/events.js';
import { fitEncoders, isPretrained } from './training/fit.js';
import { parseSettings, type TrainingSettings } from './training/settings.js';
import { type TrainingHooks, train } from './training/train.js';
import { PRECISIONS } from './weights.js';

export type TrainOptions = TrainingSettings & TrainingHooks;

export interface SaveOptions {
  /** `int8` makes the files a quarter of the size, and prediction on the plain back end quicker. `float32` if left out. */
  precision?: 'float32' | 'int8';
}

/** Whatever finds spans: a model, an ensemble, or an ONNX token classifier. */
export interface Predictor {
  /** Each text's spans. A text's result does not depend on the others. */
  predict(texts: readonly Input[]): Promise<Span[][]>;
  /** Each text's words in order, each with its probability of lying in a span and its likeliest label. */
  probabilities(texts: readonly Input[]): Promise<ScoredSpan[][]>;
  evaluate(examples: readonly Example[]): Promise<SpanScores>;
}

export interface Reading {
  spans: Span[];
  words: ScoredSpan[];
}

/** Texts tokenized at a time. */
const CHUNK = 1024;

export class Model implements Predictor {
  readonly #plan: Plan;
  readonly #backend: Backend;
  #training: TrainingSettings;
  #network: Network | undefined;
  #origin: number | undefined;

  /** @internal */
  constructor(plan: Plan, backend: Backend, training: TrainingSettings, network?: Network) {
    this.#plan = plan;
    this.#backend = backend;
    this.#training = training;
    this.#network = network;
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
    checkOptions('train', options);
    const { dev, onProgress, signal, checkpoints, addLabels, ...overrides } = options;
    const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
    const settings = parseSettings('train', { ...this.#training, ...Object.fromEntries(given) });
    const start = { plan: this.#plan, backend: this.#backend, trained: this.#network, origin: this.#origin };
    const { network, result } = await train(start, examples, settings, {
      dev,
      onProgress,
      signal,
      checkpoints,
      addLabels,
    });
    this.#network = network;
    this.#training = settings;
    return result;
  }

  async predict(texts: readonly Input[]): Promise<Span[][]> {
    return this.#each(texts, (output, document) => this.network.spansOf(output, document));
  }

  async probabilities(texts: readonly Input[]): Promise<ScoredSpan[][]> {
    return this.#each(texts, (output, document, textScore) =>
      withTextScore(this.network.wordsOf(output, document), textScore),
    );
  }

  /**
   * Both of those from one pass.
   * @internal
   */
  async read(texts: readonly Input[]): Promise<Reading[]> {
    const { network } = this;
    const found = await this.#each(texts, (output, document, textScore) => [
      { spans: network.spansOf(output, document), words: withTextScore(network.wordsOf(output, document), textScore) },
    ]);
    return found.map(([reading]) => reading ?? { spans: [], words: [] });
  }

  /**
   * For each text, what the heads of `.heads()` say, by name: spans, or a head's own output, such as the probabilities
   * of `textHead`. A text without tokens gets nothing.
   */
  async predictHeads(texts: readonly Input[]): Promise<Record<string, unknown>[]> {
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

  async evaluate(examples: readonly Example[]): Promise<SpanScores> {
    return scoreSpans(examples, await this.predict(examples));
  }

  /** The model's files. `saveModel` of `toxspan/node` writes them to a folder. */
  save(options: SaveOptions = {}): Files {
    knownKeys('save', options, ['precision']);
    const precision = oneOf('save: precision', options.precision ?? 'float32', PRECISIONS);
    return saveNetwork(this.network, this.#training as JsonObject, precision);
  }
}

export interface LoadOptions {
  /** The plain back end if left out. */
  backend?: Backend;
  /** The model's steps that are not in `toxspan` itself. */
  steps?: StepSource;
}

/** Opens a model from the bytes of its files, in any runtime. It runs no code from them. */
export function modelFromFiles(files: Files, options: LoadOptions = {}): Model {
  knownKeys('modelFromFiles', options, ['backend', 'steps']);
  const { backend = plainBackend(), steps = [] } = options;
  const manifest = readManifest(files);
  const plan = planOf(manifest, steps);
  return new Model(plan, backend, manifest.training, loadNetwork(files, manifest, plan, backend));
}
