// The plain twin of the LSTM kernel, one sequence at a time.
import { logistic } from './logistic.js';

interface Cell {
  weights: Float32Array;
  hidden: number;
  reverse: boolean;
}

type Trace = Record<'outputs' | 'gates' | 'cells', Float32Array>;

/** `schedule` has each sequence's length and the token that it is entered at. */
export function plainForward(
  { weights, hidden, reverse }: Cell,
  schedule: number[][],
  projections: Float32Array,
): Trace {
  const width = 4 * hidden;
  const step = reverse ? -hidden : hidden;
  const gates = new Float32Array(projections.length);
  const cells = new Float32Array(gates.length / 4);
  const outputs = new Float32Array(gates.length / 4);
  const sums = new Float64Array(width);
  for (const [length, entry] of schedule) {
    for (let time = 0, row = entry * hidden; time < length; time++, row += step) {
      sums.set(projections.subarray(4 * row, 4 * row + width));
      for (let k = 0; time > 0 && k < hidden; k++) {
        const state = outputs[row - step + k];
        for (let j = 0; j < width; j++) sums[j] += state * weights[k * width + j];
      }
      for (let j = 0; j < width; j++)
        sums[j] = j >= 2 * hidden && j < 3 * hidden ? Math.tanh(sums[j]) : logistic(sums[j]);
      gates.set(sums, 4 * row);
      for (let j = 0; j < hidden; j++) {
        cells[row + j] = sums[j] * sums[2 * hidden + j] + (time > 0 ? sums[hidden + j] * cells[row - step + j] : 0);
        outputs[row + j] = sums[3 * hidden + j] * Math.tanh(cells[row + j]);
      }
    }
  }
  return { outputs, gates, cells };
}

/** Returns the gradient of the projections. */
export function plainBackward(
  { weights, hidden, reverse }: Cell,
  schedule: number[][],
  { gates, cells }: Trace,
  byOutputs: Float32Array,
): Float32Array {
  const width = 4 * hidden;
  const step = reverse ? -hidden : hidden;
  const deltas = new Float32Array(gates.length);
  const carried = new Float64Array(hidden);
  for (const [length, entry] of schedule) {
    carried.fill(0);
    for (let time = length - 1, row = entry * hidden + time * step; time >= 0; time--, row -= step) {
      for (let j = 0, at = 4 * row; j < hidden; j++, at++) {
        let byState = byOutputs[row + j];
        for (let k = 0; time < length - 1 && k < width; k++)
          byState += weights[j * width + k] * deltas[4 * (row + step) + k];
        const [input, forget, update, output] = [
          gates[at],
          gates[at + hidden],
          gates[at + 2 * hidden],
          gates[at + 3 * hidden],
        ];
        const squashed = Math.tanh(cells[row + j]);
        const byCell = carried[j] + byState * output * (1 - squashed * squashed);
        deltas[at] = byCell * update * input * (1 - input);
        deltas[at + hidden] = time > 0 ? byCell * cells[row - step + j] * forget * (1 - forget) : 0;
        deltas[at + 2 * hidden] = byCell * input * (1 - update * update);
        deltas[at + 3 * hidden] = byState * squashed * output * (1 - output);
        carried[j] = byCell * forget;
      }
    }
  }
  return deltas;
}
