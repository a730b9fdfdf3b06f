// Runs the linear-chain kernels in WebAssembly. Each returns undefined where its plain twin in src/crf has to run.
import { binary } from './chain.generated.js';
import { heapFor } from './heap.js';
import type { FloatArray } from './scores.js';
import type { Exports } from './wasm.js';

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

const openHeap = /* @__PURE__ */ heapFor<Kernels>(binary);
/** The chain that was last prepared, and still lies at the start of that heap. */
const prepared = new WeakMap<object, { chain: Chain; shift: number }>();

/** Adds the start and end scores to the first and last row of the emissions at `offset`. */
export function addEdges({ size, start, end }: Chain, scores: Float64Array, offset: number, length: number): void {
  for (let tag = 0; tag < size; tag++) {
    scores[offset + tag] += start[tag];
    scores[offset + (length - 1) * size + tag] += end[tag];
  }
}

interface Loaded {
  exports: Exports<Kernels>;
  f64: Float64Array;
  /** What was subtracted from the transitions; NaN if they cannot be scaled. */
  shift: number;
  at: number[];
}

/** Copies the chain, unless it is still there, and the emissions in. `work` gives the sizes of further arrays. */
function load(chain: Chain, emissions: FloatArray, ...work: number[]): Loaded | undefined {
  if (emissions.length === 0) return undefined;
  const { size } = chain;
  const heap = openHeap();
  const at = heap.borrow(24 * size * (size + 1), 8 * size * size, 8 * size, 8 * emissions.length, ...work);
  const { exports, f64 } = heap;
  if (!at || !exports) return undefined;
  const [scores, pairs, , values] = at;
  let held = prepared.get(heap);
  if (held?.chain !== chain) {
    f64.set(chain.transitions, pairs / 8);
    held = { chain, shift: exports.prepare(size, pairs, scores) };
    prepared.set(heap, held);
  }
  f64.set(emissions, values / 8);
  addEdges(chain, f64, values / 8, emissions.length / size);
  return { exports, f64, shift: held.shift, at };
}

/** emissions: [length, tags]. The results are views, which the next call overwrites. */
export function scaledPosterior(chain: Chain, emissions: FloatArray): Posterior | undefined {
  const { size } = chain;
  const length = emissions.length / size;
  const padded = 8 * length * (size + 1);
  const loaded = load(chain, emissions, padded, padded, 16 * length);
  if (!loaded || Number.isNaN(loaded.shift)) return undefined;
  const { exports, f64 } = loaded;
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
  const { exports, f64 } = loaded;
  const [scores, , row, values, tags] = loaded.at;
  const score = exports.viterbi(length, chain.size, scores, values, row, tags);
  if (!Number.isFinite(score)) return undefined;
  const path: number[] = new Array(length);
  for (let t = 0; t < length; t++) path[t] = f64[tags / 8 + t] | 0;
  return { path, score };
}
