// The memory of a WebAssembly instance, as every kernel uses it. Values stay inside from one call to the next, and their
// room is used again at once, so little is copied and nothing is left for the garbage collector.
import { attempt, type Exports, instantiate, PAGE_BYTES } from './wasm.js';

/** Room for `size` floats: at an address or, where WebAssembly has none, in an array of its own. */
export interface Block {
  size: number;
  at: number;
  own?: Float32Array;
}

/** The addresses from one up to another. */
export interface Stretch {
  from: number;
  to: number;
}

/** Address 0 stands for a block that is left out. */
export const WHOLE: Readonly<Stretch> = { from: 64, to: 2 ** 32 - 2 ** 16 };
/** A few such blocks would leave no room for the many small ones. */
const LARGEST_BYTES = 2 ** 29;
/** WebAssembly memory never shrinks, so a heap with more working room than this may be collected between jobs. */
const LASTING_BYTES = 2 ** 26;

/** Kernels may touch two vectors past a block's end. */
export const roomFor = (bytes: number): number => 64 * Math.ceil((bytes + 32) / 64);

export class Heap<Name extends string> {
  /** Views of the whole memory, which last until more room is asked for. */
  f32!: Float32Array;
  f64!: Float64Array;
  /** The free stretches, in order. */
  readonly #gaps: Stretch[];
  readonly #kept = new WeakMap<Int8Array, number>();
  #keptBytes = 0;
  #collected: FinalizationRegistry<Block> | undefined;
  /** Told, whenever it may have changed, whether the heap is too large to hold on to. */
  onSize: ((large: boolean) => void) | undefined;

  /** Without `exports`, every block is an array of its own. Threads that share a memory each have a `stretch` of it. */
  constructor(
    readonly exports?: Exports<Name>,
    stretch = WHOLE,
  ) {
    this.#gaps = [{ ...stretch }];
    this.#look();
  }

  #look(): void {
    const buffer = this.exports?.memory.buffer ?? new ArrayBuffer(0);
    this.f32 = new Float32Array(buffer);
    this.f64 = new Float64Array(buffer);
    this.onSize?.(buffer.byteLength - this.#keptBytes > LASTING_BYTES);
  }

  /** The first gap with room for so many bytes. */
  #gapFor(bytes: number): Stretch | undefined {
    const gap = this.#gaps.find(({ from, to }) => to - from >= bytes);
    if (!gap || gap.from + bytes <= this.f32.byteLength) return gap;
    const end = Math.min(gap.to, gap.from + bytes + (gap.from + bytes - this.#keptBytes) / 4);
    const pages = Math.ceil((end - this.f32.byteLength) / PAGE_BYTES);
    if (attempt(() => this.exports?.memory.grow(pages)) === undefined) return undefined;
    this.#look();
    return gap;
  }

  #take(bytes: number): number | undefined {
    const gap = bytes > LARGEST_BYTES ? undefined : this.#gapFor(bytes);
    if (!gap) return undefined;
    gap.from += bytes;
    return gap.from - bytes;
  }

  /** The block's values are whatever was there. */
  allocate(size: number): Block {
    const at = this.#take(roomFor(4 * size));
    return at === undefined ? { size, at: 0, own: new Float32Array(size) } : { size, at };
  }

  free({ size, at, own }: Block): void {
    if (own) return;
    const gaps = this.#gaps;
    const gap = { from: at, to: at + roomFor(4 * size) };
    let next = gaps.findIndex(({ from }) => from > at);
    if (gaps[next].from === gap.to) gap.to = gaps.splice(next, 1)[0].to;
    if (gaps[next - 1]?.to === at) gap.from = gaps.splice(--next, 1)[0].from;
    gaps.splice(next, 0, gap);
  }

  /** The addresses of arrays of these sizes in bytes, which need no freeing and last until more room is asked for. */
  borrow(...sizes: number[]): number[] | undefined {
    let bytes = 0;
    for (const size of sizes) bytes += roomFor(size);
    let end = this.#gapFor(bytes)?.from as number;
    if (end === undefined) return undefined;
    return sizes.map((size) => {
      end += roomFor(size);
      return end - roomFor(size);
    });
  }

  /** The address of weights that never change. Unless they lie in this memory, a copy stays until they are collected. */
  keep(weights: Int8Array): number | undefined {
    if (weights.buffer === this.f32.buffer) return weights.byteOffset;
    if (this.#kept.has(weights)) return this.#kept.get(weights);
    const size = Math.ceil(weights.length / 4);
    const at = this.#take(roomFor(4 * size));
    if (at === undefined) return undefined;
    new Int8Array(this.f32.buffer, at).set(weights);
    this.#kept.set(weights, at);
    this.#count(4 * size);
    // Some runtimes have no registry.
    if (globalThis.FinalizationRegistry) {
      this.#collected ??= new FinalizationRegistry((block) => {
        this.free(block);
        this.#count(-4 * block.size);
      });
      this.#collected.register(weights, { size, at });
    }
    return at;
  }

  #count(keptBytes: number): void {
    this.#keptBytes += keptBytes;
    this.#look();
  }

  /** Lasts until more room is asked for. */
  view({ size, at, own }: Block): Float32Array {
    return own ?? this.f32.subarray(at / 4, at / 4 + size);
  }

  /** Whether the blocks are all inside WebAssembly. */
  holds(blocks: (Block | undefined)[]): boolean {
    return !blocks.some((block) => block?.own);
  }
}

let enabled = true;

/** With false, every kernel's plain twin runs instead. For tests and benchmarks. */
export function setWebAssembly(value: boolean): void {
  enabled = value;
}

/** Returns a function that gives this thread's heap for a set of kernels. `open(false)` makes one for their twins. */
export function lazyHeap<H extends Pick<Heap<never>, 'onSize'>>(open: (compile: boolean) => H): () => H {
  let held: H | undefined;
  let large: WeakRef<H> | undefined;
  return () => {
    if (!enabled) return open(false);
    const found = held ?? large?.deref();
    if (found) return found;
    const heap = open(true);
    heap.onSize = (isLarge) => {
      held = isLarge ? undefined : heap;
      large = isLarge ? new WeakRef(heap) : undefined;
    };
    held = heap;
    return heap;
  };
}

/** A plain heap of that kind. */
export const heapFor = <Name extends string>(base64: string): (() => Heap<Name>) =>
  lazyHeap((compile) => new Heap(compile ? instantiate<Name>(base64) : undefined));
