// How likely a spelling is for a name, judged by the letters of the dictionary's harmless words.
import type { Dictionary } from '../dictionary.js';

/** The letters, and 0 for a word's edge. */
const SIGNS = 27;
/** How many sightings the shorter context is worth. */
const SMOOTHING = 4;

const signAt = (word: string, at: number): number => {
  const letter = word.charCodeAt(at) - 96;
  return letter > 0 && letter < SIGNS ? letter : 0;
};

/** Gives minus the log probability of a spelling, each letter given the two before it. O(dictionary) to make. */
export function letterCosts(dictionary: Dictionary): (spelling: string) => number {
  const counts = new Float32Array(SIGNS ** 3);
  const next = (before: number, word: string, at: number): number => (before % SIGNS ** 2) * SIGNS + signAt(word, at);
  dictionary.words.forEach((word, id) => {
    if (dictionary.isRude(id)) return;
    for (let at = 0, triple = 0; at <= word.length; at++) {
      triple = next(triple, word, at);
      counts[triple]++;
    }
  });
  const [starts, pairs, singles] = [SIGNS ** 2, SIGNS ** 2, SIGNS].map((size) => new Float32Array(size));
  counts.forEach((count, triple) => {
    starts[Math.floor(triple / SIGNS)] += count;
    pairs[triple % SIGNS ** 2] += count;
    singles[Math.floor(triple / SIGNS) % SIGNS] += count;
  });
  const costs = counts.map((count, triple) => {
    const afterOne = (pairs[triple % SIGNS ** 2] + 1) / (singles[Math.floor(triple / SIGNS) % SIGNS] + SIGNS);
    return -Math.log((count + SMOOTHING * afterOne) / (starts[Math.floor(triple / SIGNS)] + SMOOTHING));
  });
  return (spelling) => {
    let cost = 0;
    for (let at = 0, triple = 0; at <= spelling.length; at++) {
      triple = next(triple, spelling, at);
      cost += costs[triple];
    }
    return cost;
  };
}
