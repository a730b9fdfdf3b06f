// Finds the back end and the steps that a model needs, and loads no optional package that it does not need.
import type { BackendName } from '../backends/load.js';
import { checkPeers } from '../common/peers.js';
import { hasStep, type StepSource } from '../pipeline/registry.js';
import { wordEmbeddings } from '../steps/encoders/word-embeddings.js';
import type { Step } from '../steps/types.js';

export function backendFor(steps: readonly Step[]): BackendName {
  if (steps.some(({ requires }) => requires === 'onnx')) return 'onnx';
  return steps.some(({ requires }) => requires === 'tfjs') ? 'auto' : 'plain';
}

/** The caller's own steps, then ours. A step is looked for in `toxspan/tfjs` only if it `requires` TensorFlow.js. */
export async function stepsFor(wanted: readonly Step[], own: StepSource = []): Promise<StepSource> {
  const steps = [own, { 'word-embeddings': wordEmbeddings }].flat();
  if (wanted.some(({ name }) => name === 'onnx-encoder')) {
    steps.push({ 'onnx-encoder': (await import('../steps/encoders/transformer/onnx-encoder.js')).onnxEncoder });
  }
  const missing = wanted.find(({ name, requires }) => requires === 'tfjs' && !hasStep(name, steps));
  if (missing) {
    checkPeers(`The step ${missing.name}`, ['@tensorflow/tfjs']);
    steps.push((await import('../tfjs.js')).tfjsSteps);
  }
  return steps;
}
