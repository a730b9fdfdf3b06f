// Places quotations, such as a language model's, on the text that they came from.

import * as v from 'valibot';
import { checkList } from '../../common/choices.js';
import { quote as show, ToxspanError } from '../../common/errors.js';
import { checkText } from '../../common/limits.js';
import { parseOptions } from '../../common/schema.js';
import { checkLabelKeys } from '../check.js';
import type { Span } from '../types.js';
import { assign, type Quotation } from './assign.js';
import { type Candidates, Source } from './source.js';

/** The options of `alignQuotes` and `alignTagged`. */
export interface AlignOptions {
  /** Whether a quotation may have a dropped, added, wrong or swapped letter. True if left out. */
  fuzzy?: boolean;
  /** If false, a quotation may also land inside a word. Whole words are still preferred. True if left out. */
  wholeWords?: boolean;
}

/** The spans of the quotations that were placed, and the indices of those that were not. */
export interface Aligned {
  /** In the order of the quotations. `quote` is the index of the one that the span is for. */
  spans: (Span & { quote: number; match: 'exact' | 'normalized' | 'fuzzy' })[];
  /** The indices of the quotations that have no place. */
  unmatched: number[];
}

/** @inline */
export type Quote = string | { text: string; label?: string };

const Options = v.strictObject({ fuzzy: v.optional(v.boolean()), wholeWords: v.optional(v.boolean()) });

export function checkAlignment(caller: string, text: string, options: AlignOptions): void {
  parseOptions(caller, Options, options);
  checkText(caller, text);
}

/** `source.candidates`, which looks each string up once. */
export function finder(source: Source): (words: string) => Candidates[] {
  const known = new Map<string, Candidates[]>();
  return (words) => {
    const found = known.get(words) ?? source.candidates(words);
    known.set(words, found);
    return found;
  };
}

export function place(text: string, quotations: readonly Quotation[]): Aligned {
  const aligned: Aligned = { spans: [], unmatched: [] };
  for (const [quote, choice] of assign(quotations).entries()) {
    if (!choice) {
      aligned.unmatched.push(quote);
      continue;
    }
    const { text: words, label } = quotations[quote];
    const { start, end } = choice.place;
    const match = choice.fuzzy ? 'fuzzy' : text.slice(start, end) === words.trim() ? 'exact' : 'normalized';
    aligned.spans.push({ start, end, ...(label ? { label } : {}), quote, match });
  }
  return aligned;
}

function readQuote(given: Quote, index: number): { text: string; label?: string } {
  const caller = `alignQuotes: quotes[${index}]`;
  const { text, label } = typeof given === 'string' ? { text: given, label: undefined } : (given ?? {});
  if (typeof text !== 'string' || (label != null && typeof label !== 'string')) {
    throw new ToxspanError(`${caller} must be a string or { text, label } of strings, but is ${show(given)}`);
  }
  checkText(caller, text);
  checkLabelKeys(caller, [given]);
  return { text, label: label || undefined };
}

/**
 * Finds each quotation in the text, despite changes of case, spacing, punctuation marks or a letter. The list is taken
 * to be mostly in the text's order, and a repeated quotation takes its next unused place. Time grows with the text, the
 * quotations and the places at which they occur.
 *
 * Quotations may nest, and two share a place only if their labels differ. A `normalized` match differs in case,
 * accents, white space, Unicode form, the kind of quotation mark or dash, or punctuation around the whole. A `fuzzy`
 * one has a dropped, added, wrong or swapped letter: one in each 20 characters, up to four, and never close together.
 * It needs five characters, or four in Chinese, Japanese and Korean, and never changes a number. A short quotation
 * does not land inside a word, except in scripts without spaces, and in Korean, Arabic and Hebrew, which join
 * particles to their words.
 *
 * @example alignQuotes('Canada, said Ada', ['ada', 'Bob']) // [13, 16) for the first, and unmatched: [1]
 */
export function alignQuotes(text: string, quotes: readonly Quote[], options: AlignOptions = {}): Aligned {
  checkAlignment('alignQuotes', text, options);
  checkList('alignQuotes: quotes', quotes);
  const given = Array.from(quotes, readQuote);
  const find = finder(new Source(text, options));
  return place(
    text,
    given.map((quote) => ({ ...quote, candidates: find(quote.text) })),
  );
}
