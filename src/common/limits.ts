// The stated limits on input. docs/architecture.md lists them.
import { quote, ToxspanError } from './errors.js';

/** UTF-16 units in one text. */
export const MAX_TEXT_LENGTH = 5_000_000;

/** Scores in one span matrix: 4,096 tokens at four classes. */
export const MAX_SPAN_SCORES = 2 ** 26;

/** Occurrences of the distinct quotations of one call. */
export const MAX_PLACES = 10_000_000;

export function checkText(caller: string, text: unknown): asserts text is string {
  if (typeof text !== 'string') {
    throw new ToxspanError(`${caller}: the text must be a string, but is ${quote(text)}`);
  }
  if (text.length > MAX_TEXT_LENGTH) {
    throw new ToxspanError(
      `${caller}: the text has ${text.length} characters, past the limit of ${MAX_TEXT_LENGTH}; split it first`,
    );
  }
}
