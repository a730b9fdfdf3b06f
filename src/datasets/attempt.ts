// Lets a caller take a bad row's error, so that reading or writing goes on.
import { locate, OptionError, ToxspanError } from '../common/errors.js';
import type { ReadContext, ReadOptions } from './types.js';

/** A wrong call is no fault of a row, and is always thrown. */
export const attemptWith =
  (onBadRow: ReadOptions['onBadRow']): ReadContext['attempt'] =>
  (place, work) => {
    try {
      return place === undefined ? work() : locate(place, work);
    } catch (error) {
      if (!onBadRow || !(error instanceof ToxspanError) || error instanceof OptionError) throw error;
      onBadRow(error);
      return undefined;
    }
  };
