// Applies gathered gradients to the weights. Of an embedding table, only the rows that the batch used are touched.
import type { Floats } from '../../backends/backend.js';
import { adamUpdate, sumOfSquares } from '../../kernels/adam.js';
import type { Parameter, Touched } from '../../steps/parameter.js';
import type { Settings } from './settings.js';

/** One parameter's arrays, and the numbers of one update. */
interface Update {
  weights: Float32Array;
  slots: Float32Array[];
  /** Multiplies the gradient: averages it over the batch, and clips it. */
  scale: number;
  rate: number;
  decay: number;
  /** Counts from 1. */
  step: number;
}

// The rules are PyTorch's, with its defaults.

function sgd({ rows, width, values }: Touched, { weights, scale, rate, decay }: Update): void {
  for (let row = 0, from = 0; row < rows.length; row++) {
    for (let i = rows[row] * width, end = i + width; i < end; i++) {
      weights[i] -= rate * (scale * values[from++] + decay * weights[i]);
    }
  }
}

function adagrad({ rows, width, values }: Touched, { weights, slots, scale, rate, decay }: Update): void {
  const squares = slots[0];
  for (let row = 0, from = 0; row < rows.length; row++) {
    for (let i = rows[row] * width, end = i + width; i < end; i++) {
      const slope = scale * values[from++] + decay * weights[i];
      if (slope === 0) continue;
      const sum = squares[i] + slope * slope;
      squares[i] = sum;
      weights[i] -= (rate * slope) / (Math.sqrt(sum) + 1e-10);
    }
  }
}

function adam({ rows, width, values }: Touched, update: Update, decoupled = false): void {
  const { weights, slots, scale, rate, decay, step } = update;
  const correction = Math.sqrt(1 - 0.999 ** step);
  const adamStep = {
    weights,
    means: slots[0],
    squares: slots[1],
    scale,
    penalty: decoupled ? 0 : decay,
    shrink: decoupled ? 1 - rate * decay : 1,
    stride: (rate * correction) / (1 - 0.9 ** step),
    epsilon: 1e-8 * correction,
  };
  for (let row = 0; row < rows.length; row++) adamUpdate(adamStep, rows[row] * width, values, row * width, width);
}

const RULES: Record<Settings['optimizer'], { slots: number; apply(touched: Touched, update: Update): void }> = {
  sgd: { slots: 0, apply: sgd },
  adagrad: { slots: 1, apply: adagrad },
  adam: { slots: 2, apply: adam },
  adamw: { slots: 2, apply: (touched, update) => adam(touched, update, true) },
};

export class Optimizer {
  /** The running averages: one map of arrays, by parameter name, for each that the rule keeps. */
  slots: Map<string, Floats>[];
  readonly parameters: readonly Parameter[];

  constructor(
    parameters: readonly Parameter[],
    readonly settings: Settings,
  ) {
    this.parameters = parameters.filter(({ trainable }) => trainable);
    const zeros = ({ name, data, shape }: Parameter): [string, Floats] => [
      name,
      { data: new Float32Array(data.length), shape },
    ];
    this.slots = Array.from({ length: RULES[settings.optimizer].slots }, () => new Map(this.parameters.map(zeros)));
  }

  /**
   * Updates by the mean gradient of `texts` texts, at `factor` times each rate, and clears the gradients.
   * `step` counts from 1. Returns false, with the weights unchanged, if the gradient is not finite.
   */
  update(step: number, texts: number, factor: number): boolean {
    const { optimizer, clip, learningRate, groupRates, weightDecay = optimizer === 'adamw' ? 0.01 : 0 } = this.settings;
    const norm = Math.sqrt(this.parameters.reduce((sum, { touched }) => sum + sumOfSquares(touched.values), 0)) / texts;
    if (!Number.isFinite(norm)) return false;
    const scale = (clip > 0 && norm > clip ? clip / norm : 1) / texts;
    for (const parameter of this.parameters) {
      const { name, data: weights, shape, touched, group } = parameter;
      const slots = this.slots.map((slot) => (slot.get(name) as Floats).data);
      const rate = factor * (groupRates[group] ?? learningRate ?? parameter.learningRate);
      const decay = shape.length > 1 ? weightDecay : 0;
      RULES[optimizer].apply(touched, { weights, slots, scale, rate, decay, step });
      parameter.clearGradient();
    }
    return true;
  }
}
