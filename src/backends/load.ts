// Starts a back end by name, in Node. Nothing heavy is imported until it is asked for.
import { availableParallelism } from 'node:os';
import util from 'node:util';
import * as v from 'valibot';
import { oneOf } from '../common/choices.js';
import { OptionError, ToxspanError } from '../common/errors.js';
import { fileAccess } from '../common/file-access.js';
import { checkPeers, hasPeer, requirePeer } from '../common/peers.js';
import { parseOptions, size } from '../common/schema.js';
import type { MatrixHeap } from '../kernels/matrix-heap.js';
import type { Backend } from './backend.js';
import { findAdapter } from './load-webgpu.js';
import type { OnnxOptions } from './onnx.js';
import { plainOn } from './plain.js';

export const BACKEND_NAMES = ['auto', 'plain', 'cpu', 'wasm', 'node', 'node-gpu', 'webgpu', 'onnx'] as const;
/**
 * What `loadBackend` and `--backend` take.
 * @useDeclaredType
 */
export type BackendName = (typeof BACKEND_NAMES)[number];

const TFJS = '@tensorflow/tfjs';

/**
 * Fastest first: the packages that bring each, and its name inside TensorFlow.js. The last two run our
 * steps on the plain back end's kernels, so they are as fast as it is, and they run steps on tensors too.
 */
const TFJS_BACKENDS = {
  'node-gpu': { peers: ['@tensorflow/tfjs-node-gpu'], registered: 'tensorflow' },
  webgpu: { peers: ['@tensorflow/tfjs-backend-webgpu', 'webgpu'], registered: 'webgpu' },
  node: { peers: ['@tensorflow/tfjs-node'], registered: 'tensorflow' },
  wasm: { peers: ['@tensorflow/tfjs-backend-wasm'], registered: 'wasm' },
  cpu: { peers: [TFJS], registered: 'cpu' },
};
type TfjsName = keyof typeof TFJS_BACKENDS;

export const MOST_THREADS = 256;
const PlainOptions = v.strictObject({
  threads: v.optional(v.pipe(size, v.maxValue(MOST_THREADS, `must be at most ${MOST_THREADS}`)), 1),
});

const threadsOf = async (count: number): Promise<MatrixHeap | undefined> =>
  count > 1 ? (await import('../kernels/team.js')).sharedHeap(count) : undefined;

/**
 * Starts the named back end, with access to pretrained files. `auto` takes the first that is installed of node-gpu,
 * webgpu on a real GPU, node, wasm, cpu and plain; `onnx` adds ONNX Runtime to that one. One that is missing or broken
 * is an error: nothing falls back to another. `plain` and `onnx` take `threads`.
 */
export async function loadBackend(name: BackendName = 'auto', options: OnnxOptions = {}): Promise<Backend> {
  oneOf('loadBackend: the back end', name, BACKEND_NAMES);
  parseOptions('loadBackend', v.looseObject({}), options);
  if (name === 'onnx') return (await import('./onnx.js')).withOnnx(await loadBackend(), options);
  const [option] = Object.keys(options);
  if (option && name !== 'plain')
    throw new OptionError(`loadBackend: only plain and onnx take options, but ${name} was given ${option}`);
  const chosen = name === 'auto' ? await bestBackend() : name;
  const { threads } = parseOptions('The plain back end', PlainOptions, options);
  const backend = chosen === 'plain' ? plainOn(await threadsOf(threads)) : await startTfjs(chosen);
  return { ...backend, name: chosen, files: fileAccess };
}

export async function bestBackend(): Promise<TfjsName | 'plain'> {
  for (const name of Object.keys(TFJS_BACKENDS) as TfjsName[]) {
    if (![TFJS, ...TFJS_BACKENDS[name].peers].every(hasPeer)) continue;
    // A software renderer is far slower than any of the others.
    if (name !== 'webgpu' || (await findAdapter()) === 'hardware') return name;
  }
  return 'plain';
}

async function startTfjs(name: TfjsName): Promise<Backend> {
  const { peers, registered } = TFJS_BACKENDS[name];
  const [peer] = peers;
  const purpose = `The ${name} back end`;
  checkPeers(purpose, [...new Set([TFJS, ...peers])]);
  if (name === 'webgpu' && !(await findAdapter())) {
    throw new ToxspanError(`${purpose} found no GPU. Check its driver (on Linux, Vulkan's), or name another back end`);
  }
  const tf = requirePeer<typeof import('@tensorflow/tfjs')>(purpose, TFJS);
  const native = registered === 'tensorflow';
  if (native) {
    // Both native packages register under one name, so the second would quietly run as the first.
    const running = tf.findBackend(registered) as { isGPUPackage?: boolean } | null;
    if (running && running.isGPUPackage !== (name === 'node-gpu')) {
      throw new ToxspanError(`${purpose} cannot start: node and node-gpu cannot both be loaded in one process`);
    }
    prepareForTfjsNode(name);
  }
  try {
    requirePeer(purpose, peer);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message.split('\n')[0].trim() : String(cause);
    throw new ToxspanError(`${purpose} did not load: ${reason}\nRun: npm rebuild ${peer}, or name another back end`, {
      cause,
    });
  }
  if (!(await tf.setBackend(registered))) throw new ToxspanError(`${purpose} is installed, but did not start`);
  if (name === 'node-gpu' && !(tf.backend() as { isUsingGpuDevice?: boolean }).isUsingGpuDevice) {
    throw new ToxspanError(`${purpose} found no GPU that it can use. Check CUDA and cuDNN, or name another back end`);
  }
  if (name === 'node') {
    // The LSTM's recurrence is ours, and takes as many cores as libtensorflow does, up to the few that it can use.
    // Where threads or WebAssembly are forbidden, it runs as it does on plain.
    const cores = Number(process.env.TF_NUM_INTRAOP_THREADS) || availableParallelism();
    (await import('./tfjs-bridge.js')).activeDevice().threads = await threadsOf(Math.min(cores, 4)).catch(
      () => undefined,
    );
  }
  return (await import('./tfjs.js')).tfjsBackend();
}

function prepareForTfjsNode(name: TfjsName): void {
  // tfjs-node 4.22 calls these two, which Node 23 removed.
  const legacy = util as unknown as Record<string, unknown>;
  legacy.isNullOrUndefined ??= (value: unknown): boolean => value === null || value === undefined;
  legacy.isArray ??= Array.isArray;
  // Leaves libtensorflow's warnings and errors, without its notes on CPU features.
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '1';
  // Here libtensorflow takes oneDNN's products by itself only on the newest CPUs, but they are quicker on others too.
  if (name === 'node' && process.platform === 'linux' && process.arch === 'x64')
    process.env.TF_ENABLE_ONEDNN_OPTS ??= '1';
}
