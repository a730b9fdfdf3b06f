// A word as the detector reads it.

export interface Word {
  start: number;
  end: number;
  /** Its own spelling, folded. */
  key: string;
  /** The dictionary word that it is read as, or -1. */
  id: number;
  flags: number;
}

export const CAPITAL = 1;
export const SHOUTED = 2;
/** Spelt with symbols, stretched or spaced out. */
export const DISGUISED = 4;
/** One slip away from the word that it is read as. */
export const GUESSED = 8;
export const PUNCTUATION = 16;

export const FLAGS = 5;
