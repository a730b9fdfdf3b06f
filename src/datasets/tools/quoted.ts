// Reads offsets that come with the words they mark, which show what the offsets count.
import { ToxspanError } from '../../common/errors.js';
import type { Span } from '../../spans/types.js';
import { readSpans } from '../offsets.js';
import type { OffsetUnit, ReadContext } from '../types.js';
import type { Fields } from './task.js';

/** Tools trim what they quote, and Label Studio spells its line ends out. Accents may be composed or not. */
export const bare = (words: string): string => words.replace(/\s|\\n/g, '').normalize();

/**
 * UTF-16 spans from `{ start, end, label?, text? }` in code points, or in UTF-16 where only that fits their `text`.
 * The pieces of a discontinuous span have their words together, in `whole`.
 */
export function readQuoted(text: string, items: readonly Fields[], context: ReadContext, whole?: string): Span[] {
  const written = items.map(({ start, end, label }) => ({ start, end, label }));
  const fitting = (unit: OffsetUnit): Span[] | undefined => {
    try {
      const spans = readSpans(text, written, unit);
      const fits = ({ start, end }: Span, index: number): boolean => {
        const words = items[index].text;
        return typeof words !== 'string' || bare(words) === bare(text.slice(start, end));
      };
      const joined = spans.map(({ start, end }) => text.slice(start, end)).join('');
      return spans.every(fits) && (whole === undefined || bare(whole) === bare(joined)) ? spans : undefined;
    } catch (error) {
      if (!(error instanceof ToxspanError)) throw error;
      return undefined;
    }
  };
  const hasQuotes = whole !== undefined || items.some((item) => typeof item.text === 'string');
  const found = hasQuotes ? (fitting('codepoints') ?? fitting('utf16')) : undefined;
  if (found) return found;
  const spans = readSpans(text, written, 'codepoints');
  if (hasQuotes) context.count('offsets do not match the words saved with them; was the text changed after labelling?');
  return spans;
}
