// Forward-backward in log space: the plain twin of the scaled kernel, and the way back when that would underflow.
import { type Chain, type Posterior, scaledPosterior } from '../kernels/chain.js';
import { checkReached, type Sequence, tokenScores } from './sequences.js';

/** A sum of exponentials above this has lost nothing that matters to underflow. */
const SAFE_SUM = 1e-200;
const SAFE_LOG = -460;

interface Factors {
  /** [to, from]: exp(transition - shift). */
  factors: Float64Array;
  shift: number;
}

const cache = new WeakMap<Chain, Factors>();

function factorsOf(chain: Chain): Factors {
  let found = cache.get(chain);
  if (!found) {
    const { size, transitions } = chain;
    const shift = transitions.reduce((a, b) => Math.max(a, b), -Number.MAX_VALUE);
    const factors = transitions.map((_, at) =>
      Math.exp(transitions[(at % size) * size + Math.floor(at / size)] - shift),
    );
    found = { factors, shift };
    cache.set(chain, found);
  }
  return found;
}

/**
 * The forward pass over one sequence. Read from its end, the distribution over paths is a Markov chain, whose steps
 * `before` gives. Marginals, samples, entropy and the probabilities of spans all follow from that.
 */
export class Lattice {
  readonly length: number;
  readonly size: number;
  /** Each token's share of the log partition. */
  readonly steps: Float64Array;
  /** [length, tags]: the log probability of each tag, given the tokens up to it. */
  readonly #alphas: Float64Array;
  /** [length, tags]: the log of the sum over the tag before, without this token's own score. */
  readonly #incoming: Float64Array;
  readonly #chain: Chain;
  readonly #sequence: Sequence;

  /** `among` names the tags in the error for a sequence without a path. */
  constructor(chain: Chain, sequence: Sequence, among?: string) {
    const { size } = chain;
    const { length } = sequence;
    const { factors, shift } = factorsOf(chain);
    const alphas = tokenScores(chain, sequence);
    const incoming = new Float64Array(length * size);
    const previous = new Float64Array(size);
    this.length = length;
    this.size = size;
    this.steps = new Float64Array(length);
    this.#alphas = alphas;
    this.#incoming = incoming;
    this.#chain = chain;
    this.#sequence = sequence;
    for (let t = 0, row = 0; t < length; t++, row += size) {
      let best = -Infinity;
      for (let to = 0; to < size; to++) {
        if (t > 0 && alphas[row + to] > -Infinity) {
          let sum = 0;
          for (let from = 0; from < size; from++) sum += previous[from] * factors[to * size + from];
          incoming[row + to] = sum > SAFE_SUM ? Math.log(sum) + shift : this.#logSum(t, to);
          alphas[row + to] += incoming[row + to];
        }
        if (alphas[row + to] > best) best = alphas[row + to];
      }
      checkReached(sequence, t, best, among);
      let total = 0;
      for (let tag = 0; tag < size; tag++) {
        previous[tag] = Math.exp(alphas[row + tag] - best);
        total += previous[tag];
      }
      const logTotal = Math.log(total);
      for (let tag = 0; tag < size; tag++) {
        previous[tag] /= total;
        alphas[row + tag] = alphas[row + tag] - best - logTotal;
      }
      this.steps[t] = best + logTotal;
    }
  }

  #through(token: number, from: number, to: number): number {
    return this.#alphas[(token - 1) * this.size + from] + this.#chain.transitions[from * this.size + to];
  }

  #logSum(token: number, to: number): number {
    let best = -Infinity;
    for (let from = 0; from < this.size; from++) best = Math.max(best, this.#through(token, from, to));
    if (best === -Infinity) return best;
    let sum = 0;
    for (let from = 0; from < this.size; from++) sum += Math.exp(this.#through(token, from, to) - best);
    return best + Math.log(sum);
  }

  /**
   * The probability that the token before `token` has the tag `from`, given that `token` has the tag `to`, which must
   * be possible. At `token === length` it is the probability of the last tag, whatever `to` is.
   */
  before(token: number, from: number, to: number): number {
    if (token === this.length) return Math.exp(this.#alphas[(token - 1) * this.size + from]);
    return Math.exp(this.#through(token, from, to) - this.#incoming[token * this.size + to]);
  }

  /** From the scaled kernel if it will run, which is quicker than even the backward pass here. */
  marginals(): Float64Array {
    return (scaledPosterior(this.#chain, this.#sequence.emissions) ?? this.posterior()).marginals;
  }

  posterior(): Posterior {
    const { length, size, steps } = this;
    const { factors, shift } = factorsOf(this.#chain);
    const alphas = this.#alphas;
    const marginals = new Float64Array(length * size);
    const pairs = new Float64Array(size * size);
    const previous = new Float64Array(size);
    for (let at = Math.max(0, length - 1) * size; at < marginals.length; at++) marginals[at] = Math.exp(alphas[at]);
    for (let t = length - 1; t > 0; t--) {
      const row = (t - 1) * size;
      for (let tag = 0; tag < size; tag++) previous[tag] = Math.exp(alphas[row + tag]);
      for (let to = 0; to < size; to++) {
        const marginal = marginals[t * size + to];
        if (marginal === 0) continue;
        const logSum = this.#incoming[t * size + to] - shift;
        const scale = logSum > SAFE_LOG ? marginal * Math.exp(-logSum) : 0;
        for (let from = 0; from < size; from++) {
          const flow = scale ? scale * previous[from] * factors[to * size + from] : marginal * this.before(t, from, to);
          marginals[row + from] += flow;
          pairs[from * size + to] += flow;
        }
      }
    }
    return { steps, marginals, pairs };
  }
}
