// A step's weights, with the gradient that the current batch has gathered for them.
import type { Backend, Floats } from '../backends/backend.js';

export class Parameter implements Floats {
  #gradient: Float32Array | undefined;
  #rows: number[] = [];
  #hasRow: Uint8Array | undefined;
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
    const total = this.gradient;
    this.#dense = true;
    for (let i = 0; i < total.length; i++) total[i] += factor * gradient[i];
  }

  /** Adds the gradient of one row, read from `source` at `offset`. Only such rows are then updated. */
  addRowGradient(row: number, source: Float32Array, offset: number, factor = 1): void {
    const total = this.gradient;
    this.#hasRow ??= new Uint8Array(this.shape[0]);
    if (!this.#hasRow[row]) {
      this.#hasRow[row] = 1;
      this.#rows.push(row);
    }
    const width = this.rowWidth;
    for (let i = 0, at = row * width; i < width; i++) total[at + i] += factor * source[offset + i];
  }

  /** @internal */
  get gradient(): Float32Array {
    this.#gradient ??= new Float32Array(this.data.length);
    return this.#gradient;
  }

  /**
   * Visits each half-open range of values that has a gradient.
   * @internal
   */
  forEachTouched(visit: (start: number, end: number) => void): void {
    if (this.#dense) visit(0, this.data.length);
    else for (const row of this.#rows) visit(row * this.rowWidth, (row + 1) * this.rowWidth);
  }

  /** @internal */
  clearGradient(): void {
    this.forEachTouched((start, end) => this.gradient.fill(0, start, end));
    for (const row of this.#rows) (this.#hasRow as Uint8Array)[row] = 0;
    this.#rows = [];
    this.#dense = false;
  }
}
