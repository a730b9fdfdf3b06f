// Reads a text as dictionary words, seeing through disguises. Each word keeps its place in the original text.
import type { Range } from '../../spans/types.js';
import type { Dictionary } from './dictionary.js';
import { areRealFlags, EMOJI, ENCLOSED, FLAG_LETTERS } from './emoji.js';
import { blankMarkup, SKIPPED, type Skipped } from './markup.js';
import { unwrap } from './passages.js';
import { isLetter, PlainWords, STANDS_ALONE } from './plain-words.js';
import { fold, foldLookAlikes, plainSpelling, respell } from './respell.js';
import { spacedLetterJoiner } from './spaced.js';
import { splitWordJoiner } from './split.js';
import {
  CAPITAL,
  DISGUISED,
  FLAGS,
  GUESSED,
  PUNCTUATION,
  SHOUTED,
  UNSPACED,
  type Word,
  type WordSink,
} from './word.js';

const LETTER = String.raw`\p{L}\p{N}\p{M}${ENCLOSED}`;
const SYMBOL = String.raw`*@$#%&!^+|_\p{Cf}`;
/**
 * What is no plain word: an emoji, flags' letters, a run that may be a disguise, or punctuation. Unbounded repeats would
 * overflow the regex stack.
 */
const PIECE = new RegExp(
  String.raw`(${EMOJI})(?:\1(?![\p{M}\p{Emoji_Modifier}\u200d])){0,999}|(${FLAG_LETTERS})|((?:[${LETTER}${SYMBOL}]{1,999}|(?<=[${LETTER}])['’.-]{1,4}(?=[${LETTER}])){1,64})|(\S)\4{0,999}`,
  'uy',
);
const LONGEST_GLUED = 64;
/** One capital, and a vowel. */
const NAME = /^(?=.*[AEIOUYaeiouy\P{ASCII}])\p{Lu}\p{Ll}+$/u;
const HAS_LETTER = new RegExp(`[${LETTER}]`, 'u');
const LEADING = new RegExp(`^[^${LETTER}]*`, 'u');
const TRAILING = new RegExp(`[^${LETTER}]*$`, 'u');
/** Latin letters are parted from other scripts, and a script without spaces is read a character at a time. */
const PART = new RegExp(
  String.raw`([\p{sc=Latin}\p{N}](?:\p{Cf}{0,8}[\p{sc=Latin}\p{N}\p{M}]){0,999}|[${UNSPACED}]\p{M}{0,9}|(?:(?![\p{sc=Latin}${UNSPACED}])[${LETTER}]){1,999})|(\P{Cf})\2{0,999}`,
  'gu',
);

/** Spellings whose reading is remembered, and as many runs. */
const MEMORY = 50_000;
/** UTF-16 units that are read between two pauses. */
const STRIDE = 4096;
/** Latin letters beside those of another script. */
const MIXED = /\p{sc=Latin}(?!\p{sc=Latin})\p{L}|(?!\p{sc=Latin})\p{L}\p{sc=Latin}/u;

type Reading = Pick<Word, 'key' | 'spelling' | 'id' | 'flags'>;

function caseFlags(spelling: string): number {
  const first = spelling.charCodeAt(0);
  if (first < 65 || first > 90) return 0;
  return spelling.length > 1 && spelling === spelling.toUpperCase() ? SHOUTED : CAPITAL;
}

function remembering<T>(read: (spelling: string) => T): (spelling: string) => T {
  const memory = new Map<string, T>();
  return (spelling) => {
    let reading = memory.get(spelling);
    if (reading) return reading;
    reading = read(spelling);
    if (memory.size >= MEMORY) memory.clear();
    // A longer string may be a view that would keep its whole text alive.
    if (spelling.length < 13) memory.set(spelling, reading);
    return reading;
  };
}

export class Reader {
  readonly #spell = remembering((spelling) => this.#lookUp(spelling));
  /** A run's words, at their places in it. */
  readonly #wordsIn = remembering((run) => {
    const words: Word[] = [];
    this.#readRun({ push: (word) => words.push(word), end() {} }, run);
    return words;
  });
  readonly #plain = new PlainWords();

  constructor(readonly dictionary: Dictionary) {}

  /** The words and punctuation of a text, in order. O(text). */
  read(text: string, ignore: readonly Range[] = []): Word[] {
    const words: Word[] = [];
    this.scan(text, ignore, { push: (word) => words.push(word), end() {} });
    return words;
  }

  /** Gives the sink the same words one by one, and keeps none of them. */
  scan(text: string, ignore: readonly Range[], sink: WordSink): void {
    for (const readOn = this.scanner(text, ignore, sink); readOn(); );
  }

  /** The same in stretches. Each call of the result reads one, and says whether there are more. */
  scanner(text: string, ignore: readonly Range[], sink: WordSink): () => boolean {
    const { plain, skipped } = blankMarkup(unwrap(text), ignore, (mention) => {
      const { id } = this.#spell(mention);
      return this.dictionary.isRude(id) && this.dictionary.words[id][0] === 'a';
    });
    const words = spacedLetterJoiner(this.dictionary, plain, splitWordJoiner(this.dictionary, plain, sink));
    let [done, passed] = [0, 0];
    return () => {
      let at = done;
      for (const pause = Math.min(plain.length, at + STRIDE); at < pause; ) {
        const code = plain.charCodeAt(at);
        const end = isLetter(code) ? this.#plain.open(plain, at) : -1;
        if (end > 0) at = this.#readPlain(words, plain, at, end);
        else if (code === 32) at++;
        else if (code < 128 && STANDS_ALONE[code] && plain[at + 1] !== plain[at])
          at = this.#pushMark(words, at, at + 1, plain[at]);
        else if (at === skipped[passed]?.start) at = this.#pushSkipped(words, skipped[passed++]);
        else at = this.#readPiece(words, plain, at, skipped[passed]?.start);
      }
      done = at;
      if (at >= plain.length) words.end();
      return at < plain.length;
    };
  }

  /** A word as it is spelt, with no search for a disguise or for a rude word inside it. */
  literally(written: string, start: number): Word {
    const [key, spelling] = [fold(written), plainSpelling(written)];
    return {
      start,
      end: start + written.length,
      key,
      spelling,
      id: this.dictionary.id(key),
      flags: caseFlags(written),
    };
  }

  /** Returns where the next piece may start, as those below do. */
  #readPlain(words: WordSink, text: string, start: number, end: number): number {
    const known = this.#plain.recall();
    if (known >= 0) {
      const id = known >> FLAGS;
      const key = this.dictionary.words[id];
      words.push({ start, end, key, spelling: key, id, flags: known - (id << FLAGS) });
      return end;
    }
    const written = text.slice(start, end);
    const id = this.dictionary.id(written.toLowerCase());
    if (id < 0) return this.#push(words, start, end, this.#spell(written));
    const [key, flags] = [this.dictionary.words[id], caseFlags(written)];
    this.#plain.remember(id, flags);
    return this.#push(words, start, end, { key, spelling: key, id, flags });
  }

  #pushSkipped(words: WordSink, skipped: Skipped): number {
    const { start, link } = skipped;
    const [end, id] = [link ? start + link.length : skipped.end, this.dictionary.id(SKIPPED)];
    words.push({ start, end, key: SKIPPED, spelling: SKIPPED, id, flags: PUNCTUATION, skipped });
    return skipped.end;
  }

  /** `limit` keeps a `SKIPPED` that the text itself has apart from a skipped range after it. */
  #readPiece(words: WordSink, text: string, start: number, limit = text.length): number {
    PIECE.lastIndex = start;
    const match = PIECE.exec(text);
    if (!match) return start + 1;
    const [piece, emoji, flags, run, mark] = match;
    const end = Math.min(start + piece.length, limit);
    if (run) for (const word of this.#wordsIn(run)) this.#push(words, start + word.start, start + word.end, word);
    else if (!flags) this.#pushMark(words, start, end, mark ?? emoji.replace(/[\ufe0e\ufe0f]/g, ''));
    else if (!areRealFlags(flags)) this.#push(words, start, end, this.#spell(flags));
    else
      for (const { 0: flag, index } of flags.matchAll(/\p{RI}{2}/gu))
        this.#pushMark(words, start + index, start + index + 4, flag);
    return end;
  }

  #push(words: WordSink, start: number, end: number, { key, spelling, id, flags }: Reading): number {
    words.push({ start, end, key, spelling, id, flags });
    return end;
  }

  #pushMark(words: WordSink, start: number, end: number, key: string): number {
    const spelling = (key.length > 2 && key.replace(/\p{Emoji_Modifier}/gu, '')) || key;
    return this.#push(words, start, end, { key, spelling, id: this.dictionary.id(spelling), flags: PUNCTUATION });
  }

  #lookUp(spelling: string): Reading {
    const { dictionary } = this;
    const flags = caseFlags(spelling);
    const ascii = !/[^ -~]/.test(spelling);
    const key = ascii ? spelling.toLowerCase() : fold(spelling);
    const latin = ascii ? key : foldLookAlikes(spelling);
    const id = ascii ? dictionary.id(key) : dictionary.likeliest([latin, foldLookAlikes(spelling, 'l')]);
    // A word wholly in another script is most likely just that, even where it looks like an English one.
    const mixed = ascii || /[a-z]/.test(key);
    const own = ascii ? key : plainSpelling(spelling);
    // Accents and other alphabets may spell another language's word, but no language mixes two alphabets.
    const odd = ascii || MIXED.test(own);
    if (id >= 0 && (mixed || dictionary.isRude(id)))
      return { key, spelling: odd ? dictionary.words[id] : own, id, flags };
    const found = mixed ? respell(dictionary, latin, NAME.test(spelling)) : undefined;
    if (!found) return { key, spelling: own, id: -1, flags };
    const plain = odd || own === key;
    const shown = plain ? (found.sure ? dictionary.words[found.id] : (found.parts?.join(' ') ?? own)) : own;
    const hidden = dictionary.isRude(found.id) ? (found.sure ? DISGUISED : GUESSED) : 0;
    return { key, spelling: shown, id: found.id, flags: flags | hidden };
  }

  /** Symbols at a run's ends may be letters or punctuation. These are the stretches that may be its word, longest first. */
  #extents(run: string): [from: number, to: number][] {
    if (run.length > 200) return [];
    const masked = run.search(/[!^|_&%#\p{Cf}]*$/u);
    if (!HAS_LETTER.test(run)) return /^[@$]{3,}$/.test(run.slice(0, masked)) ? [[0, masked]] : [];
    const first = (LEADING.exec(run) as RegExpExecArray)[0].length;
    const last = run.search(TRAILING);
    // A lone star or hash beside a whole word is a footnote or a hashtag.
    const whole = last - first > 2 && this.dictionary.id(fold(run.slice(first, last))) >= 0;
    const aside = (symbols: string): boolean => whole && /^[^$@+!]?$/.test(symbols);
    const from = aside(run.slice(0, first)) ? first : run.search(/\P{Cf}/u);
    const to = aside(run.slice(last, masked)) ? last : masked;
    const starts = [...new Set([from, first])];
    return [...new Set([to, last])].flatMap((end) => starts.map((start): [number, number] => [start, end]));
  }

  /** The run is one word, with or without the symbols at its ends, or else several. */
  #readRun(words: WordSink, run: string): void {
    for (const [from, to] of this.#extents(run)) {
      const reading = this.#spell(run.slice(from, to));
      if (reading.id < 0) continue;
      this.#readParts(words, run.slice(0, from), 0);
      this.#push(words, from, to, reading);
      this.#readParts(words, run.slice(to), to);
      return;
    }
    this.#readParts(words, run, 0);
  }

  #readParts(words: WordSink, run: string, start: number): void {
    if (!run) return;
    for (const { 0: piece, 1: word, 2: mark, index } of run.matchAll(PART)) {
      if (word) this.#readPart(words, piece, start + index);
      else this.#pushMark(words, start + index, start + index + piece.length, mark);
    }
  }

  /** Digits are parted from a rude word that they are glued to, as in "idiot123" and "1diot99". */
  #readPart(words: WordSink, part: string, start: number): void {
    const whole = this.#spell(part);
    let pieces = [part];
    if (whole.id < 0 && part.length <= LONGEST_GLUED && /\d/.test(part)) {
      const cuts = [/(\d+)$/, /(\d+)/].map((digits) => part.split(digits).filter(Boolean));
      pieces = cuts.find((cut) => cut.some((piece) => this.#isPlainlyRude(piece, cut.length))) ?? pieces;
    }
    let at = start;
    for (const piece of pieces)
      at = this.#push(words, at, at + piece.length, piece === part ? whole : this.#spell(piece));
  }

  /** Codes and hashes are full of short spellings, so among many pieces only a long one counts, and never a slip. */
  #isPlainlyRude(piece: string, pieces: number): boolean {
    const { spelling, id, flags } = this.#spell(piece);
    if (piece.length < (pieces > 3 ? 5 : pieces + 1) || (flags & GUESSED && !spelling.includes(' '))) return false;
    return this.dictionary.isRude(id);
  }
}
