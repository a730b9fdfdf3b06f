// The plain back end's heap. It calls each kernel or its twin, and shares the calls among any threads.
import { hasByteDot } from './byte-dot.js';
import { type Block, Heap, lazyHeap, type Stretch } from './heap.js';
import { binary } from './matrices.generated.js';
import { TWINS } from './matrices-plain.js';
import { binary as relaxed } from './matrices-relaxed.generated.js';
import { type Exports, instantiate } from './wasm.js';

/** Those that are named here have no twins in `TWINS`, and are called only where the heap `holds` their blocks. */
export type KernelName =
  keyof typeof TWINS | 'packSome' | 'lstmForward' | 'lstmBackward' | 'roundRows' | 'quantizedProduct';

/** Threads with one memory. `run` makes at most `calls` calls, the last one first, and returns when all are done. */
export interface Team {
  threads: number;
  calls: number;
  run(name: KernelName, calls: number[][]): void;
}

/** A kernel's arguments: its blocks, and then its sizes. */
export type Call = [blocks: (Block | undefined)[], ...sizes: number[]];

/** Less work than this, in multiplications or the like, is done before another thread would have started. */
const SHARE = 2 ** 18;

const addresses = (blocks: (Block | undefined)[]): number[] => blocks.map((block) => block?.at ?? 0);

export class MatrixHeap extends Heap<KernelName> {
  constructor(
    exports?: Exports<KernelName>,
    stretch?: Stretch,
    readonly team?: Team,
  ) {
    super(exports, stretch);
  }

  call(name: KernelName, ...[blocks, ...sizes]: Call): void {
    if (this.holds(blocks)) this.exports?.[name](...addresses(blocks), ...sizes);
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
      4 * (transposed ? inner : columns),
    ];
    this.callAll('packSome', this.shares(Math.ceil(columns / 16), 64 * inner, true).map(call));
  }
}

let given: MatrixHeap | undefined;

const own = /* @__PURE__ */ lazyHeap(
  (compile) => new MatrixHeap(compile ? instantiate(hasByteDot() ? relaxed : binary) : undefined),
);

/** The heap that this thread's passes share. */
export const matrixHeap = (): MatrixHeap => given ?? own();

export function setMatrixHeap(heap: MatrixHeap): void {
  given = heap;
}
