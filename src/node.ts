// The `toxspan/node` entry point: all that touches files, starts threads or loads a native package.
export { type BackendName, loadBackend } from './backends/load.js';
export * from './datasets/index.js';
export { type Ratings, readRatings } from './datasets/public/ratings.js';
export {
  type Abortable,
  createDetectorPool,
  type DetectorPool,
  type DetectorPoolOptions,
} from './moderation/pool/detector-pool.js';
export type { Analysis as RunAnalysis } from './research/experiments/analysis.js';
export type { Grid, GridData, GridProtocol, GridRun } from './research/experiments/grid.js';
export { type GridOptions, runGrid } from './research/experiments/reproduce.js';
export type { GridFigure, GridRow } from './research/experiments/summary.js';
export { checkpointFolder } from './storage/checkpoint-folder.js';
export { loadDetector } from './storage/detector-folder.js';
export * from './storage/index.js';
export { type LoadModelOptions, loadModel, saveModel } from './storage/model-folder.js';
