// The non-overlapping candidates with the greatest total gain, by dynamic programming over the tokens.
import type { Candidates } from '../kernels/span-scan.js';

/** Returns the indices of the chosen candidates, in text order. */
export function chooseExact(
  { count, firsts, lasts }: Candidates,
  length: number,
  gain: (index: number) => number,
): number[] {
  // The best total from each token on, and the span that starts there to get it.
  const totals = new Float64Array(length + 1);
  const choices = new Int32Array(length).fill(-1);
  for (let token = length - 1, index = count - 1; token >= 0; token--) {
    totals[token] = totals[token + 1];
    for (; index >= 0 && firsts[index] === token; index--) {
      const total = gain(index) + totals[lasts[index] + 1];
      if (total < totals[token]) continue;
      totals[token] = total;
      choices[token] = index;
    }
  }
  const chosen: number[] = [];
  for (let token = 0; token < length; token++) {
    if (choices[token] < 0) continue;
    chosen.push(choices[token]);
    token = lasts[choices[token]];
  }
  return chosen;
}
