// The factors by which dropout multiplies packed tokens.
import type { Random } from './random.js';

export interface DropoutRates {
  /** Drops single values. */
  rate?: number;
  /** Drops whole tokens. As in Flair, the tokens that stay are not scaled up. */
  word?: number;
  /** Drops the same features from every token of a text. */
  sequence?: number;
}

/** Fills in factors that drop single values. An inlined xorshift gives two draws a round, for a transformer's millions. */
export function drawFactors(factors: Float32Array, rate: number, random: Random): void {
  const threshold = Math.min(Math.round(rate * 65536), 65535);
  const factor = 65536 / (65536 - threshold);
  let state = (random() * 2 ** 32) | 1;
  for (let i = 0, last = factors.length - 1; i <= last; i += 2) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    factors[Math.min(i + 1, last)] = factor * ((threshold - 1 - (state >>> 16)) >>> 31);
    factors[i] = factor * ((threshold - 1 - (state & 65535)) >>> 31);
  }
}

/** Returns [tokens, width] factors for texts of these lengths. */
export function dropoutFactors(
  lengths: readonly number[],
  width: number,
  { rate = 0, word = 0, sequence = 0 }: DropoutRates,
  random: Random,
): Float32Array {
  const draw = (chance: number): number => (chance > 0 && random() < chance ? 0 : 1 / (1 - chance));
  const factors = new Float32Array(lengths.reduce((sum, length) => sum + length, 0) * width);
  const shared = new Float32Array(width);
  let at = 0;
  for (const length of lengths) {
    for (let i = 0; i < width; i++) shared[i] = draw(sequence);
    for (let token = 0; token < length; token++, at += width) {
      if (draw(word) > 0) factors.set(shared, at);
    }
  }
  if (rate > 0) for (let i = 0; i < factors.length; i++) factors[i] *= draw(rate);
  return factors;
}
