// The layers of a small network that runs again and again, on a SIMD kernel or its plain twin. Its weights and values
// stay in one memory, so a run copies nothing.

import { heapFor } from './heap.js';
import { binary } from './layer.generated.js';
import type { Floats } from './scores.js';
import { type Exports, padded } from './wasm.js';

/**
 * Makes some rows of `out` max(floor, out + weights × x). Both places are in `memory`. A row of x starts every `step`
 * values, and one of `out` every `padded(outputs)`.
 */
export type Layer = (out: number, x: number, step: number, rows: number, floor: number) => void;

type Name = 'layer' | 'repeat' | 'pack' | 'highest';

export class LayerMemory {
  readonly memory: Float32Array;
  readonly #kernel: Exports<Name> | undefined;
  #used = 0;

  /** `size` is at least the values that are reserved, and twice the weights with their outputs padded. */
  constructor(size: number) {
    const heap = heapFor<Name>(binary)();
    const { at, own } = heap.allocate(size);
    this.#kernel = own ? undefined : heap.exports;
    this.memory = own ?? heap.f32;
    this.#used = at / 4;
  }

  /** The place of some zeros, or of a copy of these values. */
  reserve(values: number | Float32Array): number {
    const at = this.#used;
    this.#used += padded(typeof values === 'number' ? values : values.length);
    if (typeof values !== 'number') this.memory.set(values, at);
    return at;
  }

  /** Writes one row again and again. `columns` is a multiple of 4. */
  repeat(out: number, row: number, rows: number, columns: number): void {
    if (this.#kernel) return void this.#kernel.repeat(4 * out, 4 * row, rows, 4 * columns);
    for (let i = 0; i < rows; i++) this.memory.copyWithin(out + i * columns, row, row + columns);
  }

  /** Writes the highest value of each column of x. `columns` is a multiple of 4. */
  highest(out: number, x: number, step: number, rows: number, columns: number): void {
    if (this.#kernel) return void this.#kernel.highest(4 * out, 4 * x, 4 * step, rows, columns);
    const { memory } = this;
    memory.fill(-Infinity, out, out + columns);
    for (let row = 0; row < rows; row++)
      for (let i = 0; i < columns; i++) memory[out + i] = Math.max(memory[out + i], memory[x + row * step + i]);
  }

  /** weights: [outputs, inputs]. */
  layer({ data, shape: [outputs, inputs] }: Floats): Layer {
    const kernel = this.#kernel;
    if (kernel) {
      const packed = 4 * this.reserve(inputs * padded(outputs));
      kernel.pack(packed, 4 * this.reserve(data), inputs, outputs, 1);
      return (out, x, step, rows, floor) =>
        kernel.layer(4 * out, 4 * x, 4 * step, packed, rows, inputs, outputs, floor);
    }
    const { memory } = this;
    return (out, x, step, rows, floor) => {
      for (let row = 0; row < rows; row++, x += step, out += padded(outputs)) {
        for (let unit = 0, at = 0; unit < outputs; unit++) {
          let sum = memory[out + unit];
          for (let i = 0; i < inputs; i++) sum += data[at++] * memory[x + i];
          memory[out + unit] = Math.max(sum, floor);
        }
      }
    };
  }
}
