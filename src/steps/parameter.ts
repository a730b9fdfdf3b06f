// A step's weights, with the gradient that the current batch has gathered for them.
import type { Backend, Floats } from '../backends/backend.js';

/**
 * The gradient of the listed rows, packed. A dense gradient is one row of the parameter's whole size.
 * @internal
 */
export interface Touched {
  rows: Int32Array;
  width: number;
  values: Float32Array;
}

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

  constructor(
    readonly name: string,
    readonly data: Float32Array,
    readonly shape: number[],
    /** Training can give each group a learning rate of its own. */
    readonly group: string,
    readonly trainable: boolean,
    /** Used when training is given no rate. */
    readonly learningRate = 1e-3,
  ) {
    this.rowWidth = shape.slice(1).reduce((a, b) => a * b, 1);
  }

  /** Brings the weights into a pass, so that their gradient comes back here. */
  on<Value>(backend: Backend<Value>): Value {
    return backend.input(this, this.trainable ? (gradient) => this.addGradient(gradient) : undefined);
  }

  /** Adds `factor` times a gradient of the parameter's whole shape. */
  addGradient(gradient: ArrayLike<number>, factor = 1): void {
    const first = !this.#dense && this.#used === 0;
    if (!this.#dense) {
      const size = this.data.length;
      if (this.#used > 0 || this.#values.length < size) this.#values = this.gradient;
      this.#forgetRows();
      this.#dense = true;
    }
    const total = this.#values;
    if (first && factor === 1) total.set(gradient);
    else for (let i = 0, size = this.data.length; i < size; i++) total[i] += factor * gradient[i];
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
    const width = this.#dense ? this.data.length : this.rowWidth;
    return { rows, width, values: this.#values.subarray(0, rows.length * width) };
  }

  /** A copy of the gradient gathered since the last update, in the parameter's shape. */
  get gradient(): Float32Array<ArrayBuffer> {
    const { rows, width, values } = this.touched;
    const whole = new Float32Array(this.data.length);
    for (const [i, row] of rows.entries()) whole.set(values.subarray(i * width, (i + 1) * width), row * width);
    return whole;
  }

  /** @internal */
  clearGradient(): void {
    this.touched.values.fill(0);
    this.#forgetRows();
    this.#dense = false;
  }
}
