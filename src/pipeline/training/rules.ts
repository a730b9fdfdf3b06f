// The rules by which a gradient changes weights. They are PyTorch's, with its defaults, in ordinary memory and on a device.
import type { Device } from '../../backends/device.js';
import type { Matrix } from '../../backends/kernels.js';
import { type AdamStep, adamUpdate } from '../../kernels/adam.js';
import type { Touched } from '../../steps/parameter.js';
import type { Settings } from './settings.js';

/** The numbers of one parameter's update. */
export interface Update {
  /** Multiplies the gradient: averages it over the batch, and clips it. */
  scale: number;
  rate: number;
  decay: number;
  /** Counts from 1. */
  step: number;
}

interface Rule {
  /** The running averages that it keeps of each weight. */
  slots: number;
  /** Changes the arrays: the weights, and then the slots. */
  inMemory(gradient: Touched, arrays: Float32Array[], update: Update): void;
  /** Returns new values for the matrices, which are in the same order. */
  onDevice(k: Device, gradient: Matrix, matrices: Matrix[], update: Update): Matrix[];
}

const sgd: Rule = {
  slots: 0,
  inMemory({ rows, width, values }, [weights], { scale, rate, decay }) {
    for (let row = 0, from = 0; row < rows.length; row++) {
      for (let i = rows[row] * width, end = i + width; i < end; i++) {
        weights[i] -= rate * (scale * values[from++] + decay * weights[i]);
      }
    }
  },
  onDevice: (k, gradient, [weights], { scale, rate, decay }) => [
    k.blend(1 - rate * decay, weights, -rate * scale, gradient),
  ],
};

const adagrad: Rule = {
  slots: 1,
  inMemory({ rows, width, values }, [weights, squares], { scale, rate, decay }) {
    for (let row = 0, from = 0; row < rows.length; row++) {
      for (let i = rows[row] * width, end = i + width; i < end; i++) {
        const slope = scale * values[from++] + decay * weights[i];
        if (slope === 0) continue;
        const sum = squares[i] + slope * slope;
        squares[i] = sum;
        weights[i] -= (rate * slope) / (Math.sqrt(sum) + 1e-10);
      }
    }
  },
  onDevice(k, gradient, [weights, squares], { scale, rate, decay }) {
    const slope = k.blend(scale, gradient, decay, weights);
    const sums = k.add(squares, k.multiply(slope, slope));
    return [k.blend(1, weights, -rate, k.divideByRoot(slope, sums, 1e-10)), sums];
  },
};

/** With `decoupled`, the weights decay apart from the gradient, as in AdamW. */
function adam(decoupled: boolean): Rule {
  const numbers = ({ scale, rate, decay, step }: Update): Omit<AdamStep, 'weights' | 'means' | 'squares'> => {
    const correction = Math.sqrt(1 - 0.999 ** step);
    return {
      scale,
      penalty: decoupled ? 0 : decay,
      shrink: decoupled ? 1 - rate * decay : 1,
      stride: (rate * correction) / (1 - 0.9 ** step),
      epsilon: 1e-8 * correction,
    };
  };
  return {
    slots: 2,
    inMemory({ rows, width, values }, [weights, means, squares], update) {
      const step = { weights, means, squares, ...numbers(update) };
      for (let row = 0; row < rows.length; row++) adamUpdate(step, rows[row] * width, values, row * width, width);
    },
    onDevice(k, gradient, [weights, means, squares], update) {
      const { scale, penalty, shrink, stride, epsilon } = numbers(update);
      const slope = k.blend(scale, gradient, penalty, weights);
      return k.adam(slope, [k.blend(shrink, weights, 0, weights), means, squares], stride, epsilon);
    },
  };
}

export const RULES: Record<Settings['optimizer'], Rule> = {
  sgd,
  adagrad,
  adam: /* @__PURE__ */ adam(false),
  adamw: /* @__PURE__ */ adam(true),
};
