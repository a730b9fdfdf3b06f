// The tag schemes: their tags, and which tag may follow which.
import { noOptions, oneOf } from '../common/choices.js';
import { OptionError, quote, ToxspanError } from '../common/errors.js';

export const SCHEMES = ['IO', 'BIO', 'IOB1', 'IOE', 'BIOES', 'BILOU'] as const;

/**
 * `BIO` is also known as IOB2, `IOE` as IOE2, and `BIOES` as IOBES.
 * @useDeclaredType
 */
export type Scheme = (typeof SCHEMES)[number];

export type Prefix = 'O' | 'B' | 'I' | 'E' | 'L' | 'S' | 'U';

export interface Tag {
  prefix: Prefix;
  label?: string;
}

/** The prefixes of a longer span's first, inner and last tokens, and of a one-token span. */
const SHAPES: Record<Scheme, readonly [first: Prefix, inner: Prefix, last: Prefix, single: Prefix]> = {
  IO: ['I', 'I', 'I', 'I'],
  BIO: ['B', 'I', 'I', 'B'],
  IOB1: ['B', 'I', 'I', 'B'],
  IOE: ['I', 'I', 'E', 'E'],
  BIOES: ['B', 'I', 'E', 'S'],
  BILOU: ['B', 'I', 'L', 'U'],
};

const OUTSIDE: Tag = { prefix: 'O' };

export function parseTag(tag: string): Tag {
  if (tag === 'O') return OUTSIDE;
  if (typeof tag !== 'string' || !/^[BIELSU](?:$|-.)/s.test(tag)) {
    throw new ToxspanError(`${quote(tag)} is not a tag; tags look like O, B, I or B-insult`);
  }
  return tag.length === 1 ? { prefix: tag as Prefix } : { prefix: tag[0] as Prefix, label: tag.slice(2) };
}

export function formatTag(prefix: Prefix, label?: string): string {
  return label ? `${prefix}-${label}` : prefix;
}

/**
 * The prefix of the token at `position` in a span of `width` tokens. `adjoins` says that the token before the span
 * has the same label, the only case in which IOB1 uses B.
 */
export function prefixAt(scheme: Scheme, position: number, width: number, adjoins: boolean): Prefix {
  if (scheme === 'IOB1' && !adjoins) return 'I';
  const [first, inner, last, single] = SHAPES[scheme];
  if (width === 1) return single;
  if (position === 0) return first;
  return position === width - 1 ? last : inner;
}

/**
 * Every tag of a scheme, `O` first.
 *
 * @example schemeTags('BIO', ['insult']) // ['O', 'B-insult', 'I-insult']
 */
export function schemeTags(scheme: Scheme, labels: readonly string[] = []): string[] {
  noOptions('schemeTags', arguments[2]);
  const prefixes = [...new Set(SHAPES[oneOf('schemeTags: scheme', scheme, SCHEMES)])];
  if (!Array.isArray(labels) || labels.some((label) => typeof label !== 'string')) {
    throw new OptionError(`schemeTags: labels must be a list of strings, but is ${quote(labels)}`);
  }
  const names = labels.length > 0 ? [...new Set(labels)] : [undefined];
  return ['O', ...names.flatMap((label) => prefixes.map((prefix) => formatTag(prefix, label)))];
}

export function belongsTo(scheme: Scheme, tag: string): boolean {
  return tag === 'O' || (/^.(?:$|-.)/s.test(tag) && SHAPES[scheme].includes(tag[0] as Prefix));
}

/** Whether two of the scheme's tags may stand side by side. Undefined is the edge of the sequence. */
export function canFollow(scheme: Scheme, previous: string | undefined, next: string | undefined): boolean {
  const before = parseTag(previous ?? 'O');
  const after = parseTag(next ?? 'O');
  const sameLabel = before.prefix !== 'O' && after.prefix !== 'O' && before.label === after.label;
  switch (scheme) {
    case 'IO':
      return true;
    case 'BIO':
      return after.prefix !== 'I' || sameLabel;
    case 'IOB1':
      return after.prefix !== 'B' || sameLabel;
    case 'IOE':
      return before.prefix !== 'I' || sameLabel;
    default:
      return leavesOpen(before) ? continues(after) && sameLabel : !continues(after);
  }
}

/** Whether the next token may belong to this tag's span. */
export function leavesOpen({ prefix }: Tag): boolean {
  return prefix === 'B' || prefix === 'I';
}

/** Whether this tag may belong to the span of the token before. */
export function continues({ prefix }: Tag): boolean {
  return prefix === 'I' || prefix === 'E' || prefix === 'L';
}
