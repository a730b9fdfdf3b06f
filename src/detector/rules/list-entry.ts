// One entry of a caller's allow or block list, and its checks.
import * as v from 'valibot';
import { OptionError, quote } from '../../common/errors.js';
import { parseOptions } from '../../common/schema.js';
import type { ToxicLabel } from '../attributes.js';
import { LABELS } from '../attributes.js';
import { SKIPPED } from '../reading/markup.js';
import { fold } from '../reading/respell.js';

/**
 * A word, a phrase, a link or a mention, with how it matches. A plain string stands for `{ text }`.
 *
 * A link matches whatever its scheme, `www.` or port, and a domain covers its subdomains. Where entries overlap, a
 * phrase's label wins over a word's, and a word's over a prefix's. A blank entry is ignored. An object that can never
 * match, such as two words with `match: 'inside'`, is an error.
 */
export interface ListEntry {
  text: string;
  /** The label of a blocked entry's spans. A policy that lets this label pass lets the entry pass too. */
  label?: ToxicLabel;
  /**
   * `prefix` also matches a word that starts with the text, and `inside` one that has it anywhere. In a phrase, `prefix`
   * holds for the last word.
   */
  match?: 'word' | 'prefix' | 'inside';
}

const Entry = v.strictObject({
  text: v.string(),
  label: v.optional(v.picklist(LABELS)),
  match: v.optional(v.picklist(['word', 'prefix', 'inside'])),
});

function whyNever({ text, match }: ListEntry): string | undefined {
  const folded = fold(text).trim();
  if (folded === '' || text.includes(SKIPPED)) return 'it has nothing that is read';
  if (match === 'inside' && /[^\p{L}\p{N}]/u.test(folded)) return 'only letters and digits are found inside a word';
  if (match === 'prefix' && /\*$/.test(folded)) return 'a prefix needs no star';
  return undefined;
}

/** `place` starts the message of an error. */
export function checkEntry(place: string, entry: unknown): ListEntry {
  if (typeof entry === 'string') return { text: entry };
  if (typeof entry !== 'object' || entry === null) {
    throw new OptionError(`${place} must be a string, or an object with a text, but is ${quote(entry)}`);
  }
  const checked = parseOptions(place, Entry, entry);
  const reason = checked.text.trim() && whyNever(checked);
  if (reason) throw new OptionError(`${place}: ${quote(checked.text)} can never match, as ${reason}`);
  return checked;
}
