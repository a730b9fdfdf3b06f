// The options of a detector's functions, and their checks.
import * as v from 'valibot';
import { parseOptions, probability } from '../common/schema.js';
import { MARKUPS } from './reading/visible/index.js';
import type { ListEntry } from './rules/list-entry.js';
import { type Policy, PolicySchema } from './rules/policy.js';
import type { ToxicSpan } from './rules/spans.js';

/** The options that all of a detector's functions take. */
export interface DetectOptions {
  /** Marks each word whose probability reaches this. Lower finds more; higher is surer. */
  threshold?: number;
  /**
   * The SemEval setting: the text is known to be toxic, and the question is where. The model's own threshold is then a
   * share of the likeliest word's score. There may still be no span, as raters often agree on a post but on no word.
   */
  assumeToxic?: boolean;
  /** Ranges that are neither read nor marked, such as quotations or code. */
  ignore?: readonly { start: number; end: number }[];
  /** Words and phrases that are never marked, and whose own scores count for nothing. They win over `block`. */
  allow?: readonly (string | ListEntry)[];
  /**
   * Words, phrases, links and mentions that are always marked, with the score 1. They change no attribute. Freeze a long
   * list: it is then read only once, so its entries must not change either.
   */
  block?: readonly (string | ListEntry)[];
  /** The site's own rules. They decide `flagged`, and which spans are returned and censored. */
  policy?: Policy;
  /**
   * Reads the text as it is shown once it is rendered. Offsets still index the string that was given, and a span runs
   * from a word's first character to its last, over any tags between them. A `title` in such a tag gets no span of its
   * own, but is censored. The full address of a link or an image is a link, which only `block` marks.
   *
   * In Markdown, a quotation is one level of nesting and a list two. A paragraph with more than 2,000 marks and lines is
   * parsed in parts, so emphasis or a link across two parts is read as it is written.
   */
  markup?: 'html' | 'markdown';
  /**
   * The text is a user name, whose words may run together, as in `xXidiotXx`. Capitals, digits and `_ . -` hint at where
   * to cut it. One or two everyday words with nothing rude beside them are mostly taken for a surname. An entry of a list
   * counts as a word, and may also be a whole user name.
   */
  username?: boolean;
}

/** The options of `censor`. */
export interface CensorOptions extends DetectOptions {
  /**
   * Stands for each character of a span but its white space. `*` if left out. With `markup` it is escaped, so in Markdown
   * a star is written `\*`.
   */
  mask?: string;
  /**
   * Stands for a whole span, in place of the mask. With `markup`, it is given the visible text, and is escaped. Where an
   * empty or adjoining replacement would change the markup, an invisible word joiner (U+2060) is added.
   */
  replace?: string | ((found: string, span: ToxicSpan) => string);
}

/** Its entries are checked when it is prepared, and not at every call. */
const List = v.optional(
  v.pipe(
    v.unknown(),
    v.check((value) => Array.isArray(value), 'must be a list'),
  ),
);
export const Options = v.strictObject({
  threshold: v.optional(probability),
  assumeToxic: v.optional(v.boolean()),
  ignore: v.optional(v.array(v.object({ start: v.number(), end: v.number() }))),
  allow: List,
  block: List,
  policy: v.optional(PolicySchema),
  markup: v.optional(v.picklist(MARKUPS)),
  username: v.optional(v.boolean()),
});
export const Censoring = v.strictObject({
  ...Options.entries,
  mask: v.optional(v.string()),
  replace: v.optional(v.union([v.string(), v.function()])),
});

/** `texts.map(detect)` passes an index for the options. */
export function checked<T extends DetectOptions>(
  caller: string,
  schema: v.GenericSchema,
  options: T | number | undefined,
): Partial<T> {
  if (options === undefined || typeof options === 'number') return {};
  parseOptions(caller, schema, options);
  return options;
}
