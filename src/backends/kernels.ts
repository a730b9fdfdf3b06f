// All that a back end has to compute for toxspan's own steps. There is no gradient here: ops.ts writes those, once.
import type { MatrixHeap } from '../kernels/matrix-heap.js';
import type { Quantized } from '../kernels/quantize.js';

/** Float32 values, wherever the kernels keep them. Nothing changes a matrix. */
export interface Matrix {
  readonly rows: number;
  readonly width: number;
}

/** 0 runs down the rows, and 1 along them. */
export type Axis = 0 | 1;

/** `normalCdf` is the standard normal distribution's, and `step` is 1 above 0 and else 0. */
export type ElementFunction = 'exp' | 'logistic' | 'normalCdf' | 'rsqrt' | 'step';

export interface Product<M> {
  transposeA?: boolean;
  transposeB?: boolean;
  /** Both sides, and the result, are this many matrices one below another. */
  batches?: number;
  /** One row, added to each of the result's. */
  bias?: M;
}

/** The sizes of each of a product's batches. */
export function productShape(
  a: Matrix,
  b: Matrix,
  how: Product<Matrix>,
): [rows: number, inner: number, columns: number] {
  const { transposeA, transposeB, batches = 1 } = how;
  const columns = transposeB ? b.rows / batches : b.width;
  return transposeA ? [a.width, a.rows / batches, columns] : [a.rows / batches, a.width, columns];
}

/** The kernels of one pass. Only `read` has to wait for a result. */
export abstract class Kernels<M extends Matrix = Matrix> {
  /** The matrices that each `tidy` under way has made. */
  readonly #scopes: M[][] = [[]];

  /** The heap of the threads that share loops on the CPU, if there are any. */
  threads: MatrixHeap | undefined;

  /** From values that it must not change, or from a function that writes them. */
  abstract load(rows: number, width: number, values: Float32Array | ((target: Float32Array) => void)): M;
  /** Lasts until the next kernel is called, and must not be changed. */
  abstract read(x: M): Float32Array;
  /** Freeing twice is harmless. */
  abstract free(x: M): void;
  /** Shares the values, but is freed on its own. */
  abstract reshape(x: M, rows: number, width: number): M;
  abstract product(a: M, b: M, how: Product<M>): M;
  /** Kernels without it are given the weights as floats. */
  quantizedProduct?(x: M, weights: Quantized, how: Pick<Product<M>, 'transposeB' | 'bias'>): M;
  /** These three do a whole op at once, where it needs no gradient. Kernels without them are given the op's steps. */
  normalize?(x: M, gain: M, bias: M | undefined, epsilon: number): M;
  gelu?(x: M): M;
  /** Scaled dot-product attention of each head, within windows of these lengths that lie one below another. */
  attention?(queries: M, keys: M, values: M, lengths: readonly number[], heads: number): M;
  /** `b` has the shape of `a`, or is one row, one column or one number. */
  abstract add(a: M, b: M | number): M;
  abstract multiply(a: M, b: M | number): M;
  /** One row for axis 0, and one column for axis 1. */
  abstract sum(x: M, axis: Axis): M;
  abstract map(x: M, name: ElementFunction): M;
  /** Of each row. */
  abstract softmax(x: M): M;
  /** Row i is row picks[i] of x, or zeros for -1. */
  abstract gather(x: M, picks: Int32Array): M;
  /** Adds row i of x to row picks[i] of `rows` rows of zeros, unless that is -1. */
  abstract scatter(x: M, picks: Int32Array, rows: number): M;
  abstract concat(parts: M[], axis: Axis): M;
  abstract slice(x: M, axis: Axis, from: number, size: number): M;

  /** `read`, for a caller that keeps the values. They must still not be changed. */
  copyOut(x: M): Float32Array {
    return this.read(x).slice();
  }

  /** Whether values are far from ordinary memory, as on a GPU, so that no op should read them in mid-pass. */
  get remote(): boolean {
    return false;
  }

  /** Every kernel passes its result through this. */
  protected made(x: M): M {
    this.#scopes[this.#scopes.length - 1].push(x);
    return x;
  }

  /** Frees the matrices that `work` makes, but for those that it returns. */
  tidy(work: () => (M | undefined)[] | 'all'): void {
    const made: M[] = [];
    let keep: ReturnType<typeof work> = [];
    this.#scopes.push(made);
    try {
      keep = work();
    } finally {
      this.#scopes.pop();
      for (const x of made) {
        if (keep === 'all' || keep.includes(x)) this.made(x);
        else this.free(x);
      }
    }
  }

  /** The matrix that `make` makes last, which outlasts every `tidy` and the pass. The caller frees it. */
  keep(make: () => M): M {
    const made: M[] = [];
    let kept: M | undefined;
    this.#scopes.push(made);
    try {
      kept = make();
      return kept;
    } finally {
      this.#scopes.pop();
      for (const x of made) if (x !== kept) this.free(x);
    }
  }

  /** Ends the pass. Closing twice is harmless. */
  close(): void {
    for (const scope of this.#scopes) for (const x of scope.splice(0)) this.free(x);
  }
}
