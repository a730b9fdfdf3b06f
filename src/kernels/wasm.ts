// Compiles the WebAssembly kernels, synchronously and on first use.
import { decodeBase64 } from '../common/bytes.js';

export type Exports<Name extends string> = Record<Name, (...sizesAndAddresses: number[]) => number> & {
  memory: WebAssembly.Memory;
};

export const PAGE_BYTES = 65_536;

/** Undefined if the runtime refuses. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    // No WebAssembly, no SIMD, a policy against compiling bytes, an older Chrome's 4 kB limit, or no memory to give.
    return undefined;
  }
}

const modules = new Map<string, WebAssembly.Module | undefined>();

export function compiled(base64: string): WebAssembly.Module | undefined {
  if (!modules.has(base64))
    modules.set(
      base64,
      attempt(() => new WebAssembly.Module(decodeBase64(base64))),
    );
  return modules.get(base64);
}

/** A build for threads is given its memory, and any other has its own. Undefined when the plain twins have to run. */
export function instantiate<Name extends string>(
  base64: string,
  memory?: WebAssembly.Memory,
): Exports<Name> | undefined {
  const module = compiled(base64);
  return (
    module && attempt(() => new WebAssembly.Instance(module, memory && { env: { memory } }).exports as Exports<Name>)
  );
}

/** The float32 kernels pad a matrix's rows to whole panels of 16 columns. */
export function padded(columns: number): number {
  return 16 * Math.ceil(columns / 16);
}
