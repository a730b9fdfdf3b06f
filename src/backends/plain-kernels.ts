// The kernels on WebAssembly SIMD, or on its plain twins.
import type { Block } from '../kernels/heap.js';
import { type Call, type KernelName, type MatrixHeap, matrixHeap } from '../kernels/matrix-heap.js';
import type { Quantized } from '../kernels/quantize.js';
import { plainQuantizedProduct } from '../kernels/quantized-plain.js';
import { padded } from '../kernels/wasm.js';
import { type Axis, type ElementFunction, Kernels, type Matrix, type Product, productShape } from './kernels.js';

interface Held extends Matrix {
  /** Undefined once freed. */
  shared?: { block: Block; users: number };
}

/** The work of reading and writing one value, against that of one multiplication in a product. */
const VALUE = 8;
const ROWS = 8;

const blockOf = (x?: Held): Block | undefined => x?.shared?.block;

/** What lies from a place in a matrix on. */
function from(x: Held, offset: number): Block {
  const { size, at, own } = blockOf(x) as Block;
  return { size: size - offset, at: at + 4 * offset, own: own?.subarray(offset) };
}

/** The kernel reads a row for each output, so weights that have a row for each input are turned, once. */
const turned = new WeakMap<Quantized, Int8Array>();

function byOutput(weights: Quantized): Int8Array {
  const { values, scales } = weights;
  const [inputs, outputs] = [scales.length, values.length / scales.length];
  const result = turned.get(weights) ?? new Int8Array(values.length);
  if (turned.has(weights)) return result;
  for (let k = 0, at = 0; k < inputs; k++) for (let j = 0; j < outputs; j++) result[j * inputs + k] = values[at++];
  turned.set(weights, result);
  return result;
}

export class PlainKernels extends Kernels<Held> {
  #opened: MatrixHeap | undefined;
  /** The last rows that were rounded, since queries, keys and values share theirs. */
  #rounded: { of: Held; by?: Quantized; rows: Held } | undefined;

  constructor(threads?: MatrixHeap) {
    super();
    this.threads = threads;
  }

  /** A pass that needs no kernel, such as the linear model's prediction, starts no WebAssembly. */
  get #heap(): MatrixHeap {
    this.#opened ??= this.threads ?? matrixHeap();
    return this.#opened;
  }

  #empty(rows: number, width: number): Held {
    return this.made({ rows, width, shared: { block: this.#heap.allocate(rows * width), users: 1 } });
  }

  /** Fills `out`, and returns it. */
  #call(name: KernelName, out: Held, inputs: (Held | undefined)[], ...sizes: number[]): Held {
    this.#heap.call(name, [out, ...inputs].map(blockOf), ...sizes);
    return out;
  }

  /**
   * The same, with the items from 0 to `count` shared among the threads. No result depends on how they are shared.
   * `work` is an item's, or 0 where the items must stay together.
   */
  #share(name: KernelName, out: Held, count: number, work: number, call: (first: number, size: number) => Call): Held {
    const shares = this.#heap.shares(count, work);
    this.#heap.callAll(
      name,
      shares.map(([first, size]) => call(first, size)),
    );
    return out;
  }

  /** Shares out the rows, unless a row's last vector would spill into another thread's. */
  #byRows(name: KernelName, out: Held, work: number, call: (first: number, rows: number) => Call): Held {
    return this.#share(name, out, out.rows, out.width % 4 ? 0 : work * out.width, call);
  }

  /** Shares out the values, in whole vectors. */
  #byValues(name: KernelName, out: Held, call: (first: number, size: number) => Call): Held {
    const size = out.rows * out.width;
    return this.#share(name, out, Math.ceil(size / 4), 4 * VALUE, (first, count) =>
      call(4 * first, Math.min(4 * count, size - 4 * first)),
    );
  }

  /** Integers, in a matrix's room. */
  #integers(picks: Int32Array): Held {
    return this.load(1, picks.length, ({ buffer, byteOffset }) => new Int32Array(buffer, byteOffset).set(picks));
  }

  load(rows: number, width: number, values: Float32Array | ((target: Float32Array) => void)): Held {
    const out = this.#empty(rows, width);
    if (typeof values === 'function') values(this.read(out));
    else this.read(out).set(values);
    return out;
  }

  read(x: Held): Float32Array {
    return this.#heap.view(blockOf(x) as Block).subarray(0, x.rows * x.width);
  }

  free(x: Held): void {
    if (x === this.#rounded?.of) this.#forgetRounded();
    if (x.shared && --x.shared.users === 0) this.#heap.free(x.shared.block);
    x.shared = undefined;
  }

  reshape({ shared }: Held, rows: number, width: number): Held {
    if (shared) shared.users++;
    return this.made({ rows, width, shared });
  }

  product(a: Held, b: Held, how: Product<Held>): Held {
    const { transposeA = false, transposeB = false, batches = 1, bias } = how;
    const [rows, inner, columns] = productShape(a, b, how);
    const out = this.#empty(batches * rows, columns);
    const room = (): Block | undefined => blockOf(this.#empty(inner, padded(columns)));
    const call = (first: Block[], count: number, some: number, packed?: Block): Call => {
      const work = blockOf(this.#empty(some, +transposeA * inner + (columns % 16 && padded(columns))));
      const sizes = [count, some, inner, columns, +transposeA, +transposeB, a.width, packed ? 1 : 0];
      return [[...first, blockOf(bias), packed ?? room(), work], ...sizes];
    };
    if (batches > 1) {
      return this.#share('product', out, batches, rows * inner * columns, (first, count) =>
        call(
          [from(out, first * rows * columns), from(a, first * rows * inner), from(b, first * inner * columns)],
          count,
          rows,
        ),
      );
    }
    const packed = room();
    const shared = this.#heap.holds([packed, blockOf(b)]) ? packed : undefined;
    if (shared) this.#heap.pack(shared, from(b, 0), inner, columns, transposeB);
    // Each thread reads all of b, which pays only for several rows at a time.
    return this.#share('product', out, Math.ceil(rows / ROWS), ROWS * inner * columns, (first, count) => {
      const [top, some] = [ROWS * first, Math.min(ROWS * count, rows - ROWS * first)];
      return call([from(out, top * columns), from(a, transposeA ? top : top * inner), from(b, 0)], 1, some, shared);
    });
  }

  #forgetRounded(): void {
    if (this.#rounded) this.free(this.#rounded.rows);
    this.#rounded = undefined;
  }

  /** x as the kernel `quantizedProduct` takes it, if there is room. `by` are weights whose scales go with the inputs. */
  #round(x: Held, by?: Quantized): Held | undefined {
    if (this.#rounded?.of === x && this.#rounded.by === by) return this.#rounded.rows;
    this.#forgetRounded();
    const rows = this.keep(() => this.#empty(Math.ceil(x.rows / 4), 4 + 2 * padded(x.width)));
    const factors = blockOf(by && this.load(1, x.width, by.scales));
    this.#rounded = { of: x, by, rows };
    if (!this.#heap.holds([blockOf(rows), blockOf(x), factors])) return void this.#forgetRounded();
    return this.#share('roundRows', rows, rows.rows, 4 * VALUE * x.width, (first, count) => [
      [from(rows, first * rows.width), from(x, 4 * first * x.width), factors],
      Math.min(4 * count, x.rows - 4 * first),
      x.width,
    ]);
  }

  override quantizedProduct(x: Held, weights: Quantized, { transposeB, bias }: Product<Held>): Held {
    const bytes = transposeB ? weights.values : byOutput(weights);
    const [factors, scales] = transposeB ? [undefined, weights.scales] : [weights.scales];
    const columns = bytes.length / x.width;
    const at = this.#heap.keep(bytes);
    const out = this.#empty(x.rows, columns);
    const rounded = this.#round(x, factors && weights);
    const shared = [out, rounded, scales && this.load(1, columns, scales), bias].map(blockOf);
    const calls = this.#heap.shares(Math.ceil(columns / 8), 8 * x.rows * x.width).map(([first, count]): Call => {
      const work = blockOf(this.#empty(1, 64 + 4 * padded(x.width)));
      return [[...shared, work], at ?? 0, x.rows, x.width, columns, 8 * first, Math.min(columns, 8 * (first + count))];
    });
    if (at && rounded && calls.every(([blocks]) => this.#heap.holds(blocks)))
      this.#heap.callAll('quantizedProduct', calls);
    else
      plainQuantizedProduct(this.read(out), this.read(x), bytes, x.width, {
        factors,
        scales,
        bias: bias && this.read(bias),
      });
    return out;
  }

  override normalize(x: Held, gain: Held, bias: Held | undefined, epsilon: number): Held {
    const out = this.#empty(x.rows, x.width);
    return this.#byRows('normalize', out, 2 * VALUE, (first, rows) => [
      [from(out, first * x.width), from(x, first * x.width), blockOf(gain), blockOf(bias)],
      rows,
      x.width,
      epsilon,
    ]);
  }

  override gelu(x: Held): Held {
    return this.map(x, 'gelu');
  }

  override attention(queries: Held, keys: Held, values: Held, lengths: readonly number[], heads: number): Held {
    const { rows, width } = queries;
    const [out, size] = [this.#empty(rows, width), width / heads];
    let top = 0;
    for (const length of lengths) {
      this.tidy(() => [
        this.#share('attention', out, heads, 2 * length * length * size, (first, count) => {
          const work = blockOf(this.#empty(2 * padded(length + 16), padded(size + 16)));
          const starts = [out, queries, keys, values].map((each) => from(each, top * width + first * size));
          return [[...starts, work], length, width, size, count];
        }),
      ]);
      top += length;
    }
    return out;
  }

  #combine(a: Held, other: Held | number, times: boolean): Held {
    const b = typeof other === 'number' ? this.load(1, 1, (target) => target.fill(other)) : other;
    const out = this.#empty(a.rows, a.width);
    const alike = b.rows * b.width === a.rows * a.width;
    if (alike || b.rows * b.width === 1) {
      return this.#byValues('combine', out, (first, size) => [
        [from(out, first), from(a, first), from(b, alike ? first : 0)],
        1,
        size,
        +!alike,
        +times,
      ]);
    }
    const column = b.width === 1;
    return this.#byRows('combine', out, VALUE, (first, rows) => [
      [from(out, first * a.width), from(a, first * a.width), from(b, column ? first : 0)],
      rows,
      a.width,
      +column,
      +times,
    ]);
  }

  add(a: Held, b: Held | number): Held {
    return this.#combine(a, b, false);
  }

  multiply(a: Held, b: Held | number): Held {
    return this.#combine(a, b, true);
  }

  sum(x: Held, axis: Axis): Held {
    return this.#call('sum', axis ? this.#empty(x.rows, 1) : this.#empty(1, x.width), [x], x.rows, x.width, axis);
  }

  map(x: Held, name: ElementFunction | 'gelu'): Held {
    const out = this.#empty(x.rows, x.width);
    return this.#byValues(name, out, (first, size) => [[from(out, first), from(x, first)], size]);
  }

  softmax(x: Held): Held {
    const out = this.#empty(x.rows, x.width);
    return this.#byRows('softmax', out, VALUE, (first, rows) => [
      [from(out, first * x.width), from(x, first * x.width)],
      rows,
      x.width,
    ]);
  }

  gather(x: Held, picks: Int32Array): Held {
    return this.#call('gather', this.#empty(picks.length, x.width), [x, this.#integers(picks)], picks.length, x.width);
  }

  scatter(x: Held, picks: Int32Array, rows: number): Held {
    return this.#call('scatter', this.#empty(rows, x.width), [x, this.#integers(picks)], picks.length, x.width, rows);
  }

  concat(parts: Held[], axis: Axis): Held {
    const total = parts.reduce((sum, part) => sum + (axis ? part.width : part.rows), 0);
    const out = axis ? this.#empty(parts[0].rows, total) : this.#empty(total, parts[0].width);
    let to = 0;
    for (const part of parts) {
      this.#call('copy', out, [part], part.rows, part.width, to, out.width, 0, part.width);
      to += axis ? part.width : part.rows * part.width;
    }
    return out;
  }

  slice(x: Held, axis: Axis, first: number, size: number): Held {
    const out = axis ? this.#empty(x.rows, size) : this.#empty(size, x.width);
    return this.#call('copy', out, [x], out.rows, out.width, 0, out.width, axis ? first : first * x.width, x.width);
  }
}
