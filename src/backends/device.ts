// Kernels whose matrices can outlast a pass, so that weights, gradients and the optimiser's state stay with them.
import { after, type Later } from '../common/later.js';
import { Kernels, type Matrix } from './kernels.js';

/** How many constants one stretch of ops remembers, and how many values in all. */
const REMEMBERED = { constants: 256, values: 2 ** 24 };

export const OUT_OF_MEMORY = 'Use shorter texts or a smaller batchSize; in training, accumulate makes up for that';

/** Each stretch of ops has an instance of its own. Those of one `home` can use one another's matrices. */
export abstract class Device<M extends Matrix = Matrix> extends Kernels<M> {
  readonly home: Device<M>;
  readonly #constants = new Map<unknown, M>();
  #constantValues = 0;

  constructor(home?: Device<M>) {
    super();
    this.home = home ?? this;
    this.threads = home?.threads;
  }

  /** New kernels on the same device. The caller closes them. */
  abstract open(): Device<M>;
  abstract zeros(rows: number, width: number): M;
  /** a / (√b + epsilon) */
  abstract divideByRoot(a: M, b: M, epsilon: number): M;
  /** The table with row picks[i] replaced by row i of x. It may be changed in place, so it must not be read again. */
  abstract place(table: M, picks: Int32Array, x: M): M;

  /** a × x + b × y */
  blend(a: number, x: M, b: number, y: M): M {
    const first = a === 1 ? x : this.multiply(x, a);
    return b === 0 ? first : this.add(first, this.multiply(y, b));
  }

  /** One step of Adam: new values for the weights and their two running averages. It may free the old ones. */
  adam(slope: M, [weights, means, squares]: M[], stride: number, epsilon: number): M[] {
    const mean = this.blend(0.9, means, 0.1, slope);
    const square = this.blend(0.999, squares, 0.001, this.multiply(slope, slope));
    return [this.blend(1, weights, -stride, this.divideByRoot(mean, square, epsilon)), mean, square];
  }

  /** As [1, 1]. */
  sumOfSquares(x: M): M {
    return this.sum(this.sum(this.multiply(x, x), 1), 0);
  }

  /** What a device gives is a copy already. */
  override copyOut(x: M): Float32Array {
    return this.read(x);
  }

  /** `read`, for a caller that can wait. The values must not be changed. */
  fetch(x: M): Later<Float32Array> {
    return this.read(x);
  }

  /** Whether `fetch` gives promises, and `read` is slow or impossible. */
  get waits(): boolean {
    return false;
  }

  /** Whether its matrices have been lost. */
  get failed(): boolean {
    return false;
  }

  /** Runs kernels outside a pass, and frees what they made and did not `keep`. */
  within<T>(work: (kernels: Device<M>) => T): T {
    const kernels = this.open();
    try {
      return work(kernels);
    } finally {
      kernels.close();
    }
  }

  /** Adds up the items' matrices, of one number each, and fetches the sum. */
  total<T>(items: readonly T[], part: (kernels: Device<M>, item: T) => M | undefined): Later<number> {
    const fetched = this.within((k) => {
      let sum = k.zeros(1, 1);
      for (const item of items) {
        k.tidy(() => {
          const more = part(k, item);
          if (more) sum = k.add(sum, more);
          return [sum];
        });
      }
      return k.fetch(sum);
    });
    return after(fetched, ([value]) => value);
  }

  /** A number, a shape or a list of picks crosses to the device once, however many layers use it. */
  protected constant(key: unknown, make: () => M): M {
    let kept = this.#constants.get(key);
    if (!kept) {
      kept = this.keep(make);
      this.#constants.set(key, kept);
      this.#constantValues += kept.rows * kept.width;
    }
    return kept;
  }

  override tidy(work: Parameters<Kernels<M>['tidy']>[0]): void {
    if (this.#constants.size > REMEMBERED.constants || this.#constantValues > REMEMBERED.values) this.#forget();
    super.tidy(work);
  }

  #forget(): void {
    for (const kept of this.#constants.values()) this.free(kept);
    this.#constants.clear();
    this.#constantValues = 0;
  }

  override close(): void {
    this.#forget();
    super.close();
  }
}
