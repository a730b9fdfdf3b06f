// The memory of one pass of the plain back end. Its matrices stay inside WebAssembly from one kernel to the next, and
// their room is used again at once, so a pass copies little and leaves nothing for the garbage collector.
import { binary } from './matrices.generated.js';
import { TWINS } from './matrices-plain.js';
import { type Exports, growTo, KEPT_BYTES, lazyInstances } from './wasm.js';

/** The last three have no twins here, and are called only where the heap `holds` their blocks. */
export type KernelName = keyof typeof TWINS | 'packSome' | 'lstmForward' | 'lstmBackward';

/** Threads with one memory. `run` makes at most `calls` calls, the last one first, and returns when all are done. */
export interface Team {
  exports: Exports<KernelName>;
  threads: number;
  calls: number;
  run(name: KernelName, calls: number[][]): void;
}

/** A kernel's arguments: its blocks, and then its sizes. */
export type Call = [blocks: (Block | undefined)[], ...sizes: number[]];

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

/** Less work than this, in multiplications or the like, is done before another thread would have started. */
const SHARE = 2 ** 18;

const instances = /* @__PURE__ */ lazyInstances<KernelName>(binary);
/** Instances that no pass is using. WebAssembly memory never shrinks, so a large one may be collected meanwhile. */
const idle: { deref(): Exports<KernelName> | undefined }[] = [];

const addresses = (blocks: (Block | undefined)[]): number[] => blocks.map((block) => block?.at ?? 0);

export class Heap {
  readonly #exports: Exports<KernelName> | undefined;
  /** The free stretches, in order. */
  readonly #gaps = [{ from: FIRST, to: LAST }];
  #floats: Float32Array;

  /** A team's heap lasts, and is shared by its passes. Any other serves one pass. */
  constructor(readonly team?: Team) {
    let found = team?.exports;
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

  /** Whether the blocks are all inside WebAssembly. */
  holds(blocks: (Block | undefined)[]): boolean {
    return !blocks.some((block) => block?.own);
  }

  call(name: KernelName, ...[blocks, ...sizes]: Call): void {
    if (this.holds(blocks)) this.#exports?.[name](...addresses(blocks), ...sizes);
    else {
      const twin = TWINS[name as keyof typeof TWINS] as (...all: unknown[]) => void;
      twin(...blocks.map((block) => block && this.view(block)), ...sizes);
    }
  }

  /**
   * Splits `count` items, each of which takes this much work, into runs for the threads. Cores differ in speed from
   * moment to moment, so each thread gets several runs, the short ones last. Where a call has a cost of its own, they
   * must be `few`, and each gets one.
   */
  shares(count: number, work: number, few = false): [first: number, size: number][] {
    const most = Math.min(this.team?.[few ? 'threads' : 'calls'] ?? 1, Math.floor((count * work) / SHARE));
    if (most <= 1) return [[0, count]];
    const power = most > 2 * (this.team as Team).threads ? 2 : 1;
    const edges = [...new Set(Array.from({ length: most + 1 }, (_, i) => Math.round(count * (i / most) ** power)))];
    return edges.slice(1).map((end, i) => [edges[i], end - edges[i]]);
  }

  /** Makes calls that write to different places, side by side if there are threads. */
  callAll(name: KernelName, calls: Call[]): void {
    if (this.team && calls.length > 1 && calls.every(([blocks]) => this.holds(blocks))) {
      this.team.run(
        name,
        calls.map(([blocks, ...sizes]) => [...addresses(blocks), ...sizes]),
      );
    } else for (const call of calls) this.call(name, ...call);
  }

  /** Lays the right side of a product out for the kernels: [inner, columns], or if `transposed` [columns, inner]. */
  pack(out: Block, matrix: Block, inner: number, columns: number, transposed: boolean): void {
    const call = ([first, size]: number[]): Call => [
      [out, matrix],
      inner,
      columns,
      +transposed,
      16 * first,
      16 * (first + size),
    ];
    this.callAll('packSome', this.shares(Math.ceil(columns / 16), 64 * inner, true).map(call));
  }

  /** Hands the memory to the next pass. */
  close(): void {
    const exports = this.#exports;
    if (exports && !this.team)
      idle.push(this.#floats.byteLength > KEPT_BYTES ? new WeakRef(exports) : { deref: () => exports });
  }
}
