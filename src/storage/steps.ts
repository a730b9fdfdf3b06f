// Finds the back end and the steps that a model needs, and loads no package that it does not need.
import type { Backend } from '../backends/backend.js';
import { type BackendName, bestBackend, loadBackend } from '../backends/load.js';
import { OptionError } from '../common/errors.js';
import { hasStep, type StepSource } from '../pipeline/registry.js';
import type { Precision } from '../pipeline/weights.js';
import type { Step } from '../steps/types.js';

/**
 * `steps` are those that will run, since a model of format 1 says that our neural steps require TensorFlow.js. A step
 * from `own` that requires ops is built on one of ours, and may take its values for tensors.
 */
export async function backendFor(
  steps: readonly Step[],
  precision: Precision = 'float32',
  own: StepSource = [],
): Promise<BackendName> {
  const isOwn = (name: string): boolean => hasStep(name, own) && !hasStep(name, []);
  const needs = steps.map(({ name, requires }) => (requires === 'ops' && isOwn(name) ? 'tfjs' : requires));
  if (needs.includes('onnx')) return 'onnx';
  if (needs.includes('tfjs')) return 'auto';
  if (!needs.includes('ops') || precision !== 'float32') return 'plain';
  // Only the native back ends and a GPU are quicker than plain, and only on floats.
  const best = await bestBackend();
  return best === 'wasm' || best === 'cpu' ? 'plain' : best;
}

/** What `--backend` and `--threads` ask for, if anything. Threads alone mean the plain back end. */
export async function chosenBackend({
  backend,
  threads,
}: {
  backend?: BackendName;
  threads?: number;
}): Promise<Backend | BackendName | undefined> {
  if (threads === undefined) return backend;
  if (backend === undefined || backend === 'plain' || backend === 'onnx')
    return loadBackend(backend ?? 'plain', { threads });
  throw new OptionError(`--threads is for the plain and onnx back ends, and not for ${backend}`);
}

export async function startBackend(choice: Backend | BackendName): Promise<Backend> {
  return typeof choice === 'string' ? loadBackend(choice) : choice;
}

/** The caller's own steps, then ours. */
export async function stepsFor(wanted: readonly Pick<Step, 'name'>[], own: StepSource = []): Promise<StepSource> {
  const steps = [own].flat();
  if (wanted.some(({ name }) => name === 'onnx-encoder')) {
    steps.push({ 'onnx-encoder': (await import('../steps/encoders/transformer/onnx-encoder.js')).onnxEncoder });
  }
  if (wanted.some(({ name }) => !hasStep(name, steps))) steps.push((await import('../steps/neural.js')).neuralSteps);
  return steps;
}
