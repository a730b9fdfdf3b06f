// Entropy and samples of the distribution over paths.
import type { Random } from '../kernels/random.js';
import type { Lattice } from './lattice.js';

/** By the chain rule, from the last tag back. Every term is positive, so nothing cancels. */
export function entropy(lattice: Lattice): number {
  const { length, size } = lattice;
  const marginals = lattice.marginals();
  let total = 0;
  for (let token = 1; token <= length; token++) {
    for (let to = 0; to < (token < length ? size : 1); to++) {
      const weight = token < length ? marginals[token * size + to] : 1;
      for (let from = 0; weight > 0 && from < size; from++) {
        const probability = lattice.before(token, from, to);
        if (probability > 0 && probability < 1) total -= weight * probability * Math.log(probability);
      }
    }
  }
  return total;
}

export function samplePath(lattice: Lattice, random: Random): number[] {
  const path: number[] = new Array(lattice.length).fill(0);
  for (let token = lattice.length; token > 0; token--) {
    // Should rounding leave a little over, the last possible tag gets it.
    for (let from = 0, left = random(); from < lattice.size && left >= 0; from++) {
      const probability = lattice.before(token, from, path[token] ?? 0);
      if (probability > 0) path[token - 1] = from;
      left -= probability;
    }
  }
  return path;
}
