// Blanks out what is not the writer's own wording: links, addresses, mentions and Markdown's emphasis marks and spoiler bars.
import type { Range } from '../spans/types.js';
import { isRegion } from './emoji.js';

/** Fills what must never be marked. It reads as one piece of punctuation. */
export const SKIPPED = '\ufffc';

// Each pattern starts at the start of a word and has bounded repeats, so the search takes linear time.
const HOST = String.raw`(?:[a-z\d-]{1,63}\.){1,8}`;
/** Without a scheme, a host must end in a usual top-level domain or a country's, so that "stupid.idiot/moron" is none. */
const ALONE = 'com|org|net|edu|gov|io|uk';
const USUAL = `${ALONE}|mil|int|info|biz|name|pro|app|dev|xyz|site|online|blog|news|shop|store|tech|cloud|wiki|page|link|club|live|media|social|example|test`;
const LINK = new RegExp(
  [
    String.raw`(?<![a-z])(?:(?:[Hh]ttps?|HTTPS?|ftp)://|[Ww]ww\.)[^\s<>]+`,
    String.raw`(?<=\]\()(?=[^\s()]{0,2000}?[./#:])[^\s()]{1,2000}(?=\))`,
    String.raw`(?<![\w.+-])[\w.+-]{1,64}@${HOST}[a-z]{2,24}\b`,
    String.raw`(?<![\w.@-])[A-Z]?${HOST}(?:(?:${ALONE})\b|(?:${USUAL}|([a-z]{2}))(?=/[\w~]))(?:/[^\s<>]*)?`,
    String.raw`(?<![\w/])/?[ru]/[\w-]{2,64}`,
    String.raw`(?<![\w*@$!#%&])@\w[\w.-]{0,63}(?<![.-])(?![\w*$])`,
  ].join('|'),
  'g',
);
const MAY_LINK = /[/@]|\.[a-z]{2}|\]\(/;
const SPOILER = /(?<!\p{L})\|\|([^|\n]{1,300})\|\|/gu;
/** Stands for a spoiler's bars, so that the letters on both sides of them make one word. */
const INVISIBLE = '\u2060\u2060';
const EMPHASIS = /(?<![\p{L}\p{N}*_])(\*{1,3}|_{1,3})(?![\s*_])([^\n]{1,300}?)(?<!\s)\1(?![\p{L}\p{N}*_])/gu;

/**
 * A text of the same length, so that offsets hold.
 *
 * @param isWord says whether `@…` is a word with `@` for an `a`, and so no mention
 */
export function blankMarkup(text: string, ignore: readonly Range[], isWord: (mention: string) => boolean): string {
  let plain = text;
  if (MAY_LINK.test(plain)) {
    plain = plain.replace(LINK, (link, country?: string) => {
      const wording = country ? !isRegion(country) : link[0] === '@' && isWord(link);
      return wording ? link : SKIPPED.repeat(link.length);
    });
  }
  if (plain.includes('||')) plain = plain.replace(SPOILER, `${INVISIBLE}$1${INVISIBLE}`);
  if (/[*_]/.test(plain)) {
    plain = plain.replace(EMPHASIS, (_, marks: string, inner: string) => {
      const spaces = ' '.repeat(marks.length);
      return spaces + inner + spaces;
    });
  }
  let result = '';
  for (const { start, end } of ignore.toSorted((a, b) => a.start - b.start)) {
    const from = Math.max(start, result.length);
    if (end > from) result += plain.slice(result.length, from) + SKIPPED.repeat(end - from);
  }
  return result + plain.slice(result.length);
}
