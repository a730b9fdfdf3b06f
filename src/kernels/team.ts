// Threads that share one WebAssembly memory, and take a kernel's calls from a common list. Only Node has them.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { decodeBase64 } from '../common/bytes.js';
import { ToxspanError } from '../common/errors.js';
import { type KernelName, MatrixHeap } from './matrix-heap.js';
import { sharedBinary } from './shared-files.js';
import type { Exports } from './wasm.js';

/** Places in the shared counters: the calls that nobody has taken, those that are not done, and those that threw. */
const [UNTAKEN, UNFINISHED, FAILED] = [0, 1, 2];
/** Numbers a call: its kernel, and then the arguments. */
const CALL = 16;
const CALLS_A_THREAD = 5;
/** The next call usually comes sooner than a sleeping thread could wake. */
const SPINS = 100_000;

const WORKER = `
  const { parentPort, workerData: { module, memory, names, counters, list } } = require('node:worker_threads');
  const { exports } = new WebAssembly.Instance(module, { env: { memory } });
  parentPort.postMessage('ready');
  for (let idle = 0; ; idle++) {
    const left = Atomics.load(counters, ${UNTAKEN});
    if (left === 0 && idle > ${SPINS}) Atomics.wait(counters, ${UNTAKEN}, 0);
    if (left === 0 || Atomics.compareExchange(counters, ${UNTAKEN}, left, left - 1) !== left) continue;
    const [kernel, ...values] = list.subarray((left - 1) * ${CALL}, left * ${CALL});
    try {
      exports[names[kernel]](...values);
    } catch {
      Atomics.add(counters, ${FAILED}, 1);
    }
    if (Atomics.sub(counters, ${UNFINISHED}, 1) === 1) Atomics.notify(counters, ${UNFINISHED});
    idle = 0;
  }`;

const teams = new Map<number, { heap: MatrixHeap; ready: Promise<unknown> }>();

function startTeam(threads: number): { heap: MatrixHeap; ready: Promise<unknown> } {
  const module = new WebAssembly.Module(decodeBase64(sharedBinary()));
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 2 ** 16, shared: true });
  const exports = new WebAssembly.Instance(module, { env: { memory } }).exports as Exports<KernelName>;
  const names = Object.keys(exports);
  const counters = new Int32Array(new SharedArrayBuffer(12));
  const list = new Float64Array(new SharedArrayBuffer(8 * CALL * CALLS_A_THREAD * threads));
  const workerData = { module, memory, names, counters, list };
  const ready = Array.from({ length: threads - 1 }, async () => {
    const worker = new Worker(WORKER, { eval: true, workerData, execArgv: [] });
    await once(worker, 'message');
    worker.unref();
  });

  /** This thread takes calls too, so all are done even if the others are kept from running. */
  function run(name: KernelName, calls: number[][]): void {
    for (const [i, values] of calls.entries()) list.set([names.indexOf(name), ...values], i * CALL);
    Atomics.store(counters, UNFINISHED, calls.length);
    Atomics.store(counters, UNTAKEN, calls.length);
    Atomics.notify(counters, UNTAKEN);
    for (let left = calls.length; left > 0; left = Atomics.load(counters, UNTAKEN)) {
      if (Atomics.compareExchange(counters, UNTAKEN, left, left - 1) !== left) continue;
      try {
        exports[name](...calls[left - 1]);
      } catch {
        Atomics.add(counters, FAILED, 1);
      }
      Atomics.sub(counters, UNFINISHED, 1);
    }
    for (let spins = 0, left = 1; left > 0; spins++) {
      left = Atomics.load(counters, UNFINISHED);
      if (left > 0 && spins > SPINS) Atomics.wait(counters, UNFINISHED, left);
    }
    if (Atomics.exchange(counters, FAILED, 0) > 0) throw new ToxspanError(`the kernel ${name} failed`);
  }

  return {
    heap: new MatrixHeap(exports, undefined, { threads, calls: CALLS_A_THREAD * threads, run }),
    ready: Promise.all(ready),
  };
}

/** A heap whose kernels run on this many threads, the caller's included. They start once, and never hold the process. */
export async function sharedHeap(threads: number): Promise<MatrixHeap> {
  const team = teams.get(threads) ?? startTeam(threads);
  teams.set(threads, team);
  await team.ready;
  return team.heap;
}
