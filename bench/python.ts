// Runs a peer from bench/peers in a Python process, which times its own calls.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

/** Something that a benchmark needs is not installed. It is reported as a row that did not run. */
export class Unavailable extends Error {}

/** One side of a comparison, ready to run. */
export interface Runner {
  /** What its first call returned. */
  answer: unknown;
  firstMs: number;
  /** Milliseconds for this many calls. */
  time(calls: number): Promise<number>;
  stop?(): void;
}

export interface PythonPeer {
  /** `module.function` in bench/peers. It is given the input, and returns the function to time. */
  python: string;
  /** JSON, in which typed arrays arrive as flat NumPy arrays. Its keys are the function's parameters. */
  input: Record<string, unknown>;
  /** 1 if left out, as JavaScript and WebAssembly have. */
  threads?: number;
}

function encodeArrays(_key: string, value: unknown): unknown {
  if (!ArrayBuffer.isView(value)) return value;
  const base64 = Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64');
  return { base64, dtype: value.constructor.name.replace('Array', '').toLowerCase() };
}

export async function startPython({ python, input, threads = 1 }: PythonPeer): Promise<Runner> {
  const command = process.env.PYTHON ?? 'python3';
  const limits = ['OMP', 'MKL', 'OPENBLAS'].map((library) => [`${library}_NUM_THREADS`, `${threads}`]);
  const child = spawn(command, [fileURLToPath(new URL('peers/serve.py', import.meta.url)), python], {
    env: { ...process.env, ...Object.fromEntries(limits) },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  await new Promise((resolve, reject) => {
    child.on('spawn', resolve).on('error', () => reject(new Unavailable(`cannot run ${command}; set PYTHON`)));
  });
  // A peer that has ended shows as a missing reply.
  child.stdin.on('error', () => {});
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (request: unknown) => {
    child.stdin.write(`${JSON.stringify(request, encodeArrays)}\n`);
    const { value, done } = await replies.next();
    if (done) throw new Error(`the peer ${python} failed`);
    return JSON.parse(value);
  };
  const { answer, firstMs, missing } = await ask(input);
  if (missing) throw new Unavailable(`Python lacks ${missing}; see bench/requirements.txt`);
  return { answer, firstMs, time: ask, stop: () => child.stdin.end() };
}
