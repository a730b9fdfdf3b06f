// Loads the WebAssembly kernels, synchronously and on first use, and lays arrays out in their memory.
import { decodeBase64 } from '../common/bytes.js';

export type Exports<Name extends string> = Record<Name, (...sizesAndAddresses: number[]) => number> & {
  memory: WebAssembly.Memory;
};

/** A running kernel. The views cover its whole memory, and last until the kernel is asked for again. */
export interface Instance<Name extends string> {
  exports: Exports<Name>;
  f32: Float32Array;
  f64: Float64Array;
  /** Whatever the caller has left in memory and may use again. */
  holds?: unknown;
}

const PAGE_BYTES = 65_536;
/** WebAssembly memory never shrinks, so a larger job gets an instance of its own, which is collected afterwards. */
export const KEPT_BYTES = 2 ** 26;
/** Addresses stay below this, so that they pass as 32-bit integers. */
const MAX_BYTES = 2 ** 31;

let enabled = true;

/** With false, every kernel's plain twin runs instead. For tests and benchmarks. */
export function setWebAssembly(value: boolean): void {
  enabled = value;
}

/** Undefined if the runtime refuses. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    // No WebAssembly, no SIMD, a policy against compiling bytes, an older Chrome's 4 kB limit, or no memory to give.
    return undefined;
  }
}

/** Returns a function that gives back an instance, or else makes one; it gives undefined when the twins have to run. */
export function lazyInstances<Name extends string>(
  base64: string,
): (existing?: Exports<Name>) => Exports<Name> | undefined {
  let module: WebAssembly.Module | null | undefined;
  return (existing) => {
    if (!enabled) return undefined;
    if (module === undefined) module = attempt(() => new WebAssembly.Module(decodeBase64(base64))) ?? null;
    const compiled = module;
    if (existing || !compiled) return existing;
    return attempt(() => new WebAssembly.Instance(compiled).exports as Exports<Name>);
  };
}

/** False if the runtime has no more memory to give. */
export function growTo(memory: WebAssembly.Memory, bytes: number): boolean {
  return attempt(() => memory.grow(Math.ceil((bytes - memory.buffer.byteLength) / PAGE_BYTES))) !== undefined;
}

/** Returns a function that gives the kernel with `bytes` of memory, or undefined when the plain twin has to run. */
export function lazyKernel<Name extends string>(base64: string): (bytes: number) => Instance<Name> | undefined {
  const instances = lazyInstances<Name>(base64);
  let kept: Instance<Name> | undefined;
  return (bytes) => {
    if (!enabled || bytes >= MAX_BYTES) return undefined;
    if (kept && bytes <= kept.f32.byteLength) return kept;
    const keep = bytes <= KEPT_BYTES;
    const exports = instances(keep ? kept?.exports : undefined);
    if (!exports || !growTo(exports.memory, bytes)) return undefined;
    const { buffer } = exports.memory;
    const instance = { exports, f32: new Float32Array(buffer), f64: new Float64Array(buffer) };
    if (keep) kept = instance;
    return instance;
  };
}

/** The addresses of arrays of these sizes in bytes, then the total. Each has room for a vector past its end. */
export function layOut(...sizes: number[]): number[] {
  const addresses = [0];
  for (const size of sizes) addresses.push(addresses[addresses.length - 1] + 64 * Math.ceil((size + 16) / 64));
  return addresses;
}

/** The float32 kernels pad a matrix's rows to whole panels of 16 columns. */
export function padded(columns: number): number {
  return 16 * Math.ceil(columns / 16);
}
