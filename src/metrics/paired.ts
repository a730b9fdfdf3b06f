// The check that every metric makes: one prediction for each gold row.
import { quote, ToxspanError } from '../common/errors.js';

export const NO_POSTS = 'there are no posts to score';

export function checkPaired(caller: string, gold: readonly unknown[], predicted: readonly unknown[]): void {
  if (!Array.isArray(gold) || !Array.isArray(predicted)) {
    const [name, value] = Array.isArray(gold) ? ['predicted', predicted] : ['gold', gold];
    throw new ToxspanError(`${caller}: gold and predicted must both be arrays, but ${name} is ${quote(value)}`);
  }
  if (gold.length !== predicted.length) {
    throw new ToxspanError(`${caller}: gold has ${gold.length} entries, but predicted has ${predicted.length}`);
  }
}
