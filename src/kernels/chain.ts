// Runs the linear-chain kernels in WebAssembly. Each returns undefined where its plain twin in src/crf has to run.
import { binary } from './chain.generated.js';
import type { FloatArray } from './scores.js';
import { type Instance, layOut, lazyKernel } from './wasm.js';

/** A CRF's weights over `size` tags, with -Infinity for what is forbidden. transitions: [from, to]. */
export interface Chain {
  size: number;
  transitions: Float64Array;
  start: Float64Array;
  end: Float64Array;
}

/** A tag's index for each token, and the sum of that path's scores. */
export interface ScoredPath {
  path: number[];
  score: number;
}

export interface Posterior {
  /** Each token's share of the log partition. Subtracting token by token keeps a small loss of a long text exact. */
  steps: Float64Array;
  /** [length, tags] */
  marginals: Float64Array;
  /** [from, to]: the expected count of each transition. */
  pairs: Float64Array;
}

type Kernels = 'prepare' | 'forward' | 'backward' | 'viterbi';

const kernel = /* @__PURE__ */ lazyKernel<Kernels>(binary);

/** Adds the start and end scores to the first and last row of the emissions at `offset`. */
export function addEdges({ size, start, end }: Chain, scores: Float64Array, offset: number, length: number): void {
  for (let tag = 0; tag < size; tag++) {
    scores[offset + tag] += start[tag];
    scores[offset + (length - 1) * size + tag] += end[tag];
  }
}

interface Loaded {
  instance: Instance<Kernels>;
  /** What was subtracted from the transitions; NaN if they cannot be scaled. */
  shift: number;
  at: number[];
}

/** Copies the chain, unless it is still there, and the emissions in. `work` gives the sizes of further arrays. */
function load(chain: Chain, emissions: FloatArray, ...work: number[]): Loaded | undefined {
  if (emissions.length === 0) return undefined;
  const { size } = chain;
  const at = layOut(24 * size * (size + 1), 8 * size * size, 8 * size, 8 * emissions.length, ...work);
  const instance = kernel(at[at.length - 1]);
  if (!instance) return undefined;
  const [scores, pairs, , values] = at;
  let held = instance.holds as { chain: Chain; shift: number } | undefined;
  if (held?.chain !== chain) {
    instance.f64.set(chain.transitions, pairs / 8);
    held = { chain, shift: instance.exports.prepare(size, pairs, scores) };
    instance.holds = held;
  }
  instance.f64.set(emissions, values / 8);
  addEdges(chain, instance.f64, values / 8, emissions.length / size);
  return { instance, shift: held.shift, at };
}

/** emissions: [length, tags]. The results are views, which the next call overwrites. */
export function scaledPosterior(chain: Chain, emissions: FloatArray): Posterior | undefined {
  const { size } = chain;
  const length = emissions.length / size;
  const padded = 8 * length * (size + 1);
  const loaded = load(chain, emissions, padded, padded, 16 * length);
  if (!loaded || Number.isNaN(loaded.shift)) return undefined;
  const { exports, f64 } = loaded.instance;
  const [scores, pairs, row, values, weights, alphas, sums] = loaded.at;
  if (!exports.forward(length, size, scores, values, weights, alphas, sums)) return undefined;
  exports.backward(length, size, scores, values, weights, alphas, row, pairs);
  const steps = f64.subarray(alphas / 8, alphas / 8 + length);
  for (let t = 0, at = sums / 8; t < length; t++, at += 2) {
    steps[t] = Math.log(f64[at]) + f64[at + 1] + (t > 0 ? loaded.shift : 0);
  }
  return {
    steps,
    marginals: f64.subarray(values / 8, values / 8 + emissions.length),
    pairs: f64.subarray(pairs / 8, pairs / 8 + size * size),
  };
}

/** emissions: [length, tags]. */
export function vectorViterbi(chain: Chain, emissions: FloatArray): ScoredPath | undefined {
  const length = emissions.length / chain.size;
  const loaded = load(chain, emissions, 8 * length);
  if (!loaded) return undefined;
  const { exports, f64 } = loaded.instance;
  const [scores, , row, values, tags] = loaded.at;
  const score = exports.viterbi(length, chain.size, scores, values, row, tags);
  if (!Number.isFinite(score)) return undefined;
  const path: number[] = new Array(length);
  for (let t = 0; t < length; t++) path[t] = f64[tags / 8 + t] | 0;
  return { path, score };
}
