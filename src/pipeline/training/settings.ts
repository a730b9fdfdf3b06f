// The settings of a training run. They are plain data, so presets and config files can hold them.
import * as v from 'valibot';
import { amount, count, parseOptions, probability, size } from '../../common/schema.js';

const Schedule = v.variant('name', [
  v.strictObject({ name: v.literal('constant') }),
  v.strictObject({
    name: v.literal('plateau'),
    factor: v.optional(probability, 0.5),
    patience: v.optional(size, 4),
    minimumRate: v.optional(amount, 1e-4),
  }),
  v.strictObject({ name: v.literal('step'), factor: v.optional(probability, 0.999), every: v.optional(size, 100) }),
  v.strictObject({ name: v.literal('linear'), warmup: v.optional(probability, 0.1) }),
]);

export const Settings = v.strictObject({
  seed: v.optional(count, 1),
  epochs: v.optional(size, 10),
  maxSteps: v.optional(size),
  batchSize: v.optional(size, 8),
  accumulate: v.optional(size, 1),
  bucket: v.optional(v.boolean(), true),
  optimizer: v.optional(v.picklist(['sgd', 'adagrad', 'adam', 'adamw']), 'adam'),
  learningRate: v.optional(amount),
  groupRates: v.optional(v.record(v.string(), amount), {}),
  weightDecay: v.optional(amount),
  clip: v.optional(amount, 5),
  schedule: v.optional(Schedule, { name: 'constant' }),
  metric: v.optional(v.picklist(['f1', 'entityF1'])),
  patience: v.optional(size),
  softTargets: v.optional(v.boolean(), false),
  discountPast: v.optional(size),
});

/** The options of `Model.train` that a config holds under `training`. */
export interface TrainingSettings {
  /** Decides the starting weights, the batches and dropout. 1 if left out. */
  seed?: number;
  /** 10 if left out. */
  epochs?: number;
  /** Ends the run after this many updates. No limit if left out. */
  maxSteps?: number;
  /** Texts in one pass; 8 if left out. */
  batchSize?: number;
  /** Passes whose gradients make one update; 1 if left out. The loss is the mean over the update's texts. */
  accumulate?: number;
  /** Whether a batch holds texts of like length. On unless switched off. */
  bucket?: boolean;
  /** As in PyTorch, but only the used rows of an embedding table are updated. `adam` if left out. */
  optimizer?: 'sgd' | 'adagrad' | 'adam' | 'adamw';
  /**
   * If left out, each step's weights take the rate that suits them under Adam:
   * 0.00005 for a transformer, 0.02 for hashed features, else 0.001.
   */
  learningRate?: number;
  /** Other rates for parameter groups, which are named after their steps. A transformer's `mix` is in `layer-mix`. */
  groupRates?: Record<string, number>;
  /** For matrices only. 0.01 under `adamw`, else 0, if left out. */
  weightDecay?: number;
  /** The largest norm of an update's gradient; 5 if left out, and 0 for no limit. */
  clip?: number;
  /**
   * How the rates change; `constant` if left out.
   *
   * - `plateau` multiplies them by `factor` (0.5) after each `patience` (4) epochs without a gain, and ends
   *   the run below `minimumRate` (0.0001).
   * - `step` multiplies them by `factor` (0.999) after each `every` (100) updates.
   * - `linear` raises them over the share `warmup` (0.1) of the updates, and then lowers them to 0.
   */
  schedule?:
    | { name: 'constant' }
    | { name: 'plateau'; factor?: number; patience?: number; minimumRate?: number }
    | { name: 'step'; factor?: number; every?: number }
    | { name: 'linear'; warmup?: number };
  /** The dev score that picks the best epoch. If left out, `entityF1` where spans have labels, else SemEval's `f1`. */
  metric?: 'f1' | 'entityF1';
  /** Ends the run after this many epochs without a gain: a better dev score or, without a dev set, a lower loss. */
  patience?: number;
  /**
   * Reads each gold span's `score` as its probability, such as the share of raters who marked it. Spans of one label
   * that touch count as one. False if left out.
   */
  softTargets?: boolean;
  /**
   * A text whose longest gold span has more tokens than this, say n times as many, weighs 1 / n. SemEval's F1 counts
   * each post once, while the loss lets a few long spans outweigh many short ones.
   */
  discountPast?: number;
}

/** With the defaults filled in. */
export type Settings = v.InferOutput<typeof Settings>;

export function parseSettings(caller: string, settings: TrainingSettings): Settings {
  return parseOptions(caller, Settings, settings);
}
