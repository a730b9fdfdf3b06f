// Dropout on typed arrays, with a byte a value to remember it by.
import { passBack, type Rows, type Run, record } from './tape.js';

/** Zeroes or scales each value in place, and returns the same array. Each call drops the same places. */
export type Mask = (values: Float32Array) => Float32Array;

export function drawMask({ random }: Run, size: number, rate: number): Mask | undefined {
  if (!random || rate === 0) return undefined;
  const kept = new Uint8Array(size + 1);
  const threshold = Math.min(Math.round(rate * 65536), 65535);
  // A step needs millions of draws, so an inlined xorshift gives two a round.
  let state = (random() * 2 ** 32) | 1;
  for (let i = 0; i < size; i += 2) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    kept[i] = (threshold - 1 - (state & 65535)) >>> 31;
    kept[i + 1] = (threshold - 1 - (state >>> 16)) >>> 31;
  }
  const scale = 65536 / (65536 - threshold);
  return (values) => applyMask(values, kept, scale);
}

function applyMask(values: Float32Array, kept: Uint8Array, scale: number): Float32Array {
  for (let i = 0; i < values.length; i++) values[i] *= kept[i] * scale;
  return values;
}

/** Overwrites `x`. */
export function dropout(run: Run, x: Rows, rate: number): Rows {
  const mask = drawMask(run, x.data.length, rate);
  return mask ? record(run, mask(x.data), x.width, (gradient) => passBack(x, mask(gradient))) : x;
}
