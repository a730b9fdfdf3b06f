// The `toxspan/node` entry point: all that touches files or loads a native package.
export { type BackendName, loadBackend } from './backends/load.js';
export * from './datasets/index.js';
export { checkpointFolder } from './files/checkpoint-folder.js';
export { type LoadModelOptions, loadModel, saveModel } from './files/model-folder.js';
export * from './huggingface/index.js';
