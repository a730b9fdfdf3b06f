// Evens out the marks by which a model could tell a text's source, and moves its spans along.
import { decodeHTMLStrict } from 'entities';
import { firstIndex } from '../../../spans/algebra.js';
import type { Span } from '../../../spans/types.js';
import { pick } from './hash.js';
import { NAMES } from './names.js';
import type { CorpusText } from './types.js';

const RELIGIONS = ['Christian', 'Muslim', 'Jewish', 'Catholic', 'Hindu', 'Buddhist', 'Mormon', 'Sikh'];
const NUMBERS = ['2', '3', '5', '10', '12', '20', '45', '100', '2016'];

/** In order. A placeholder for a word gets such a word, since the sentence needs one. */
const RULES: [RegExp, (found: string, seed: string) => string][] = [
  [/&(?:amp;)*#?\w+;/g, (found) => decodeHTMLStrict(found.replace(/^&(?:amp;)+(?=#?\w)/, '&'))],
  [
    /\b(?:https?:\/\/|www\.)\S*|\[(?:URL|USER)\]:?|\bURL\b|\bRT\b:?|^rt\b|\|LBR\||```[^`]*```|={2,}|^[:"]{2,}/g,
    () => ' ',
  ],
  // After a letter or a symbol, or before "ss" or a symbol for a letter, the sign is part of a masked word.
  [/(?<![\w@#$%&*!])(?:@(?![sS]{2})\w{2,}(?![\w$*])|\/?u\/[\w-]+):?/g, () => ' '],
  [/(?<![\w@#$%&*!])#(?=\p{L}{2})/gu, () => ''],
  [/\[NAME\]/g, (_, seed) => pick(NAMES.train, seed)],
  [/\[RELIGION\]/g, (_, seed) => pick(RELIGIONS, seed)],
  [/\bDIGIT\b/g, (_, seed) => pick(NUMBERS, seed)],
  // Wikipedia's italics and bold.
  [/''+/g, () => ''],
  [/[‘’]/g, () => "'"],
  [/[“”]/g, () => '"'],
  [/\s{2,}|[^\S ]/g, () => ' '],
  [/^ | $| (?=[.,!?;:%)]+(?: |$))(?![:;]\))|(?<=\() | (?=(?:n't|'(?:s|t|m|d|re|ve|ll))\b)/g, () => ''],
];

/** The text with an even style. Its spans cover the same words, and one on what was removed is dropped. */
export function evenOut<T extends Pick<CorpusText, 'text' | 'shares' | 'typed'>>(row: T): T {
  const hasSpans = Boolean(row.shares?.length || row.typed?.length);
  let { text } = row;
  /** Where each character came from. */
  let origins = hasSpans ? Array.from({ length: text.length }, (_, i) => i) : [];
  for (const [pattern, replace] of RULES) {
    const pieces: number[][] = [];
    let done = 0;
    text = text.replace(pattern, (found, at: number) => {
      const put = replace(found, `${at}${row.text}`);
      if (hasSpans) pieces.push(origins.slice(done, at), new Array(put.length).fill(origins[at]));
      done = at + found.length;
      return put;
    });
    if (pieces.length > 0) origins = [...pieces, origins.slice(done)].flat();
  }
  const place = (offset: number): number => firstIndex(origins.length, (i) => origins[i] >= offset);
  const move = <S extends Span>(spans: S[]): S[] =>
    spans
      .map((span) => ({ ...span, start: place(span.start), end: place(span.end) }))
      .filter(({ start, end }) => text.slice(start, end).trim());
  return {
    ...row,
    text,
    ...(row.shares && { shares: move(row.shares) }),
    ...(row.typed && { typed: move(row.typed) }),
  };
}
