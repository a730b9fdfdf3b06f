// Finds links and mentions, which are one word to the lists, and blanks out Markdown's emphasis marks and spoiler bars.
import type { Range } from '../../spans/types.js';
import { isRegion } from './emoji.js';

/** Fills a link, a mention or an ignored range. It reads as one piece of punctuation. */
export const SKIPPED = '\ufffc';

/** A range that is filled with `SKIPPED`. */
export interface Skipped extends Range {
  reason: 'link' | 'mention' | 'ignored';
  /** A link or mention as it is written, without the punctuation that follows it. */
  link?: string;
}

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
const AFTER_LINK = /(?<=.)[.,;:!?)\]"'*]{1,8}$/;
const SPOILER = /(?<!\p{L})\|\|([^|\n]{1,300})\|\|/gu;
/** Stands for a spoiler's bars, so that the letters on both sides of them make one word. */
const INVISIBLE = '\u2060\u2060';
const EMPHASIS = /(?<![\p{L}\p{N}*_])(\*{1,3}|_{1,3})(?![\s*_])([^\n]{1,300}?)(?<!\s)\1(?![\p{L}\p{N}*_])/gu;

/** In order and apart. A link that an ignored range cuts into becomes part of that range. */
function withIgnored(links: Skipped[], ignore: readonly Range[]): Skipped[] {
  const ignored = ignore.flatMap(({ start, end }): Skipped[] =>
    start < end ? [{ start, end, reason: 'ignored' }] : [],
  );
  const ranges: Skipped[] = [];
  for (const range of [...links, ...ignored].sort((a, b) => a.start - b.start)) {
    const last = ranges.at(-1);
    if (!last || range.start > last.end || (range.start === last.end && (range.link || last.link))) ranges.push(range);
    else ranges[ranges.length - 1] = { start: last.start, end: Math.max(last.end, range.end), reason: 'ignored' };
  }
  return ranges;
}

/**
 * A text of the same length, so that offsets hold, and the ranges in it that are not read.
 *
 * @param isWord says whether `@…` is a word with `@` for an `a`, and so no mention
 */
export function blankMarkup(
  text: string,
  ignore: readonly Range[],
  isWord: (mention: string) => boolean,
): { plain: string; skipped: Skipped[] } {
  let plain = text;
  const links: Skipped[] = [];
  if (MAY_LINK.test(plain)) {
    plain = plain.replace(LINK, (link: string, country: string | undefined, start: number) => {
      const wording = country ? !isRegion(country) : link[0] === '@' && isWord(link);
      if (wording) return link;
      const reason = /^(?:@|\/?u\/)/.test(link) ? 'mention' : 'link';
      links.push({ start, end: start + link.length, reason, link: link.replace(AFTER_LINK, '') });
      return SKIPPED.repeat(link.length);
    });
  }
  if (plain.includes('||')) plain = plain.replace(SPOILER, `${INVISIBLE}$1${INVISIBLE}`);
  if (/[*_]/.test(plain)) {
    plain = plain.replace(EMPHASIS, (_, marks: string, inner: string) => {
      const spaces = ' '.repeat(marks.length);
      return spaces + inner + spaces;
    });
  }
  if (ignore.length === 0) return { plain, skipped: links };
  const skipped = withIgnored(links, ignore);
  let result = '';
  for (const { start, end } of skipped) result += plain.slice(result.length, start) + SKIPPED.repeat(end - start);
  return { plain: result + plain.slice(result.length), skipped };
}
