// The ops that toxspan's steps are made of, each with its gradient, for every back end.
import { lstmBackward, lstmForward } from '../kernels/lstm.js';
import type { Fused } from '../kernels/scores.js';
import type { Axis, Kernels, Matrix } from './kernels.js';
import { recurOnKernels } from './recurrence.js';
import type { Node } from './tape.js';

/** x: [rows, inputs]; weight: [inputs, outputs], or [outputs, inputs] if `transposed`; bias: [outputs]. */
export function linear(x: Node, weight: Node, bias?: Node, transposed = false): Node {
  const quantized = 'shape' in weight.held && weight.held.quantized;
  return x.tape.record(bias ? [x, weight, bias] : [x, weight], (k) => {
    const how = { transposeB: transposed, bias: bias?.matrix };
    return {
      value:
        quantized && !quantized.halved && k.quantizedProduct
          ? k.quantizedProduct(x.matrix, quantized, how)
          : k.product(x.matrix, weight.matrix, how),
      backward: (dy) => [...productGradients(k, x, weight, dy, transposed), bias?.tracked && k.sum(dy, 0)],
    };
  });
}

/** The products of `batches` pairs of matrices, which lie one below another. With `transposed`, b's are turned. */
export function product(a: Node, b: Node, batches: number, transposed: boolean): Node {
  return a.tape.record([a, b], (k) => ({
    value: k.product(a.matrix, b.matrix, { batches, transposeB: transposed }),
    backward: (dy) => productGradients(k, a, b, dy, transposed, batches),
  }));
}

function productGradients(k: Kernels, a: Node, b: Node, dy: Matrix, turned: boolean, batches = 1): (Matrix | false)[] {
  const how = { batches, transposeA: true };
  return [
    a.tracked && k.product(dy, b.matrix, { batches, transposeB: !turned }),
    b.tracked && (turned ? k.product(dy, a.matrix, how) : k.product(a.matrix, dy, how)),
  ];
}

/** `b` has the shape of `a`, or is one row. */
export function add(a: Node, b: Node): Node {
  return a.tape.record([a, b], (k) => ({
    value: k.add(a.matrix, b.matrix),
    backward: (dy) => [dy, b.tracked && (b.rows < a.rows ? k.sum(dy, 0) : dy)],
  }));
}

/** Value by value. `b` has the shape of `a`. */
export function multiply(a: Node, b: Node): Node {
  return a.tape.record([a, b], (k) => ({
    value: k.multiply(a.matrix, b.matrix),
    backward: (dy) => [a.tracked && k.multiply(dy, b.matrix), b.tracked && k.multiply(dy, a.matrix)],
  }));
}

/** Multiplies by constants: one number, one a row, one a value, or a matrix that a function makes. */
export function scale(x: Node, factors: number | Float32Array | ((k: Kernels) => Matrix)): Node {
  return x.tape.record([x], (k) => {
    const loaded =
      factors instanceof Float32Array ? k.load(x.rows, factors.length === x.rows ? 1 : x.width, factors) : factors;
    const by = typeof loaded === 'function' ? loaded(k) : loaded;
    return {
      value: k.multiply(x.matrix, by),
      saved: typeof by === 'number' ? [] : [by],
      backward: (dy) => [k.multiply(dy, by)],
    };
  });
}

/** The same values in rows of another width. */
export function reshape(x: Node, width: number): Node {
  const rows = (x.rows * x.width) / width;
  return x.tape.record([x], (k) => ({ value: k.reshape(x.matrix, rows, width), backward: (dy) => [dy] }));
}

/** Joins side by side, or with axis 0 one below another. */
export function concat(parts: Node[], axis: Axis = 1): Node {
  if (parts.length === 1) return parts[0];
  return parts[0].tape.record(parts, (k) => ({
    value: k.concat(
      parts.map(({ matrix }) => matrix),
      axis,
    ),
    backward(dy) {
      let end = 0;
      return parts.map(({ rows, width, tracked }) => {
        const size = axis ? width : rows;
        end += size;
        return tracked && k.slice(dy, axis, end - size, size);
      });
    },
  }));
}

/** Row i is row picks[i] of x, or zeros for -1. */
export function gather(x: Node, picks: ArrayLike<number>): Node {
  const rows = picks instanceof Int32Array ? picks : Int32Array.from(picks);
  if (rows.length === x.rows && rows.every((row, i) => row === i)) return x;
  return x.tape.record([x], (k) => ({
    value: k.gather(x.matrix, rows),
    backward: (dy) => [k.scatter(dy, rows, x.rows)],
  }));
}

/** The mean of each run of rows, as [runs, width]. The runs have these lengths, all 1 or more. */
export function mean(x: Node, lengths: readonly number[]): Node {
  if (lengths.length === x.rows) return x;
  const owners = new Int32Array(x.rows);
  lengths.reduce((first, length, run) => owners.fill(run, first, first + length) && first + length, 0);
  const sums = x.tape.record([x], (k) => ({
    value: k.scatter(x.matrix, owners, lengths.length),
    backward: (dy) => [k.gather(dy, owners)],
  }));
  return scale(
    sums,
    Float32Array.from(lengths, (length) => 1 / length),
  );
}

const minus = (k: Kernels, a: Matrix, b: Matrix, factor = 1): Matrix => k.add(a, k.multiply(b, -factor));

/** Of each row. */
export function softmax(x: Node): Node {
  return x.tape.record([x], (k) => {
    const value = k.softmax(x.matrix);
    return { value, backward: (dy) => [k.multiply(value, minus(k, dy, k.sum(k.multiply(dy, value), 1)))] };
  });
}

/** Layer normalisation of each row. */
export function normalize(x: Node, gain: Node, bias: Node | undefined, epsilon: number): Node {
  return x.tape.record(bias ? [x, gain, bias] : [x, gain], (k, tracked) => {
    if (!tracked && k.normalize) return { value: k.normalize(x.matrix, gain.matrix, bias?.matrix, epsilon) };
    const centre = (rows: Matrix): Matrix => minus(k, rows, k.sum(rows, 1), 1 / x.width);
    const centred = centre(x.matrix);
    const variance = k.multiply(k.sum(k.multiply(centred, centred), 1), 1 / x.width);
    const factor = k.map(k.add(variance, epsilon), 'rsqrt');
    const unit = k.multiply(centred, factor);
    const scaled = k.multiply(unit, gain.matrix);
    return {
      value: bias ? k.add(scaled, bias.matrix) : scaled,
      saved: [unit, factor],
      backward(dy) {
        const byUnit = k.multiply(dy, gain.matrix);
        const against = k.multiply(unit, k.multiply(k.sum(k.multiply(byUnit, unit), 1), -1 / x.width));
        return [
          k.multiply(k.add(centre(byUnit), against), factor),
          k.sum(k.multiply(dy, unit), 0),
          bias !== undefined && k.sum(dy, 0),
        ];
      },
    };
  });
}

/** Each activation is x times a gate. These give the gate, and how to get its slope if it has one. */
const GATES = {
  relu: (k, x) => [k.map(x, 'step')],
  gelu: (k, x) => [
    k.map(x, 'normalCdf'),
    () => k.multiply(k.map(k.multiply(k.multiply(x, x), -0.5), 'exp'), 1 / Math.sqrt(2 * Math.PI)),
  ],
  // (1 + tanh(u)) / 2 is the logistic function of 2u.
  geluTanh(k, x) {
    const factor = 2 * Math.sqrt(2 / Math.PI);
    const curve = k.multiply(k.multiply(x, x), 0.044715 * factor);
    const gate = k.map(k.multiply(x, k.add(curve, factor)), 'logistic');
    return [gate, () => k.multiply(minus(k, gate, k.multiply(gate, gate)), k.add(k.multiply(curve, 3), factor))];
  },
} satisfies Record<string, (k: Kernels, x: Matrix) => [gate: Matrix, slope?: () => Matrix]>;

export function activate(input: Node, name: keyof typeof GATES): Node {
  return input.tape.record([input], (k, tracked) => {
    const x = input.matrix;
    if (!tracked && name === 'gelu' && k.gelu) return { value: k.gelu(x) };
    const [gate, gateSlope]: [Matrix, (() => Matrix)?] = GATES[name](k, x);
    const slope = tracked && gateSlope ? k.add(gate, k.multiply(x, gateSlope())) : gate;
    return { value: k.multiply(x, gate), saved: [slope], backward: (dy) => [k.multiply(dy, slope)] };
  });
}

/** Makes one op of a loop on typed arrays, such as the biaffine product. It runs on the CPU, so `remote` kernels avoid it. */
export function fused(inputs: Node[], compute: (arrays: Float32Array[]) => Fused): Node {
  return inputs[0].tape.record(inputs, (k) => {
    const { data, shape, backward } = compute(inputs.map((input) => input.data));
    return {
      value: { data, shape },
      backward: (dy) => backward(k.read(dy)).map((values, i) => k.load(inputs[i].rows, inputs[i].width, values)),
    };
  });
}

/** One direction of an LSTM. projections: [tokens, 4 x hidden]; weights: [hidden, 4 x hidden]. */
export function recur(projections: Node, weights: Node, lengths: readonly number[], reverse: boolean): Node {
  const [tokens, hidden] = [projections.rows, weights.rows];
  return projections.tape.record([projections, weights], (k) => {
    if (k.remote)
      return recurOnKernels(k, projections.matrix, k.reshape(weights.matrix, hidden, 4 * hidden), lengths, reverse);
    const recurrence = { weights: weights.data, hidden, lengths, reverse, heap: k.threads };
    const trace = lstmForward(recurrence, projections.data);
    return {
      value: { data: trace.outputs, shape: [tokens, hidden] },
      backward(dy) {
        const { gateGradients, previous } = lstmBackward(recurrence, trace, k.copyOut(dy));
        const gates = k.load(tokens, 4 * hidden, gateGradients);
        return [gates, k.product(k.load(tokens, hidden, previous), gates, { transposeA: true })];
      },
    };
  });
}
