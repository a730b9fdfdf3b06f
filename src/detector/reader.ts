// Reads a text as dictionary words, seeing through disguises. Each word keeps its place in the original text.
import type { Range } from '../spans/types.js';
import type { Dictionary } from './dictionary.js';
import { blankMarkup } from './markup.js';
import { fold, foldLookAlikes, respell } from './respell.js';
import { spacedLetterJoiner } from './spaced.js';
import { splitWordJoiner } from './split.js';
import { CAPITAL, DISGUISED, GUESSED, PUNCTUATION, SHOUTED, type Word, type WordSink } from './word.js';

/** The range is the circled letters. */
const LETTER = String.raw`\p{L}\p{N}\p{M}\u24b6-\u24e9`;
const SYMBOL = String.raw`*@$#%&!^+|_\p{Cf}`;
/** A plain word, a run that may be a disguise, or punctuation. Unbounded repeats would overflow the regex stack. */
const PIECE = new RegExp(
  String.raw`([A-Za-z]{1,999})(?=[,.!?:;")]*(?:[ \n]|$))|((?:[${LETTER}${SYMBOL}]{1,999}|(?<=[${LETTER}])['’.-]{1,4}(?=[${LETTER}])){1,64})|(\S)\3{0,999}`,
  'gu',
);
const HAS_LETTER = new RegExp(`[${LETTER}]`, 'u');
const LEADING = new RegExp(`^[^${LETTER}]*`, 'u');
const TRAILING = new RegExp(`[^${LETTER}]*$`, 'u');
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
/** Latin letters are parted from other scripts, and a script without spaces is read a character at a time. */
const PART = new RegExp(
  String.raw`([\p{sc=Latin}\p{N}](?:\p{Cf}{0,8}[\p{sc=Latin}\p{N}\p{M}]){0,999}|[${UNSPACED}]\p{M}{0,9}|(?:(?![\p{sc=Latin}${UNSPACED}])[${LETTER}]){1,999})|(\P{Cf})\2{0,999}`,
  'gu',
);

/** Spellings whose reading is remembered. */
const MEMORY = 50_000;

type Reading = Pick<Word, 'key' | 'id' | 'flags'>;

function caseFlags(spelling: string): number {
  const first = spelling.charCodeAt(0);
  if (first < 65 || first > 90) return 0;
  return spelling.length > 1 && spelling === spelling.toUpperCase() ? SHOUTED : CAPITAL;
}

export class Reader {
  readonly #memory = new Map<string, Reading>();

  constructor(readonly dictionary: Dictionary) {}

  /** The words and punctuation of a text, in order. O(text). */
  read(text: string, ignore: readonly Range[] = []): Word[] {
    const words: Word[] = [];
    this.scan(text, ignore, { push: (word) => words.push(word), end() {} });
    return words;
  }

  /** Gives the sink the same words one by one, and keeps none of them. */
  scan(text: string, ignore: readonly Range[], sink: WordSink): void {
    const plain = blankMarkup(text, ignore, (mention) => {
      const { id } = this.#spell(mention);
      return this.dictionary.isRude(id) && this.dictionary.words[id][0] === 'a';
    });
    const words = spacedLetterJoiner(this.dictionary, plain, splitWordJoiner(this.dictionary, plain, sink));
    PIECE.lastIndex = 0;
    for (let match = PIECE.exec(plain); match; match = PIECE.exec(plain)) {
      const [piece, word, run, mark] = match;
      if (run) this.#readRun(words, run, match.index);
      else if (word) this.#push(words, piece, match.index, this.#spell(piece));
      else this.#pushMark(words, piece, match.index, mark);
    }
    words.end();
  }

  #push(words: WordSink, piece: string, start: number, { key, id, flags }: Reading): void {
    words.push({ start, end: start + piece.length, key, spelling: key, id, flags });
  }

  #pushMark(words: WordSink, piece: string, start: number, key: string): void {
    this.#push(words, piece, start, { key, id: this.dictionary.id(key), flags: PUNCTUATION });
  }

  #spell(spelling: string): Reading {
    let reading = this.#memory.get(spelling);
    if (reading) return reading;
    reading = this.#lookUp(spelling);
    if (this.#memory.size >= MEMORY) this.#memory.clear();
    // A longer string may be a view that would keep its whole text alive.
    if (spelling.length < 13) this.#memory.set(spelling, reading);
    return reading;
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
    if (id >= 0 && (mixed || dictionary.isRude(id))) return { key, id, flags };
    const found = mixed ? respell(dictionary, latin) : undefined;
    if (!found || !dictionary.isRude(found.id)) return { key, id: found?.id ?? -1, flags };
    return { key, id: found.id, flags: flags | (found.sure ? DISGUISED : GUESSED) };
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
    return [
      [from, to],
      [first, to],
      [from, last],
      [first, last],
    ];
  }

  /** The run is one word, with or without the symbols at its ends, or else several. */
  #readRun(words: WordSink, run: string, start: number): void {
    for (const [from, to] of this.#extents(run)) {
      const reading = this.#spell(run.slice(from, to));
      if (reading.id < 0) continue;
      this.#readParts(words, run.slice(0, from), start);
      this.#push(words, run.slice(from, to), start + from, reading);
      this.#readParts(words, run.slice(to), start + to);
      return;
    }
    this.#readParts(words, run, start);
  }

  #readParts(words: WordSink, run: string, start: number): void {
    if (!run) return;
    for (const { 0: piece, 1: word, 2: mark, index } of run.matchAll(PART)) {
      if (word) this.#push(words, piece, start + index, this.#spell(piece));
      else this.#pushMark(words, piece, start + index, mark);
    }
  }
}
