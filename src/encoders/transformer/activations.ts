// The activation functions of the feed-forward blocks.
import { passBack, type Rows, type Run, record } from './tape.js';

/** Replaces each value, and writes its derivative to `slopes`. */
type Activation = (values: Float32Array, slopes: Float32Array | undefined) => void;

/** Outside this range, GELU is ReLU to float precision. */
const REACH = 8;
const STEPS = 1024;

/** x times a gate, read from a table between whose points the error is below 2e-7. It is quicker than `erf`. */
function gated(gate: (x: number) => [value: number, slope: number]): Activation {
  let built: Float32Array | undefined;
  const build = (): Float32Array => {
    const table = new Float32Array(2 * (2 * REACH * STEPS + 2));
    for (let point = 0; point < table.length / 2; point++) {
      const x = point / STEPS - REACH;
      const [value, slope] = gate(x);
      table.set([value, value + x * slope], 2 * point);
    }
    return table;
  };
  return (values, slopes) => {
    built ??= build();
    const table = built;
    for (let i = 0; i < values.length; i++) {
      const x = values[i];
      if (x > -REACH && x < REACH) {
        const place = (x + REACH) * STEPS;
        const point = place | 0;
        const part = place - point;
        const at = 2 * point;
        values[i] = x * (table[at] + part * (table[at + 2] - table[at]));
        if (slopes) slopes[i] = table[at + 1] + part * (table[at + 3] - table[at + 1]);
      } else if (x < 0) values[i] = 0;
      else if (slopes) slopes[i] = 1;
    }
  };
}

function normalGate(x: number): [number, number] {
  const density = Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);
  // The normal distribution is 1/2 + density * (x + x^3/3 + x^5/15 + ...).
  let sum = 0;
  for (let term = x, odd = 3; sum + term !== sum; term *= (x * x) / odd, odd += 2) sum += term;
  return [0.5 + density * sum, density];
}

function tanhGate(x: number): [number, number] {
  const factor = Math.sqrt(2 / Math.PI);
  const tanh = Math.tanh(factor * (x + 0.044715 * x ** 3));
  return [(1 + tanh) / 2, ((1 - tanh * tanh) * factor * (1 + 3 * 0.044715 * x * x)) / 2];
}

function relu(values: Float32Array, slopes: Float32Array | undefined): void {
  for (let i = 0; i < values.length; i++) {
    if (slopes) slopes[i] = values[i] > 0 ? 1 : 0;
    values[i] = Math.max(0, values[i]);
  }
}

const gelu = /* @__PURE__ */ gated(normalGate);
const tanhGelu = /* @__PURE__ */ gated(tanhGate);
export const ACTIVATIONS = { gelu, gelu_new: tanhGelu, gelu_fast: tanhGelu, gelu_pytorch_tanh: tanhGelu, relu };
export type ActivationName = keyof typeof ACTIVATIONS;

/** Overwrites `x`. */
export function activate(run: Run, x: Rows, name: ActivationName): Rows {
  const slopes = new Float32Array(run.tape ? x.data.length : 0);
  ACTIVATIONS[name](x.data, run.tape && slopes);
  return record(run, x.data, x.width, (gradient) => {
    for (let i = 0; i < slopes.length; i++) gradient[i] *= slopes[i];
    passBack(x, gradient);
  });
}
