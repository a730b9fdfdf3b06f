// The expected SemEval F1 of marking a text's likeliest words, when each word is toxic by a chance of its own.
import type { ScoredSpan } from '../spans/types.js';

/** The distance between quadrature nodes, on a log scale. It leaves an error near 1e-8. */
const STEP = 0.5;

/**
 * Entry k is the expected F1 of marking the first k words, so entry 0 is the chance that the gold is empty too.
 * Words weigh by their length. O(words × log characters).
 *
 * F1 is 2 × shared / (marked + gold), and 1 / x is the integral of exp(-xu) over u > 0. Inside that integral the
 * expectation splits into one factor a word, so no distribution of the gold's size is needed.
 */
export function expectedF1s(words: readonly ScoredSpan[]): Float64Array {
  const expected = new Float64Array(words.length + 1);
  expected[0] = words.reduce((product, { score }) => product * (1 - score), 1);
  const characters = words.reduce((sum, { start, end }) => sum + end - start, 1);
  const decays = new Float64Array(words.length);
  for (let node = Math.log(1e-9 / characters); node < 3; node += STEP) {
    const u = Math.exp(node);
    let weight = 2 * STEP * u;
    words.forEach(({ start, end, score }, i) => {
      decays[i] = Math.exp((start - end) * u);
      weight *= 1 - score + score * decays[i];
    });
    let shared = 0;
    for (let i = 0; i < words.length && weight > 0; i++) {
      const { start, end, score } = words[i];
      shared += ((end - start) * score * decays[i]) / (1 - score + score * decays[i]);
      weight *= decays[i];
      expected[i + 1] += weight * shared;
    }
  }
  return expected;
}
