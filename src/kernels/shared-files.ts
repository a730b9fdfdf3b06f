// A model's files in one memory that many threads read. Their kernels multiply by the weights where those lie.
import type { Files } from '../common/bytes.js';
import { hasByteDot } from './byte-dot.js';
import { roomFor, WHOLE } from './heap.js';
import { binary } from './matrices-shared.generated.js';
import { binary as relaxed } from './matrices-shared-relaxed.generated.js';
import { type KernelName, MatrixHeap, setMatrixHeap } from './matrix-heap.js';
import { attempt, instantiate, PAGE_BYTES } from './wasm.js';

/** It can be sent to a thread. */
export interface SharedFiles {
  memory: WebAssembly.Memory | { buffer: SharedArrayBuffer };
  places: [name: string, at: number, length: number][];
  /** Where the files end, and the threads' seats begin. */
  end: number;
}

/** A thread's working room. Only the pages that it touches take memory. */
const SEAT_BYTES = 2 ** 27;

/** The build of the plain back end's kernels for a memory that threads share. */
export const sharedBinary = (): string => (hasByteDot() ? relaxed : binary);

/** Copies the files into a memory that has a seat for each thread, as far as its 4 GiB go. */
export function shareFiles(files: Files, threads: number): SharedFiles {
  let end = WHOLE.from;
  const places = Object.entries(files).map(([name, { length }]): SharedFiles['places'][number] => {
    end += roomFor(length);
    return [name, end - roomFor(length), length];
  });
  const seats = Math.min(threads, Math.floor((WHOLE.to - end) / SEAT_BYTES));
  const pages = Math.ceil((end + seats * SEAT_BYTES) / PAGE_BYTES);
  const memory = attempt(() => new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true })) ?? {
    buffer: new SharedArrayBuffer(end),
  };
  for (const [name, at] of places) new Uint8Array(memory.buffer, at).set(files[name]);
  return { memory, places, end };
}

/**
 * The files, for a thread that will run them. Its passes then work in its seat, a number below `threads` that no other
 * live thread has. A thread without room for a seat keeps its own heap, with a copy of the weights that it multiplies by.
 */
export function joinFiles({ memory, places, end }: SharedFiles, seat: number): Files {
  const { buffer } = memory;
  const room = { from: end + seat * SEAT_BYTES, to: end + (seat + 1) * SEAT_BYTES };
  const exports = room.to <= buffer.byteLength && instantiate<KernelName>(sharedBinary(), memory as WebAssembly.Memory);
  if (exports) setMatrixHeap(new MatrixHeap(exports, room));
  return Object.fromEntries(places.map(([name, at, length]) => [name, new Uint8Array(buffer, at, length)]));
}
