// Applies gathered gradients to the weights. Of an embedding table, only the rows that the batch used are touched.
import type { Floats } from '../../backends/backend.js';
import type { Parameter } from '../../steps/parameter.js';
import type { Settings } from './settings.js';

/** One parameter's arrays, and the numbers of one update. */
interface Update {
  weights: Float32Array;
  gradient: Float32Array;
  slots: Float32Array[];
  /** Multiplies the gradient: averages it over the batch, and clips it. */
  scale: number;
  rate: number;
  decay: number;
  /** Counts from 1. */
  step: number;
}

/** Returns the function that updates a half-open range of the weights. The rules are PyTorch's, with its defaults. */
type Rule = (update: Update) => (start: number, end: number) => void;

const sgd: Rule =
  ({ weights, gradient, scale, rate, decay }) =>
  (start, end) => {
    for (let i = start; i < end; i++) weights[i] -= rate * (scale * gradient[i] + decay * weights[i]);
  };

const adagrad: Rule =
  ({ weights, gradient, slots: [squares], scale, rate, decay }) =>
  (start, end) => {
    for (let i = start; i < end; i++) {
      const slope = scale * gradient[i] + decay * weights[i];
      const sum = squares[i] + slope * slope;
      squares[i] = sum;
      weights[i] -= (rate * slope) / (Math.sqrt(sum) + 1e-10);
    }
  };

function adam(
  { weights, gradient, slots: [means, squares], scale, rate, decay, step }: Update,
  decoupled: boolean,
): ReturnType<Rule> {
  const penalty = decoupled ? 0 : decay;
  const shrink = decoupled ? 1 - rate * decay : 1;
  const correction = Math.sqrt(1 - 0.999 ** step);
  const stride = (rate * correction) / (1 - 0.9 ** step);
  const epsilon = 1e-8 * correction;
  return (start, end) => {
    for (let i = start; i < end; i++) {
      const slope = scale * gradient[i] + penalty * weights[i];
      const mean = 0.9 * means[i] + 0.1 * slope;
      const square = 0.999 * squares[i] + 0.001 * slope * slope;
      means[i] = mean;
      squares[i] = square;
      weights[i] = shrink * weights[i] - (stride * mean) / (Math.sqrt(square) + epsilon);
    }
  };
}

const RULES: Record<Settings['optimizer'], { slots: number; rule: Rule }> = {
  sgd: { slots: 0, rule: sgd },
  adagrad: { slots: 1, rule: adagrad },
  adam: { slots: 2, rule: (update) => adam(update, false) },
  adamw: { slots: 2, rule: (update) => adam(update, true) },
};

function sumOfSquares(values: Float32Array, start: number, end: number): number {
  let sum = 0;
  for (let i = start; i < end; i++) sum += values[i] * values[i];
  return sum;
}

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
    let squares = 0;
    for (const parameter of this.parameters) {
      const { gradient } = parameter;
      parameter.forEachTouched((start, end) => {
        squares += sumOfSquares(gradient, start, end);
      });
    }
    const norm = Math.sqrt(squares) / texts;
    const scale = (clip > 0 && norm > clip ? clip / norm : 1) / texts;
    for (const parameter of this.parameters) {
      const { name, data: weights, shape, gradient, group } = parameter;
      const slots = this.slots.map((slot) => (slot.get(name) as Floats).data);
      const rate = factor * (groupRates[group] ?? learningRate ?? parameter.learningRate);
      const decay = shape.length > 1 ? weightDecay : 0;
      if (Number.isFinite(norm)) {
        parameter.forEachTouched(RULES[optimizer].rule({ weights, gradient, slots, scale, rate, decay, step }));
      }
      parameter.clearGradient();
    }
    return Number.isFinite(norm);
  }
}
