// Gives tokens a text: joined by spaces, or found again in the text that they came from.
import type { Span, Token } from '../spans/types.js';
import type { WrittenLine } from './types.js';

/** The CoNLL lines that a row's tokens were read from. They stand beside the row, whose shape is public. */
export const linesOfTokens = new WeakMap<readonly Token[], WrittenLine[]>();

export function joinTokens(words: readonly string[]): { text: string; tokens: Token[] } {
  let end = -1;
  const tokens = words.map((text) => {
    const start = end + 1;
    end = start + text.length;
    return { text, start, end };
  });
  return { text: words.join(' '), tokens };
}

/** Moves spans from tokens joined by spaces onto the text that the tokens came from, if they did. */
export function realign<T extends Span>(text: string, tokens: readonly Token[], spans: readonly T[]): T[] | undefined {
  const starts = new Map<number, number>();
  const ends = new Map<number, number>();
  let cursor = 0;
  // Tokenizers leave out spaces and invisible characters, but nothing else.
  const isGap = (end: number): boolean => end >= 0 && !/[^\s\p{C}\p{M}]/u.test(text.slice(cursor, end));
  for (const token of tokens) {
    const start = text.indexOf(token.text, cursor);
    if (!isGap(start)) return undefined;
    cursor = start + token.text.length;
    starts.set(token.start, start);
    ends.set(token.end, cursor);
  }
  if (!isGap(text.length) || !spans.every(({ start, end }) => starts.has(start) && ends.has(end))) return undefined;
  return spans.map((span) => ({ ...span, start: starts.get(span.start) ?? 0, end: ends.get(span.end) ?? 0 }));
}
