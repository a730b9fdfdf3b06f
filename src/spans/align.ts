// Between ranges of characters and ranges of tokens, for any tokens: words, subwords that share characters, and
// special tokens that have none.

import * as v from 'valibot';
import { noOptions } from '../common/choices.js';
import { quote, ToxspanError } from '../common/errors.js';
import { parseOptions } from '../common/schema.js';
import { firstIndex } from './algebra.js';
import { checkSpans, checkTokenSpans, describeSpan } from './check.js';
import type { Range, Span, Token, TokenSpan } from './types.js';

const ALIGNMENTS = ['expand', 'contract', 'strict'] as const;

/**
 * What a span that ends inside a token does: take the whole token, leave it out, or raise an error.
 * @useDeclaredType
 */
export type Alignment = (typeof ALIGNMENTS)[number];

export const Aligning = v.strictObject({ align: v.optional(v.picklist(ALIGNMENTS)) });

/** The indices of the tokens that cover characters. Throws unless they are in text order. */
export function solidTokens(caller: string, tokens: readonly Range[]): number[] {
  checkSpans(`${caller}: tokens`, tokens);
  const solid: number[] = [];
  let previous: Range = { start: 0, end: 0 };
  tokens.forEach((token, index) => {
    if (token.start === token.end) return;
    if (token.start < previous.start || token.end < previous.end) {
      throw new ToxspanError(
        `${caller}: tokens must be in text order, but token ${index} at ${describeSpan(token)} follows ${describeSpan(previous)}`,
      );
    }
    previous = token;
    solid.push(index);
  });
  return solid;
}

/** Returns a function that finds one span's tokens in O(log tokens), or undefined if it has none. */
export function aligner(
  caller: string,
  tokens: readonly Token[],
  align: Alignment = 'expand',
): (span: Span) => TokenSpan | undefined {
  const solid = solidTokens(caller, tokens);
  const first = (passes: (token: Token) => boolean): number =>
    firstIndex(solid.length, (i) => passes(tokens[solid[i]]));

  return (span) => {
    const { start, end, ...rest } = span;
    if (start === end) return undefined;
    const from = first((token) => (align === 'contract' ? token.start >= start : token.end > start));
    const to = first((token) => (align === 'contract' ? token.end > end : token.start >= end));
    if (align === 'strict') {
      if (from >= to) throw new ToxspanError(`${caller}: span ${describeSpan(span)} covers no token`);
      const cut = [tokens[solid[from]], tokens[solid[to - 1]]].find((token) => token.start < start || token.end > end);
      if (cut) {
        throw new ToxspanError(
          `${caller}: span ${describeSpan(span)} cuts the token ${quote(cut.text)} at ${describeSpan(cut)}`,
        );
      }
    }
    return from < to ? { startToken: solid[from], endToken: solid[to - 1] + 1, ...rest } : undefined;
  };
}

/** Each span's tokens, in the order given; nesting is kept. Spans without a token are left out. */
export function spansToTokenSpans(
  tokens: readonly Token[],
  spans: readonly Span[],
  options: { align?: Alignment } = {},
): TokenSpan[] {
  parseOptions('spansToTokenSpans', Aligning, options);
  checkSpans('spansToTokenSpans', spans);
  const find = aligner('spansToTokenSpans', tokens, options.align);
  return spans.flatMap((span) => find(span) ?? []);
}

/** The text from each span's first token to its last, gaps included. Tokens without characters add nothing. */
export function tokenSpansToSpans(tokens: readonly Range[], tokenSpans: readonly TokenSpan[]): Span[] {
  noOptions('tokenSpansToSpans', arguments[2]);
  const solid = solidTokens('tokenSpansToSpans', tokens);
  checkTokenSpans('tokenSpansToSpans', tokenSpans, tokens.length);
  const spans: Span[] = [];
  for (const { startToken, endToken, ...rest } of tokenSpans) {
    const from = firstIndex(solid.length, (i) => solid[i] >= startToken);
    const to = firstIndex(solid.length, (i) => solid[i] >= endToken);
    if (from < to) spans.push({ start: tokens[solid[from]].start, end: tokens[solid[to - 1]].end, ...rest });
  }
  return spans;
}
