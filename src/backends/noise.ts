// The factors of a transformer's dropout, as stretches of one long random row. The row stays on a device, so no factors cross to it in a
// step, and a seed drops the same values on every back end.
import { type Random, seededRandom } from '../kernels/random.js';
import { Device } from './device.js';
import type { Kernels, Matrix } from './kernels.js';
import { Resident } from './resident.js';

/** The longest stretch, and the number of places where one can start. */
const STRETCH = 2 ** 19;
const RATES_KEPT = 8;

const rows = new Map<number, Resident>();

function drawRow(rate: number): Resident {
  const random = seededRandom();
  const factors = new Float32Array(2 * STRETCH);
  for (let i = 0; i < factors.length; i++) if (random() >= rate) factors[i] = 1 / (1 - rate);
  return new Resident(() => factors, 1, factors.length);
}

/** Each value is 0 with the chance `rate`, and else 1 / (1 - rate). */
export function noise(k: Kernels, { rows: count, width }: Matrix, rate: number, random: Random): Matrix {
  if (!rows.has(rate)) {
    if (rows.size >= RATES_KEPT) rows.clear();
    rows.set(rate, drawRow(rate));
  }
  const row = rows.get(rate) as Resident;
  const size = count * width;
  const stretches = Array.from({ length: Math.ceil(size / STRETCH) }, (_, i) => ({
    from: Math.floor(random() * STRETCH),
    length: Math.min(STRETCH, size - i * STRETCH),
  }));
  if (k instanceof Device) {
    const parts = stretches.map(({ from, length }) => k.slice(row.on(k), 1, from, length));
    return k.reshape(parts.length > 1 ? k.concat(parts, 1) : parts[0], count, width);
  }
  return k.load(count, width, (target) => {
    for (const [i, { from, length }] of stretches.entries())
      target.set(row.values().subarray(from, from + length), i * STRETCH);
  });
}
