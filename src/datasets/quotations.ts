// Places the spans of a record that gives their words and no offsets, as a language model's answer does.
import { alignQuotes } from '../spans/quotes/quotes.js';
import type { Span } from '../spans/types.js';
import type { ReadContext } from './types.js';

type Quotation = string | { text: string };

export const isQuotation = (item: unknown): item is Quotation =>
  typeof item === 'string' ||
  (typeof Object(item).text === 'string' && Object(item).start == null && Object(item).end == null);

/** Counts the quotations that have no place, for the warning at the end of the file. */
export function unplacedIn({ seen }: ReadContext, place: string): (words: string) => void {
  return (words) => {
    seen.unplaced ??= { count: 0, place, words };
    seen.unplaced.count++;
  };
}

/** Each span keeps its quotation's other keys. */
export function placeQuotations(text: string, items: Quotation[], onUnplaced: (words: string) => void): Span[] {
  const quotations = items.map((item) => (typeof item === 'string' ? { text: item } : item));
  const { spans, unmatched } = alignQuotes(text, quotations);
  for (const index of unmatched) onUnplaced(quotations[index].text);
  return spans.map(({ start, end, quote }) => {
    const { text: _words, ...rest } = quotations[quote];
    return { ...rest, start, end };
  });
}
