// Starting values for parameters.
import { gaussian, type Random } from '../kernels/random.js';

type Init = (random: Random) => number;

export function uniform(bound: number): Init {
  return (random) => bound * (2 * random() - 1);
}

export function normal(deviation: number): Init {
  return (random) => deviation * gaussian(random);
}

export function glorot(inputs: number, outputs: number): Init {
  return uniform(Math.sqrt(6 / (inputs + outputs)));
}
