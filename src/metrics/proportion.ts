// A share of some rows, with how far it may be from the share of all rows like them.

export interface Proportion {
  count: number;
  of: number;
  rate: number;
  /** Wilson's 95% score interval, which holds up near 0 and 1. */
  interval: [number, number];
}

/** The normal distribution's 97.5th percentile. */
const Z = 1.959963984540054;

export function proportion(count: number, of: number): Proportion {
  const centre = count + Z ** 2 / 2;
  const reach = Z * Math.sqrt((count * (of - count)) / of + Z ** 2 / 4);
  const [low, high] = [centre - reach, centre + reach].map((end) => end / (of + Z ** 2));
  return { count, of, rate: count / of, interval: [count === 0 ? 0 : low, count === of ? 1 : high] };
}
