// Loads the WebAssembly kernels, synchronously and on first use, and lays arrays out in their memory.
import { decodeBase64 } from '../common/bytes.js';

/** A running kernel. The views cover its whole memory, and last until the kernel is asked for again. */
export interface Instance<Name extends string> {
  exports: Record<Name, (...sizesAndAddresses: number[]) => number> & { memory: WebAssembly.Memory };
  f32: Float32Array;
  f64: Float64Array;
  /** Whatever the caller has left in memory and may use again. */
  holds?: unknown;
}

const PAGE_BYTES = 65_536;
/** WebAssembly memory never shrinks, so a larger job gets an instance of its own, which is collected afterwards. */
const KEPT_BYTES = 2 ** 26;
/** Addresses stay below this, so that they pass as 32-bit integers. */
const MAX_BYTES = 2 ** 31;

let enabled = true;

/** With false, every kernel's plain twin runs instead. For tests and benchmarks. */
export function setWebAssembly(value: boolean): void {
  enabled = value;
}

function compile(base64: string): WebAssembly.Module | null {
  try {
    return new WebAssembly.Module(decodeBase64(base64));
  } catch {
    // No WebAssembly, no SIMD, a policy against compiling bytes, or an older Chrome's 4 kB limit on the main thread.
    return null;
  }
}

/** Returns a function that gives the kernel with `bytes` of memory, or undefined when the plain twin has to run. */
export function lazyKernel<Name extends string>(base64: string): (bytes: number) => Instance<Name> | undefined {
  let module: WebAssembly.Module | null | undefined;
  let kept: Instance<Name> | undefined;
  return (bytes) => {
    if (!enabled || bytes >= MAX_BYTES) return undefined;
    if (kept && bytes <= kept.f32.byteLength) return kept;
    if (module === undefined) module = compile(base64);
    if (!module) return undefined;
    const keep = bytes <= KEPT_BYTES;
    try {
      const exports = keep && kept ? kept.exports : new WebAssembly.Instance(module).exports;
      const memory = exports.memory as WebAssembly.Memory;
      memory.grow(Math.ceil((bytes - memory.buffer.byteLength) / PAGE_BYTES));
      const { buffer } = memory;
      const instance = { exports, f32: new Float32Array(buffer), f64: new Float64Array(buffer) } as Instance<Name>;
      if (keep) kept = instance;
      return instance;
    } catch {
      // The runtime has no memory to give.
      return undefined;
    }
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
