// Seeded random numbers that are the same in every runtime.

/**
 * Uniform in [0, 1).
 * @inline
 */
export type Random = () => number;

/**
 * An sfc32 generator. Each list of whole numbers gives a stream of its own, so `seededRandom(seed, step)` lets
 * training resume at any step without saving a generator's state.
 */
export function seededRandom(...seeds: number[]): Random {
  let a = 0x9e3779b9 | 0;
  let b = 0x243f6a88;
  let c = 0x6a09e667;
  let counter = 1;
  const next = (): number => {
    const result = (((a + b) | 0) + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return (result >>> 0) / 2 ** 32;
  };
  for (const seed of seeds) {
    a ^= seed;
    b ^= Math.floor(seed / 2 ** 32);
    for (let round = 0; round < 12; round++) next();
  }
  return next;
}

/** A draw from the standard normal distribution. */
export function gaussian(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** Shuffles in place, and returns the same array. */
export function shuffle<T>(items: T[], random: Random): T[] {
  for (let last = items.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    [items[last], items[other]] = [items[other], items[last]];
  }
  return items;
}

/** Draws one of some items, each as likely as the others. */
export type Picker = <T>(items: readonly T[]) => T;

export const pickWith =
  (random: Random): Picker =>
  (items) =>
    items[Math.floor(random() * items.length)];
