// What a training run reports.
import type { TrainingSettings } from './settings.js';

/** Each line of a run's `log.jsonl` after the first is one of these, with `"type": "epoch"`. */
export interface EpochRecord {
  /** Counts from 1. */
  epoch: number;
  /** Updates so far. */
  step: number;
  /** The mean over the epoch's texts. */
  loss: number;
  learningRate: number;
  dev?: { f1: number; entityF1: number };
  /** Whether this is the best epoch so far. Without a dev set, the latest is. */
  best: boolean;
  /** Training time so far. */
  seconds: number;
}

/** An estimate, in bytes, without Node itself and the examples. A GPU holds all but the `copies`. */
export interface MemoryNeed {
  total: number;
  weights: number;
  gradients: number;
  optimizer: number;
  /** The values that a pass keeps for its gradient, if the longest texts meet in one batch. */
  batch: number;
  /** Checkpoints, the best epoch's weights, and cached vectors. */
  copies: number;
}

/** What `onProgress` is told during training. */
export type TrainingEvent =
  /** The encoders do their one-off work on each text, such as a frozen transformer's features. */
  | { type: 'prepare'; done: number; total: number }
  /** `history` and `step` say how far a resumed run had come. */
  | {
      type: 'start';
      backend: string;
      parameters: number;
      texts: number;
      memory: MemoryNeed;
      settings: TrainingSettings;
      step: number;
      history: EpochRecord[];
    }
  /** `secondsLeft` assumes that the run does not stop early. */
  | { type: 'step'; epoch: number; step: number; steps: number; loss: number; secondsLeft: number }
  | ({ type: 'epoch' } & EpochRecord);

/** The result of `Model.train`. */
export interface TrainingResult {
  history: EpochRecord[];
  /** The epoch whose weights the model now has. */
  best: EpochRecord;
}
