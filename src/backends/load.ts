// Starts a back end by name, in Node. Nothing heavy is imported until it is asked for.
import util from 'node:util';
import { checkOptions, oneOf } from '../common/choices.js';
import { OptionError, ToxspanError } from '../common/errors.js';
import { fileAccess } from '../common/file-access.js';
import { checkPeers, hasPeer, requirePeer } from '../common/peers.js';
import type { Backend } from './backend.js';
import type { OnnxOptions } from './onnx.js';
import { plainBackend } from './plain.js';

export const BACKEND_NAMES = ['auto', 'plain', 'cpu', 'wasm', 'node', 'node-gpu', 'onnx'] as const;
/** @useDeclaredType */
export type BackendName = (typeof BACKEND_NAMES)[number];

const TFJS = '@tensorflow/tfjs';

/**
 * Fastest first: the package that brings each, and its name inside TensorFlow.js. The last two run our
 * steps on the plain back end's kernels, so they are as fast as it is, and they run steps on tensors too.
 */
const TFJS_BACKENDS = {
  'node-gpu': { peer: '@tensorflow/tfjs-node-gpu', registered: 'tensorflow' },
  node: { peer: '@tensorflow/tfjs-node', registered: 'tensorflow' },
  wasm: { peer: '@tensorflow/tfjs-backend-wasm', registered: 'wasm' },
  cpu: { peer: TFJS, registered: 'cpu' },
};
type TfjsName = keyof typeof TFJS_BACKENDS;

/**
 * Starts the named back end, with access to pretrained files. `auto` takes the first that is installed of node-gpu,
 * node, wasm, cpu and plain; `onnx` adds ONNX Runtime to that one. One that is missing or broken is an error:
 * nothing falls back to another.
 */
export async function loadBackend(name: BackendName = 'auto', options: OnnxOptions = {}): Promise<Backend> {
  oneOf('loadBackend: the back end', name, BACKEND_NAMES);
  checkOptions('loadBackend', options);
  if (name === 'onnx') return (await import('./onnx.js')).withOnnx(await loadBackend(), options);
  const [option] = Object.keys(options);
  if (option) throw new OptionError(`loadBackend: only onnx takes options, but ${name} was given ${option}`);
  const chosen = name === 'auto' ? bestInstalled() : name;
  return { ...(chosen === 'plain' ? plainBackend() : await startTfjs(chosen)), name: chosen, files: fileAccess };
}

export function bestInstalled(): TfjsName | 'plain' {
  const names = Object.keys(TFJS_BACKENDS) as TfjsName[];
  return names.find((name) => hasPeer(TFJS) && hasPeer(TFJS_BACKENDS[name].peer)) ?? 'plain';
}

async function startTfjs(name: TfjsName): Promise<Backend> {
  const { peer, registered } = TFJS_BACKENDS[name];
  const purpose = `The ${name} back end`;
  checkPeers(purpose, [...new Set([TFJS, peer])]);
  const tf = requirePeer<typeof import('@tensorflow/tfjs')>(purpose, TFJS);
  const native = registered === 'tensorflow';
  if (native) {
    // Both native packages register under one name, so the second would quietly run as the first.
    const running = tf.findBackend(registered) as { isGPUPackage?: boolean } | null;
    if (running && running.isGPUPackage !== (name === 'node-gpu')) {
      throw new ToxspanError(`${purpose} cannot start: node and node-gpu cannot both be loaded in one process`);
    }
    prepareForTfjsNode();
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
  return (await import('./tfjs.js')).tfjsBackend();
}

function prepareForTfjsNode(): void {
  // tfjs-node 4.22 calls these two, which Node 23 removed.
  const legacy = util as unknown as Record<string, unknown>;
  legacy.isNullOrUndefined ??= (value: unknown): boolean => value === null || value === undefined;
  legacy.isArray ??= Array.isArray;
  // Leaves libtensorflow's warnings and errors, without its notes on CPU features.
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '1';
}
