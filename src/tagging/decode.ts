// From tags to spans.

import * as v from 'valibot';
import { checkList } from '../common/choices.js';
import { locate, quote, ToxspanError } from '../common/errors.js';
import { parseOptions } from '../common/schema.js';
import { absorb } from '../spans/algebra.js';
import { tokenSpansToSpans } from '../spans/align.js';
import type { Range, Span, TokenSpan } from '../spans/types.js';
import { tokenSpansToTags } from './encode.js';
import {
  belongsTo,
  canFollow,
  continues,
  leavesOpen,
  parseTag,
  prefixAt,
  SCHEMES,
  type Scheme,
  type Tag,
} from './schemes.js';

const INVALID_RULES = ['repair', 'drop', 'throw'] as const;

/**
 * What to do with tags that break the scheme: read them as conlleval does, leave their span out, or raise an error.
 * @useDeclaredType
 */
export type OnInvalid = (typeof INVALID_RULES)[number];

/** @inline */
export interface ReadTagsOptions {
  scheme: Scheme;
  onInvalid?: OnInvalid;
}

function checkOrder(caller: string, tags: readonly string[], scheme: Scheme): void {
  const fail = (position: number, fault: string): never => {
    throw new ToxspanError(`${caller}: tag ${quote(tags[position])} at position ${position} ${fault} ${scheme}`);
  };
  tags.forEach((tag, position) => {
    if (!belongsTo(scheme, tag)) fail(position, 'is not a tag of');
    if (canFollow(scheme, tags[position - 1], tag)) return;
    fail(position, position === 0 ? 'cannot come first in' : `cannot follow ${quote(tags[position - 1])} in`);
  });
  if (!canFollow(scheme, tags.at(-1), undefined)) fail(tags.length - 1, 'cannot come last in');
}

/** The spans of parsed tags, read leniently: a span goes on only where both neighbours let it. */
export function chunk(tags: readonly Tag[]): TokenSpan[] {
  const spans: TokenSpan[] = [];
  for (let position = 0; position < tags.length; position++) {
    const { prefix, label } = tags[position];
    if (prefix === 'O') continue;
    const startToken = position;
    while (position + 1 < tags.length && leavesOpen(tags[position])) {
      const next = tags[position + 1];
      if (!continues(next) || next.label !== label) break;
      position++;
    }
    const endToken = position + 1;
    spans.push(label === undefined ? { startToken, endToken } : { startToken, endToken, label });
  }
  return spans;
}

function isWellFormed(scheme: Scheme, tags: readonly Tag[], { startToken, endToken, label }: TokenSpan): boolean {
  const adjoins = startToken > 0 && tags[startToken - 1].prefix !== 'O' && tags[startToken - 1].label === label;
  return tags
    .slice(startToken, endToken)
    .every(({ prefix }, position) => prefix === prefixAt(scheme, position, endToken - startToken, adjoins));
}

const Reading = v.strictObject({
  scheme: v.picklist(SCHEMES),
  onInvalid: v.optional(v.picklist(INVALID_RULES), 'repair'),
});
const Converting = v.strictObject({
  from: v.picklist(SCHEMES),
  to: v.picklist(SCHEMES),
  onInvalid: Reading.entries.onInvalid,
});

function readTags(caller: string, tags: readonly string[], options: ReadTagsOptions): TokenSpan[] {
  const { scheme, onInvalid } = parseOptions(caller, Reading, options);
  checkList(`${caller}: tags`, tags);
  const parsed = tags.map((tag, position) =>
    tag === 'O' ? parseTag(tag) : locate(`${caller}: position ${position}`, () => parseTag(tag)),
  );
  if (onInvalid === 'throw') checkOrder(caller, tags, scheme);
  const spans = chunk(parsed);
  return onInvalid === 'drop' ? spans.filter((span) => isWellFormed(scheme, parsed, span)) : spans;
}

/** The spans that tags mark, counted in tokens. `onInvalid` is `repair` if left out. */
export function tagsToTokenSpans(tags: readonly string[], options: ReadTagsOptions): TokenSpan[] {
  return readTags('tagsToTokenSpans', tags, options);
}

/** Flat token spans as text spans. Subwords can share characters; spans that then overlap join, under the first label. */
export function flatSpans(tokens: readonly Range[], tokenSpans: readonly TokenSpan[]): Span[] {
  const spans: Span[] = [];
  for (const span of tokenSpansToSpans(tokens, tokenSpans)) {
    const last = spans.at(-1);
    if (last && span.start < last.end) absorb(last, span);
    else spans.push(span);
  }
  return spans;
}

/**
 * The spans that the tags mark. A span covers the characters between its tokens too. O(tokens).
 *
 * @example tagsToSpans(tokenize('a big fool'), ['O', 'B', 'I'], { scheme: 'BIO' }) // [{ start: 2, end: 10 }]
 */
export function tagsToSpans(tokens: readonly Range[], tags: readonly string[], options: ReadTagsOptions): Span[] {
  checkList('tagsToSpans: tokens', tokens);
  checkList('tagsToSpans: tags', tags);
  if (tags.length !== tokens.length) {
    throw new ToxspanError(`tagsToSpans: there are ${tokens.length} tokens, but ${tags.length} tags`);
  }
  return flatSpans(tokens, readTags('tagsToSpans', tags, options));
}

/** The same spans in another scheme. Only `IO` loses anything: it joins neighbouring spans of one label. */
export function convertTags(
  tags: readonly string[],
  options: { from: Scheme; to: Scheme; onInvalid?: OnInvalid },
): string[] {
  const { from, to } = parseOptions('convertTags', Converting, options);
  const spans = readTags('convertTags', tags, { scheme: from, onInvalid: options.onInvalid });
  return tokenSpansToTags(tags.length, spans, { scheme: to });
}
