// The LSTM recurrence over packed sequences, forward and backward. `hidden` is at least 4: where it is no multiple of
// 4, a row's last vector overlaps the one before, which is safe as no step reads what it writes.
// `schedule` has two integers a sequence, longest first: its length, and the token that it is entered at. `packed`
// holds the weights, and for the backward pass their transpose.
import { addProduct, paddedRow } from './gemm';
import { horner, sigmoid } from './math';

function tanh(x: v128): v128 {
  return horner(sigmoid(f32x4.add(x, x)), f32x4.splat(2), -1);
}

function times(a: v128, b: v128, c: v128): v128 {
  return f32x4.mul(f32x4.mul(a, b), c);
}

function tanhSlope(value: v128): v128 {
  return f32x4.sub(f32x4.splat(1), f32x4.mul(value, value));
}

function runningAt(time: i32, schedule: usize, batch: usize): usize {
  let count: usize = 0;
  while (count < batch && load<i32>(schedule + count * 8) > time) count++;
  return count;
}

/** Turns the projections in `gates` into the gates' values. `sums` and `states` have a row for each sequence. */
export function lstmForward(
  schedule: usize,
  packed: usize,
  gates: usize,
  cells: usize,
  outputs: usize,
  sums: usize,
  states: usize,
  hidden: usize,
  batch: usize,
  direction: i32,
): void {
  const width = hidden * 4;
  const step = paddedRow(4 * hidden);
  memory.fill(sums, 0, batch * step);
  for (let time = 0; time < load<i32>(schedule); time++) {
    const running = runningAt(time, schedule, batch);
    for (let row: usize = 0; row < running; row++) {
      const token = <usize>(load<i32>(schedule + row * 8, 4) + time * direction);
      memory.copy(sums + row * step, gates + token * 4 * width, 4 * width);
    }
    if (time) addProduct(sums, states, packed, running, hidden, 4 * hidden);
    for (let row: usize = 0; row < running; row++) {
      const token = <usize>(load<i32>(schedule + row * 8, 4) + time * direction);
      for (let next: usize = 0; next < width; next += 16) {
        const j = min(next, width - 16);
        const sum = sums + row * step + j;
        const gate = gates + token * 4 * width + j;
        const at = token * width + j;
        const input = inline.always(sigmoid(v128.load(sum)));
        const forget = inline.always(sigmoid(v128.load(sum + width)));
        const update = inline.always(tanh(v128.load(sum + 2 * width)));
        const output = inline.always(sigmoid(v128.load(sum + 3 * width)));
        const before = time ? v128.load(cells + at - <usize>direction * width) : f32x4.splat(0);
        const cell = f32x4.add(f32x4.mul(forget, before), f32x4.mul(input, update));
        const state = f32x4.mul(output, inline.always(tanh(cell)));
        v128.store(gate, input);
        v128.store(gate + width, forget);
        v128.store(gate + 2 * width, update);
        v128.store(gate + 3 * width, output);
        v128.store(cells + at, cell);
        v128.store(outputs + at, state);
        v128.store(states + row * width + j, state);
      }
    }
  }
}

/**
 * Turns the values in `gates` into the gradients of the projections. `deltas` has a row of those for each sequence;
 * `carried` has three padded rows for each: the gradient of the state, and that of the cell at odd and even times.
 */
export function lstmBackward(
  schedule: usize,
  packed: usize,
  gates: usize,
  cells: usize,
  byOutputs: usize,
  deltas: usize,
  carried: usize,
  hidden: usize,
  batch: usize,
  direction: i32,
): void {
  const width = hidden * 4;
  const step = paddedRow(hidden);
  const one = f32x4.splat(1);
  memory.fill(carried, 0, 3 * batch * step);
  for (let time = load<i32>(schedule) - 1; time >= 0; time--) {
    const running = runningAt(time, schedule, batch);
    const fromLater = carried + (1 + (time & 1)) * batch * step;
    const toEarlier = carried + (2 - (time & 1)) * batch * step;
    for (let row: usize = 0; row < running; row++) {
      const token = <usize>(load<i32>(schedule + row * 8, 4) + time * direction);
      for (let next: usize = 0; next < width; next += 16) {
        const j = min(next, width - 16);
        const gate = gates + token * 4 * width + j;
        const delta = deltas + row * 4 * width + j;
        const at = token * width + j;
        const input = v128.load(gate);
        const forget = v128.load(gate + width);
        const update = v128.load(gate + 2 * width);
        const output = v128.load(gate + 3 * width);
        const before = time ? v128.load(cells + at - <usize>direction * width) : f32x4.splat(0);
        const squashed = inline.always(tanh(v128.load(cells + at)));
        const byState = f32x4.add(v128.load(byOutputs + at), v128.load(carried + row * step + j));
        const byCell = f32x4.add(v128.load(fromLater + row * step + j), times(byState, output, tanhSlope(squashed)));
        v128.store(delta, times(f32x4.mul(byCell, update), input, f32x4.sub(one, input)));
        v128.store(delta + width, times(f32x4.mul(byCell, before), forget, f32x4.sub(one, forget)));
        v128.store(delta + 2 * width, times(byCell, input, tanhSlope(update)));
        v128.store(delta + 3 * width, times(f32x4.mul(byState, squashed), output, f32x4.sub(one, output)));
        v128.store(toEarlier + row * step + j, f32x4.mul(byCell, forget));
      }
      memory.copy(gates + token * 4 * width, deltas + row * 4 * width, 4 * width);
    }
    memory.fill(carried, 0, running * step);
    if (time) addProduct(carried, deltas, packed, running, 4 * hidden, hidden);
  }
}
