// From spans to tags.

import * as v from 'valibot';
import { quote, ToxspanError } from '../common/errors.js';
import { MAX_TEXT_LENGTH } from '../common/limits.js';
import { parseOptions } from '../common/schema.js';
import { Aligning, type Alignment, aligner } from '../spans/align.js';
import {
  checkLabelKeys,
  checkLabelledSpans,
  checkTokenSpans,
  describeSpan,
  describeTokenSpan,
} from '../spans/check.js';
import type { Span, Token, TokenSpan } from '../spans/types.js';
import { formatTag, prefixAt, SCHEMES, type Scheme } from './schemes.js';

/** Overlapping spans of one label become one. `clash` words the error for two labels, given the spans' indices. */
function writeTags(
  length: number,
  spans: readonly TokenSpan[],
  scheme: Scheme,
  clash: (first: number, second: number) => string,
): string[] {
  const flat: (TokenSpan & { furthest: number })[] = [];
  for (const index of [...spans.keys()].sort((a, b) => spans[a].startToken - spans[b].startToken)) {
    const { startToken, endToken } = spans[index];
    const label = spans[index].label || undefined;
    const last = flat.at(-1);
    if (!last || startToken >= last.endToken) flat.push({ startToken, endToken, label, furthest: index });
    else if (last.label !== label) throw new ToxspanError(clash(last.furthest, index));
    else if (endToken > last.endToken) Object.assign(last, { endToken, furthest: index });
  }
  const tags = new Array<string>(length).fill('O');
  flat.forEach(({ startToken, endToken, label }, index) => {
    const adjoins = index > 0 && flat[index - 1].endToken === startToken && flat[index - 1].label === label;
    for (let token = startToken; token < endToken; token++) {
      tags[token] = formatTag(prefixAt(scheme, token - startToken, endToken - startToken, adjoins), label);
    }
  });
  return tags;
}

const Tagging = v.strictObject({ scheme: v.picklist(SCHEMES) });
const AlignedTagging = v.strictObject({ ...Tagging.entries, ...Aligning.entries });

/** The tags of `length` tokens. */
export function tokenSpansToTags(length: number, spans: readonly TokenSpan[], options: { scheme: Scheme }): string[] {
  const { scheme } = parseOptions('tokenSpansToTags', Tagging, options);
  if (!Number.isInteger(length) || length < 0 || length > MAX_TEXT_LENGTH) {
    throw new ToxspanError(
      `tokenSpansToTags: length must be a whole number from 0 to ${MAX_TEXT_LENGTH}, but is ${quote(length)}`,
    );
  }
  checkTokenSpans('tokenSpansToTags', spans, length);
  checkLabelKeys('tokenSpansToTags', spans);
  const name = (i: number): string => describeTokenSpan(spans[i]);
  return writeTags(
    length,
    spans,
    scheme,
    (a, b) => `tokenSpansToTags: token spans ${name(a)} and ${name(b)} overlap, but a token has only one tag`,
  );
}

/**
 * One tag a token. Spans that share a token become one if their labels agree, and are an error if not.
 * O(tokens + spans log tokens).
 *
 * A special token with an empty range, such as `[CLS]`, never starts or ends a span. `align` is `expand` if left out.
 *
 * @example spansToTags(tokenize('a big fool'), [{ start: 2, end: 10 }], { scheme: 'BIO' }) // ['O', 'B', 'I']
 */
export function spansToTags(
  tokens: readonly Token[],
  spans: readonly Span[],
  options: { scheme: Scheme; align?: Alignment },
): string[] {
  const { scheme } = parseOptions('spansToTags', AlignedTagging, options);
  checkLabelledSpans('spansToTags', spans);
  const find = aligner('spansToTags', tokens, options.align);
  const aligned = spans.flatMap((span) => {
    const found = find(span);
    return found ? [{ ...found, span }] : [];
  });
  return writeTags(tokens.length, aligned, scheme, (a, b) => {
    const [first, second] = [a, b].map((index) => describeSpan(aligned[index].span));
    const token = quote(tokens[aligned[b].startToken].text);
    return `spansToTags: spans ${first} and ${second} overlap at the token ${token}, but a token has only one tag; nested spans need the biaffine head`;
  });
}
