// The convolution and pooling of the character CNN.
import { activate, add, fused, gather, reshape, scale } from '../../backends/ops.js';
import type { Node } from '../../backends/tape.js';
import type { Fused } from '../../kernels/scores.js';

/**
 * For each word and filter, the largest ReLU(bias + the sum of a window's terms), as [words, filters].
 * `terms`: [alphabet, window, filters] is what a character adds from each place in a window. `characters` holds the
 * words one after another. A word shorter than the window is padded with zero vectors.
 */
export function convolveAndPool(
  terms: Node,
  biases: Node,
  ...words: [window: number, characters: Int32Array, lengths: number[]]
): Node {
  if (terms.tape.kernels.remote) return byOps(terms, biases, ...words);
  return fused([terms, biases], (arrays) => inOneLoop(arrays[0], arrays[1], ...words));
}

/** For a GPU. A word's windows meet in pairs, round after round, and the larger of a and b is a + ReLU(b - a). */
function byOps(terms: Node, biases: Node, window: number, characters: Int32Array, lengths: number[]): Node {
  const byPlace = Array.from({ length: window }, (): number[] => []);
  let counts = lengths.map((length) => Math.max(1, length - window + 1));
  for (let word = 0, first = 0; word < lengths.length; first += lengths[word++]) {
    for (let start = 0; start < counts[word]; start++) {
      for (const [place, picks] of byPlace.entries())
        picks.push(place < lengths[word] ? characters[first + start + place] * window + place : -1);
    }
  }
  const table = reshape(terms, biases.width);
  let best = activate(add(byPlace.map((picks) => gather(table, picks)).reduce(add), biases), 'relu');
  while (best.rows > lengths.length) {
    const sides: number[][] = [[], []];
    for (let word = 0, first = 0; word < counts.length; first += counts[word++]) {
      for (let at = 0; at < counts[word]; at += 2)
        for (const [side, picks] of sides.entries()) picks.push(first + Math.min(at + side, counts[word] - 1));
    }
    const [a, b] = sides.map((picks) => gather(best, picks));
    best = add(a, activate(add(b, scale(a, -1)), 'relu'));
    counts = counts.map((count) => Math.ceil(count / 2));
  }
  return best;
}

function inOneLoop(
  terms: Float32Array,
  biases: Float32Array,
  window: number,
  characters: Int32Array,
  lengths: number[],
): Fused {
  const filters = biases.length;
  const data = new Float32Array(lengths.length * filters);
  // Where each maximum's window starts; -1 where the ReLU cut every window.
  const winners = new Int32Array(data.length).fill(-1);
  const sums = new Float32Array(filters);
  for (let word = 0, first = 0; word < lengths.length; first += lengths[word++]) {
    const reach = Math.min(window, lengths[word]);
    const out = word * filters;
    for (let start = first; start + reach <= first + lengths[word]; start++) {
      sums.set(biases);
      for (let place = 0; place < reach; place++) {
        const at = (characters[start + place] * window + place) * filters;
        for (let filter = 0; filter < filters; filter++) sums[filter] += terms[at + filter];
      }
      for (let filter = 0; filter < filters; filter++) {
        if (sums[filter] <= data[out + filter]) continue;
        data[out + filter] = sums[filter];
        winners[out + filter] = start;
      }
    }
  }
  return {
    data,
    shape: [lengths.length, filters],
    backward(gradient) {
      const termGradients = new Float32Array(terms.length);
      const biasGradients = new Float32Array(filters);
      for (let word = 0, at = 0; word < lengths.length; word++) {
        const reach = Math.min(window, lengths[word]);
        for (let filter = 0; filter < filters; filter++, at++) {
          if (winners[at] < 0) continue;
          biasGradients[filter] += gradient[at];
          for (let place = 0; place < reach; place++) {
            termGradients[(characters[winners[at] + place] * window + place) * filters + filter] += gradient[at];
          }
        }
      }
      return [termGradients, biasGradients];
    },
  };
}
