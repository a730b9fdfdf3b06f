// The check that every metric makes: one prediction for each gold row.
import { ToxspanError } from '../common/errors.js';

export const NO_POSTS = 'there are no posts to score';

export function checkPaired(caller: string, gold: readonly unknown[], predicted: readonly unknown[]): void {
  if (!Array.isArray(gold) || !Array.isArray(predicted)) {
    throw new ToxspanError(`${caller}: gold and predicted must both be arrays`);
  }
  if (gold.length !== predicted.length) {
    throw new ToxspanError(`${caller}: gold has ${gold.length} entries, but predicted has ${predicted.length}`);
  }
}
