// What kind of character a code point is, and where a character as the reader sees it ends.
// `Intl.Segmenter` would find those ends too, but takes quadratic time on Node 20.

export const WORD = 1;
export const SPACE = 2;
/** A letter of a script that is written without spaces. */
export const UNSPACED = 3;
const PICTURE = 4;
const FLAG_HALF = 5;
/** Belongs to the character before it. */
const MARK = 6;
/** Zero-width spaces, soft hyphens and direction marks. */
export const INVISIBLE = 7;
export const PUNCTUATION = 8;

const PATTERNS: readonly [kind: number, pattern: RegExp][] = [
  [SPACE, /\p{White_Space}/u],
  // The last two are Thai and Lao vowels that Unicode files as letters.
  [MARK, /\p{M}|\p{Grapheme_Extend}|\p{Emoji_Modifier}|\u200d|\u0e33|\u0eb3/u],
  [FLAG_HALF, /\p{Regional_Indicator}/u],
  [PICTURE, /\p{Extended_Pictographic}/u],
  [UNSPACED, /(?=\p{L})[\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u],
  // The Arabic signs stand before digits, and form one character with them.
  [WORD, /[\p{L}\p{N}\u0600-\u0605\u06dd\u08e2]/u],
  [INVISIBLE, /\p{Cf}/u],
];

const JOINER = 0x200d;
const MYANMAR_STACKER = 0x1039;
const KHMER_STACKER = 0x17d2;

let kinds: Uint8Array | undefined;

/** The kind of the code point at `index`; the text's end counts as a space. */
export function kindAt(text: string, index: number): number {
  if (index >= text.length) return SPACE;
  const point = text.codePointAt(index) as number;
  kinds ??= new Uint8Array(0x110000);
  if (kinds[point] === 0) kinds[point] = classify(String.fromCodePoint(point));
  return kinds[point];
}

function classify(character: string): number {
  return PATTERNS.find(([, pattern]) => pattern.test(character))?.[0] ?? PUNCTUATION;
}

function after(text: string, index: number): number {
  return index + ((text.codePointAt(index) as number) > 0xffff ? 2 : 1);
}

/** The end of the character at `start`, whose kind is `base`: past its accents, skin tone or joined emoji. */
export function characterEnd(text: string, start: number, base: number): number {
  let end = after(text, start);
  // Nothing below U+00A9 attaches to the character before it.
  if (!(text.charCodeAt(end) >= 0xa9)) return end;
  if (base === FLAG_HALF && kindAt(text, end) === FLAG_HALF) end += 2;
  for (;;) {
    const kind = kindAt(text, end);
    const link = text.charCodeAt(end - 1);
    const joined = kind === PICTURE && base === PICTURE && link === JOINER;
    const stacked = kind === UNSPACED && (link === MYANMAR_STACKER || link === KHMER_STACKER);
    if (kind !== MARK && !joined && !stacked) return end;
    end = after(text, end);
  }
}
