// The spellings under which a list's entries are kept, and under which a text's words are looked up.
import type { Dictionary } from '../reading/dictionary.js';
import { SKIPPED } from '../reading/markup.js';
import type { Reader } from '../reading/reader.js';
import { foldLookAlikes, unleet } from '../reading/respell.js';
import { GUESSED, isEmoji, type Word } from '../reading/word.js';

/** A link is also looked up under this many of its parent domains, and as many starts of its path. */
const PARENTS = 10;
const MENTION = /^(?:@|\/?[ru]\/)/;
const ADDRESS = /^(\w+:\/\/)?([^/?#]*@)?(?:www\.)?([\p{L}\p{N}._-]*)(?::\d+)?(.*)$/u;
const HOST_LIKE = /^(?:\w+:\/\/)?[\p{L}\p{N}][\p{L}\p{N}._+@-]*\.\p{L}{2,}(?:[/?#:]\S*)?$/u;

/** The link without its scheme, `www.` and port, and then each wider entry that covers it. */
function linkForms(link: string): string[] {
  const lower = link.toLowerCase();
  if (MENTION.test(lower)) return [lower.replace(/^\//, '')];
  const [, scheme, user, name, rest] = ADDRESS.exec(lower) as RegExpExecArray;
  const [host, path] = [name.replace(/\.$/, ''), rest.replace(/\/$/, '')];
  const labels = host.split('.').slice(-PARENTS - 1);
  const hosts = new Set([host, ...labels.slice(0, -1).map((_, i) => labels.slice(i).join('.'))]);
  const paths = new Set([path, '']);
  for (const { index } of path.matchAll(/[/?#&]/g)) if (paths.add(path.slice(0, index)).size > PARENTS) break;
  const forms = [...hosts].flatMap((each) => [...paths].map((start) => each + start));
  return user && !scheme ? [user + host, ...forms] : forms;
}

/** Links' keys start with a character that no word has, so a listed word never matches a link. */
const asKey = (form: string): string => SKIPPED + form;

export const isLinkKey = (key: string): boolean => key[0] === SKIPPED;

/** The keys of the entry's words. An address has two such rows, since a text may have it as a link or as words. */
export function entryKeys(reader: Reader, entry: string): string[][] {
  const text = entry.trim();
  if (/^[a-z]{1,99}$/i.test(text)) return [[text.toLowerCase()]];
  const keys = reader.read(text).map(({ key, skipped }) => (skipped?.link ? asKey(linkForms(skipped.link)[0]) : key));
  if (!HOST_LIKE.test(text)) return keys.length > 0 ? [keys] : [];
  const [address] = linkForms(text);
  return [[asKey(address)], isLinkKey(keys[0]) ? (address.match(/[\p{L}\p{N}]+|./gu) as string[]) : keys];
}

/** A word as it is spelt, as the detector reads it, and, for words that it does not know, without simple disguises. */
export function wordForms(dictionary: Dictionary, word: Word): string[] {
  const { key, spelling, id, flags, skipped } = word;
  if (key === SKIPPED) return skipped?.link ? linkForms(skipped.link).map(asKey) : [];
  if (isEmoji(word)) return [key, key.replace(/\p{Emoji_Modifier}/gu, '')];
  const read = dictionary.words[id];
  // A compound is read as its rude part, which is not the whole word.
  if (id >= 0 && !(flags & GUESSED && (spelling.includes(' ') || key.length > read.length + 2))) return [key, read];
  const plain = /^[a-z]+$/.test(key) ? key : unleet(foldLookAlikes(key));
  if (!/(.)\1\1/.test(plain)) return [key, plain];
  return [key, plain, plain.replace(/(.)\1{2,}/g, '$1'), plain.replace(/(.)\1{2,}/g, '$1$1')];
}
