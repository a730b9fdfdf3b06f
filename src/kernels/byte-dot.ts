// Whether the processor multiplies bytes in one instruction, and the runtime lets relaxed SIMD use it.
import { binary } from './byte-dot.generated.js';
import { instantiate } from './wasm.js';

/** What x86's VNNI gives, and Arm's dot product. Without them, the runtime's substitute saturates, and gains nothing. */
const NATIVE = [4 * 127 * 255, -4 * 127];

export const hasByteDot = (): boolean => NATIVE.includes(instantiate<'dot'>(binary)?.dot(127, 255) ?? 0);
