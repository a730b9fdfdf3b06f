// The kernels on WebAssembly SIMD, or on its plain twins.
import { type Block, Heap, type KernelName } from '../kernels/heap.js';
import type { Quantized } from '../kernels/quantize.js';
import { padded } from '../kernels/wasm.js';
import { type Axis, type ElementFunction, Kernels, type Matrix, type Product, productShape } from './kernels.js';

interface Held extends Matrix {
  /** Undefined once freed. */
  shared?: { block: Block; users: number };
}

const blockOf = (x?: Held): Block | undefined => x?.shared?.block;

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
  #opened: Heap | undefined;

  /** A pass that needs no kernel, such as the linear model's prediction, starts no WebAssembly. */
  get #heap(): Heap {
    this.#opened ??= new Heap();
    return this.#opened;
  }

  #empty(rows: number, width: number, size = rows * width): Held {
    return this.made({ rows, width, shared: { block: this.#heap.allocate(size), users: 1 } });
  }

  /** Fills `out`, and returns it. */
  #call(name: KernelName, out: Held, inputs: (Held | undefined)[], ...sizes: number[]): Held {
    this.#heap.call(name, [out, ...inputs].map(blockOf), ...sizes);
    return out;
  }

  /** Integers, in a matrix's room. */
  #bytes({ buffer, byteOffset, byteLength }: Int8Array | Int32Array, spare = 0): Held {
    return this.load(1, Math.ceil((byteLength + spare) / 4), (target) =>
      new Uint8Array(target.buffer, target.byteOffset, byteLength).set(new Uint8Array(buffer, byteOffset, byteLength)),
    );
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
    const out = this.#empty(batches * rows, columns, rows * ((batches - 1) * columns + padded(columns)));
    const work = this.#empty(inner, padded(columns) + (transposeA ? rows : 0));
    return this.#call('product', out, [a, b, bias, work], batches, rows, inner, columns, +transposeA, +transposeB);
  }

  override quantizedProduct(x: Held, weights: Quantized, { transposeB, bias }: Product<Held>): Held {
    const { values, scales } = weights;
    const columns = values.length / x.width;
    const out = this.#empty(x.rows, columns);
    const bytes = this.#bytes(transposeB ? values : byOutput(weights), 4 * x.width);
    const inputs = [x, bytes, this.load(1, scales.length, scales), bias, this.#empty(1, 36 * (x.width + 8) + 128)];
    return this.#call('quantizedProduct', out, inputs, x.rows, x.width, columns, +!transposeB);
  }

  #combine(a: Held, other: Held | number, times: boolean): Held {
    const b = typeof other === 'number' ? this.load(1, 1, (target) => target.fill(other)) : other;
    const size = a.rows * a.width;
    const alike = b.rows * b.width === size;
    const [rows, width] = alike || b.rows * b.width === 1 ? [1, size] : [a.rows, a.width];
    return this.#call('combine', this.#empty(a.rows, a.width), [a, b], rows, width, +(!alike && b.width === 1), +times);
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

  map(x: Held, name: ElementFunction): Held {
    return this.#call(name, this.#empty(x.rows, x.width), [x], x.rows * x.width);
  }

  softmax(x: Held): Held {
    return this.#call('softmax', this.#empty(x.rows, x.width), [x], x.rows, x.width);
  }

  gather(x: Held, picks: Int32Array): Held {
    return this.#call('gather', this.#empty(picks.length, x.width), [x, this.#bytes(picks)], picks.length, x.width);
  }

  scatter(x: Held, picks: Int32Array, rows: number): Held {
    return this.#call('scatter', this.#empty(rows, x.width), [x, this.#bytes(picks)], picks.length, x.width, rows);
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

  slice(x: Held, axis: Axis, from: number, size: number): Held {
    const out = axis ? this.#empty(x.rows, size) : this.#empty(size, x.width);
    return this.#call('copy', out, [x], out.rows, out.width, 0, out.width, axis ? from : from * x.width, x.width);
  }

  override close(): void {
    this.#opened?.close();
    this.#opened = undefined;
  }
}
