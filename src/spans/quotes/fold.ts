// Reduces a text to what a faithful copy keeps, with each character's place and the edges of its words.

/** What a span cuts if it starts or ends at a position. */
export const CUTS = { nothing: 0, compound: 1, word: 2, character: 3 } as const;

/** Code points without white space, case, accents or compatibility forms. All quotation marks are one, as are dashes. */
export interface Folded {
  codes: Int32Array;
  /** The UTF-16 range of the character that each code came from. */
  starts: Int32Array;
  ends: Int32Array;
  /** One of `CUTS` before each code, and after the last. */
  cuts: Uint8Array;
  kinds: Uint8Array;
}

/** A `joining` script writes particles onto its words, and an `unspaced` one does not show its words at all. */
export const KINDS = { other: 0, unspaced: 1, digit: 2, lower: 3, upper: 4, joining: 5, space: 6 } as const;

const KIND_TESTS: [RegExp, number][] = [
  [/^[\s\u0085\u200b]/, KINDS.space],
  [/^\p{Nd}/u, KINDS.digit],
  [/^[\P{L}ʼʻ]/u, KINDS.other],
  [/^[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}\p{sc=Tibt}]/u, KINDS.unspaced],
  [/^[\p{sc=Hangul}\p{sc=Arabic}\p{sc=Hebrew}]/u, KINDS.joining],
  [/^\p{Lu}/u, KINDS.upper],
];

/** A character with its marks, its skin tone, or the rest of its Hangul syllable. */
const CLUSTER = /.(?:\p{M}|\p{Emoji_Modifier}|[\u1160-\u11ff\uff9e\uff9f])*/suy;

const codesOf = (marks: string): number[] => Array.from(marks, (mark) => mark.charCodeAt(0));
const [QUOTE, DASH, STOP, UNDERSCORE] = codesOf('"-._');
const BINDERS = codesOf('@#_');

function foldCluster(cluster: string): { codes: number[]; kind: number } {
  const folded = cluster
    .replace(/[\p{Quotation_Mark}`´ʼʻ′″《》〈〉]/gu, '"')
    .normalize('NFKD')
    // Down, up and down again makes one of ẞ, ß and ss, and of σ and ς.
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[\s\u0085\p{Default_Ignorable_Code_Point}]/gu, '')
    .replace(/\p{Dash}/gu, '-')
    .replace('。', '.')
    .replace('、', ',')
    .replace(/[・‧•]/, '·')
    .normalize('NFC');
  return {
    codes: Array.from(folded, (character) => character.codePointAt(0) ?? 0),
    kind: KIND_TESTS.find(([test]) => test.test(cluster))?.[1] ?? KINDS.lower,
  };
}

const ascii: ReturnType<typeof foldCluster>[] = [];

/** Whether it is a letter or digit of a script that puts spaces between words. */
export const isSpaced = (kind: number): boolean => kind >= KINDS.digit && kind <= KINDS.joining;

function cutBetween(before: number, after: number): number {
  if (!isSpaced(before) || !isSpaced(after)) return CUTS.nothing;
  if (before === KINDS.joining) return CUTS.compound;
  return before === after || (before === KINDS.upper && after === KINDS.lower) ? CUTS.word : CUTS.compound;
}

/** O(length). */
export function fold(text: string): Folded {
  const codes: number[] = [];
  const starts: number[] = [];
  const ends: number[] = [];
  const cuts: number[] = [];
  const kinds: number[] = [];
  const others = new Map<string, ReturnType<typeof foldCluster>>();
  let before: number = KINDS.space;
  for (let start = 0, end = 1; start < text.length; start = end++) {
    const unit = text.charCodeAt(start);
    const isAscii = unit < 0x80 && !(text.charCodeAt(end) >= 0x300);
    if (!isAscii) {
      CLUSTER.lastIndex = start;
      CLUSTER.test(text);
      end = CLUSTER.lastIndex;
    }
    let folded = isAscii ? ascii[unit] : others.get(text.slice(start, end));
    if (!folded) {
      folded = foldCluster(text.slice(start, end));
      if (isAscii) ascii[unit] = folded;
      else others.set(text.slice(start, end), folded);
    }
    const { kind } = folded;
    if (kind === KINDS.space) before = kind;
    if (folded.codes.length === 0) continue;
    const [first] = folded.codes;
    const last = codes.length - 1;
    // `--` is one dash, and `''` one quotation mark.
    if ((first === DASH || first === QUOTE) && first === codes[last] && ends[last] === start) {
      ends[last] = end;
      continue;
    }
    let cut = cutBetween(before, kind);
    // A handle or a hashtag is one word, of which a name may be a part.
    if (isSpaced(kind) && ends[last] === start && BINDERS.includes(codes[last])) cut = CUTS.compound;
    else if (first === UNDERSCORE && isSpaced(before)) cut = CUTS.compound;
    const isDecimal = kind === KINDS.digit && codes[last] === STOP && kinds[last - 1] === KINDS.digit;
    if (isDecimal && ends[last - 1] === start - 1) cut = cuts[last] = CUTS.word;
    for (const code of folded.codes) {
      codes.push(code);
      starts.push(start);
      ends.push(end);
      kinds.push(kind);
      cuts.push(cut);
      cut = CUTS.character;
    }
    before = kind;
  }
  cuts.push(CUTS.nothing);
  return {
    codes: new Int32Array(codes),
    starts: new Int32Array(starts),
    ends: new Int32Array(ends),
    cuts: new Uint8Array(cuts),
    kinds: new Uint8Array(kinds),
  };
}

/** The codes from `from` up to `to`, with their places in the whole. */
export const part = ({ codes, starts, ends, cuts, kinds }: Folded, from: number, to: number): Folded => ({
  codes: codes.subarray(from, to),
  starts: starts.subarray(from, to),
  ends: ends.subarray(from, to),
  cuts: cuts.subarray(from, to + 1),
  kinds: kinds.subarray(from, to),
});
