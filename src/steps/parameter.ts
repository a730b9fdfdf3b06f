// A step's weights, with the gradient that the current batch has gathered for them.

import type { Backend, Floats } from '../backends/backend.js';
import { Device } from '../backends/device.js';
import { DeviceWeights, type Gradient } from '../backends/device-weights.js';
import { type Node, Tape } from '../backends/tape.js';
import { type Quantized, restore, restoreRow } from '../kernels/quantize.js';

/**
 * The gradient of the listed rows, packed. A dense gradient is one row of the parameter's whole size.
 * @internal
 */
export interface Touched {
  rows: Int32Array;
  width: number;
  values: Float32Array;
}

function spread({ rows, width, values }: Touched, size: number): Float32Array<ArrayBuffer> {
  const whole = new Float32Array(size);
  for (const [i, row] of rows.entries()) whole.set(values.subarray(i * width, (i + 1) * width), row * width);
  return whole;
}

/** A step's weights, with the gradient that a pass gathers for them. */
export class Parameter implements Floats {
  /** The gradient, packed: `#used` rows in the order of `#rows`, or the whole shape once `#dense`. */
  #values = new Float32Array(0);
  #rows = new Int32Array(0);
  #used = 0;
  /** For each row, 1 more than its place in `#rows`, or 0. */
  #places: Int32Array | undefined;
  #dense = false;
  /** Values in one row: all axes but the first. */
  readonly rowWidth: number;
  /** @internal */
  readonly size: number;
  declare readonly data: Float32Array;
  #floats: Float32Array | Quantized;
  /**
   * Set once toxspan's ops have used the weights on a device. They then stay there until `data` is asked for.
   * @internal
   */
  onDevice: DeviceWeights | undefined;
  /**
   * The weights as bytes, if they were saved so. Ops read these, and `data` is made only if something else asks.
   * @internal
   */
  quantized: Quantized | undefined;

  constructor(
    readonly name: string,
    data: Float32Array | Quantized,
    readonly shape: number[],
    /** Training can give each group a learning rate of its own. */
    readonly group: string,
    readonly trainable: boolean,
    /** Used when training is given no rate. */
    readonly learningRate = 1e-3,
  ) {
    this.rowWidth = shape.slice(1).reduce((a, b) => a * b, 1);
    this.size = this.rowWidth * (shape[0] ?? 1);
    this.#floats = data;
    this.quantized = 'scales' in data ? data : undefined;
    Object.defineProperty(this, 'data', { enumerable: true, get: this.#data });
  }

  /** Whoever asks may change them, so a device gives up its copy. */
  #data(): Float32Array {
    this.onDevice?.release();
    return this.#inMemory();
  }

  #inMemory(): Float32Array {
    if ('scales' in this.#floats) this.#floats = restore(this.#floats);
    return this.#floats;
  }

  #weightsFor({ kernels }: Tape): DeviceWeights | undefined {
    if (!(kernels instanceof Device)) return undefined;
    const [rows, width] = this.shape.length > 1 ? [this.shape[0], this.rowWidth] : [1, this.size];
    this.onDevice ??= new DeviceWeights(() => this.#inMemory(), rows, width);
    return this.onDevice;
  }

  /** Brings the weights into a pass, so that their gradient comes back here. */
  on<Value>(backend: Backend<Value>): Value;
  /**
   * For toxspan's ops, in any shape of their size.
   * @internal
   */
  on(tape: Tape, shape?: number[]): Node;
  on(pass: Backend | Tape, shape = this.shape): unknown {
    const onGradient = this.trainable ? (gradient: Float32Array) => this.addGradient(gradient) : undefined;
    if (!(pass instanceof Tape)) return pass.input(this, onGradient);
    return this.#weightsFor(pass)?.read(pass, this.trainable, shape) ?? pass.input(this, onGradient, shape);
  }

  /**
   * Brings rows of a table into a pass, as [ids, width]. Only those rows get a gradient.
   * @internal
   */
  rows<Value>(pass: Pick<Backend<Value>, 'input'>, ids: ArrayLike<number>): Value {
    const onDevice = pass instanceof Tape && this.#weightsFor(pass)?.gather(pass, this.trainable, Int32Array.from(ids));
    if (onDevice) return onDevice as Value;
    const { rowWidth: width, quantized } = this;
    const table = quantized ?? this.data;
    const data = new Float32Array(ids.length * width);
    for (let i = 0; i < ids.length; i++) {
      if ('scales' in table) restoreRow(table, ids[i], data, i * width);
      else data.set(table.subarray(ids[i] * width, (ids[i] + 1) * width), i * width);
    }
    const scatter = (gradient: Float32Array): void => {
      for (let i = 0; i < ids.length; i++) this.addRowGradient(ids[i], gradient, i * width);
    };
    return pass.input({ data, shape: [ids.length, width] }, this.trainable ? scatter : undefined);
  }

  /** Adds `factor` times a gradient of the parameter's whole shape. */
  addGradient(gradient: ArrayLike<number>, factor = 1): void {
    const first = !this.#dense && this.#used === 0;
    if (!this.#dense) {
      if (this.#used > 0 || this.#values.length < this.size) this.#values = spread(this.touched, this.size);
      this.#forgetRows();
      this.#dense = true;
    }
    const total = this.#values;
    if (first && factor === 1) total.set(gradient);
    else for (let i = 0, size = this.size; i < size; i++) total[i] += factor * gradient[i];
  }

  /** Adds the gradient of one row, read from `source` at `offset`. Only such rows are then updated. */
  addRowGradient(row: number, source: Float32Array, offset: number, factor = 1): void {
    const width = this.rowWidth;
    this.#places ??= new Int32Array(this.shape[0]);
    const at = width * (this.#dense ? row : (this.#places[row] || this.#place(row, this.#places)) - 1);
    const total = this.#values;
    for (let i = 0; i < width; i++) total[at + i] += factor * source[offset + i];
  }

  #place(row: number, places: Int32Array): number {
    if (this.#used === this.#rows.length) {
      const rows = new Int32Array(Math.min(this.shape[0], 2 * this.#used + 64));
      const values = new Float32Array(rows.length * this.rowWidth);
      rows.set(this.#rows);
      values.set(this.touched.values);
      this.#rows = rows;
      this.#values = values;
    }
    this.#rows[this.#used++] = row;
    places[row] = this.#used;
    return this.#used;
  }

  #forgetRows(): void {
    const rows = this.#rows;
    const places = this.#places as Int32Array;
    for (let i = this.#used - 1; i >= 0; i--) places[rows[i]] = 0;
    this.#used = 0;
  }

  /** @internal */
  get touched(): Touched {
    const rows = this.#dense ? new Int32Array(1) : this.#rows.subarray(0, this.#used);
    const width = this.#dense ? this.size : this.rowWidth;
    return { rows, width, values: this.#values.subarray(0, rows.length * width) };
  }

  /** A copy of the gradient gathered since the last update, in the parameter's shape. */
  get gradient(): Float32Array<ArrayBuffer> {
    const { onDevice, size } = this;
    const whole = spread(this.touched, size);
    onDevice?.holder?.within((k) => {
      const { picks, values } = onDevice.gradient(k);
      const slopes = k.read(picks ? k.scatter(values, picks, onDevice.rows) : values);
      for (let i = 0; i < size; i++) whole[i] += slopes[i];
    });
    return whole;
  }

  /**
   * If a device holds any of the gradient, moves all of it there, and returns it.
   * @internal
   */
  settleGradient(k: Device): Gradient | undefined {
    const { onDevice, touched } = this;
    if (!onDevice?.holder) return undefined;
    if (touched.rows.length > 0) {
      onDevice.addGradient(k, { values: k.load(onDevice.rows, onDevice.width, spread(touched, this.size)) });
      this.#clearInMemory();
    }
    return onDevice.settle(k);
  }

  /**
   * Weights that were saved as bytes go on as floats. Frozen ones do too, as they would after a checkpoint.
   * @internal
   */
  startTraining(): void {
    this.clearGradient();
    this.quantized = undefined;
  }

  /** @internal */
  clearGradient(): void {
    this.onDevice?.clearGradient();
    this.#clearInMemory();
  }

  #clearInMemory(): void {
    this.touched.values.fill(0);
    this.#forgetRows();
    this.#dense = false;
  }
}
