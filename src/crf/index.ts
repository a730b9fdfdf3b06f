// The public names of the CRF.
export type { ScoredPath } from '../kernels/chain.js';
export { Crf, type CrfOptions } from './crf.js';
export type { CrfLoss, CrfLossOptions, CrfTarget, Reduction } from './loss.js';
export type { CrfWeights } from './weights.js';
