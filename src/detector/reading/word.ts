// A word as the detector reads it.

import type { ToxicLabel } from '../attributes.js';
import type { Skipped } from './markup.js';

export interface Word {
  start: number;
  end: number;
  /** Its own spelling, folded. */
  key: string;
  /**
   * What a subword model is shown: the dictionary word behind a sure disguise, the words of a compound with spaces
   * between them, and else its own spelling in lower case, accents included. Only `id` and `flags` tell of a guess.
   */
  spelling: string;
  /** The dictionary word that it is read as, or -1. */
  id: number;
  flags: number;
  /** The score that the caller's lists give it: 0 if it is allowed, 1 if it is blocked. */
  listed?: 0 | 1;
  /** The label of the entry that blocks it. */
  label?: ToxicLabel;
  /** What it stands for, if that is not read. */
  skipped?: Skipped;
  /** The link or mention that it is a word of. */
  within?: Skipped;
}

/** One stage of reading. It is given a text's words in order, and holds back only the few that it must. */
export interface WordSink {
  push(word: Word): void;
  end(): void;
}

export const CAPITAL = 1;
export const SHOUTED = 2;
/** Spelt with symbols, stretched or spaced out. */
export const DISGUISED = 4;
/** One slip away from the word that it is read as, or a compound that has that word in it. */
export const GUESSED = 8;
/** Emoji too. */
export const PUNCTUATION = 16;

export const FLAGS = 5;

/** Scripts that put no spaces between words, as the inside of a character class. */
export const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;

export const isEmoji = ({ key, flags }: Pick<Word, 'key' | 'flags'>): boolean =>
  (flags & PUNCTUATION) > 0 && key.charCodeAt(0) > 127 && /^[\p{Extended_Pictographic}\p{RI}]/u.test(key);

/** Everything but punctuation gets scores. */
export const isScored = (word: Pick<Word, 'key' | 'flags'>): boolean => !(word.flags & PUNCTUATION) || isEmoji(word);
