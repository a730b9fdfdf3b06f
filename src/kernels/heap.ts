// The memory of one pass of the plain back end. Its matrices stay inside WebAssembly from one kernel to the next, and
// their room is used again at once, so a pass copies little and leaves nothing for the garbage collector.
import { binary } from './matrices.generated.js';
import { TWINS } from './matrices-plain.js';
import { type Exports, growTo, KEPT_BYTES, lazyInstances } from './wasm.js';

export type KernelName = keyof typeof TWINS;

/** Room for `size` floats: at an address or, where WebAssembly has none, in an array of its own. */
export interface Block {
  size: number;
  at: number;
  own?: Float32Array;
}

/** Address 0 stands for a block that is left out. */
const FIRST = 64;
const LAST = 2 ** 32 - 2 ** 16;
/** A few such blocks would leave no room for the many small ones. */
const LARGEST_BYTES = 2 ** 29;

/** Kernels may touch two vectors past a block's end. */
const bytesOf = (size: number): number => 64 * Math.ceil((4 * size + 32) / 64);

const instances = /* @__PURE__ */ lazyInstances<KernelName>(binary);
/** Instances that no pass is using. WebAssembly memory never shrinks, so a large one may be collected meanwhile. */
const idle: { deref(): Exports<KernelName> | undefined }[] = [];

export class Heap {
  readonly #exports: Exports<KernelName> | undefined;
  /** The free stretches, in order. */
  readonly #gaps = [{ from: FIRST, to: LAST }];
  #floats: Float32Array;

  constructor() {
    let found: Exports<KernelName> | undefined;
    while (!found && idle.length > 0) found = idle.pop()?.deref();
    this.#exports = instances(found);
    this.#floats = new Float32Array(this.#exports?.memory.buffer ?? new ArrayBuffer(0));
  }

  /** The block's values are whatever was there. */
  allocate(size: number): Block {
    const bytes = bytesOf(size);
    const gap = this.#gaps.find(({ from, to }) => to - from >= bytes);
    if (!gap || bytes > LARGEST_BYTES || !this.#reach(gap.from + bytes))
      return { size, at: 0, own: new Float32Array(size) };
    gap.from += bytes;
    return { size, at: gap.from - bytes };
  }

  #reach(end: number): boolean {
    if (end <= this.#floats.byteLength) return true;
    if (!this.#exports || !growTo(this.#exports.memory, Math.min(LAST, 1.25 * end))) return false;
    this.#floats = new Float32Array(this.#exports.memory.buffer);
    return true;
  }

  free({ size, at, own }: Block): void {
    if (own) return;
    const gaps = this.#gaps;
    const gap = { from: at, to: at + bytesOf(size) };
    let next = gaps.findIndex(({ from }) => from > at);
    if (gaps[next].from === gap.to) gap.to = gaps.splice(next, 1)[0].to;
    if (gaps[next - 1]?.to === at) gap.from = gaps.splice(--next, 1)[0].from;
    gaps.splice(next, 0, gap);
  }

  /** Lasts until the next `allocate`. */
  view({ size, at, own }: Block): Float32Array {
    return own ?? this.#floats.subarray(at / 4, at / 4 + size);
  }

  call(name: KernelName, blocks: (Block | undefined)[], ...sizes: number[]): void {
    if (blocks.some((block) => block?.own)) {
      (TWINS[name] as (...all: unknown[]) => void)(...blocks.map((block) => block && this.view(block)), ...sizes);
    } else this.#exports?.[name](...blocks.map((block) => block?.at ?? 0), ...sizes);
  }

  /** Hands the memory to the next pass. */
  close(): void {
    const exports = this.#exports;
    if (exports) idle.push(this.#floats.byteLength > KEPT_BYTES ? new WeakRef(exports) : { deref: () => exports });
  }
}
