// Cuts a text's words into the passages that are scored each alone, and finds the sentences that are not English.
import type { Dictionary } from './dictionary.js';
import { CAPITAL, DISGUISED, GUESSED, PUNCTUATION, type Word } from './word.js';

/** A passage ends with the sentence that takes it past the first length, or else at the second. */
const LONG = 100;
export const MAX_PASSAGE = 200;

/** Log odds of English, in quarters: of an unknown word, of another language's stop word, and of a foreign sentence. */
const UNKNOWN = -10;
const STOP_WORD = -14;
const FOREIGN = -17;
/** Words on each side that decide a word's language. */
const NEIGHBOURS = 6;

export const endsSentence = ({ key, flags }: Word): boolean => (flags & PUNCTUATION) > 0 && '.!?'.includes(key);

/** Paragraphs, with long ones cut up. A post therefore scores the same alone as inside a long document. */
export function toPassages(text: string, words: readonly Word[]): Word[][] {
  const passages: Word[][] = [];
  let lineEnd = -1;
  let passage: Word[] = [];
  for (const word of words) {
    const full = passage.length >= MAX_PASSAGE || (passage.length >= LONG && endsSentence(passage[passage.length - 1]));
    if (word.start > lineEnd || full) {
      passage = [];
      passages.push(passage);
    }
    if (word.start > lineEnd) lineEnd = text.indexOf('\n', word.start) >>> 0;
    passage.push(word);
  }
  return passages;
}

/** What a word says of its sentence's language, as log odds of English. */
function evidence({ english }: Dictionary, { id, flags }: Word, opensSentence: boolean): number {
  const odds = id >= 0 && !(flags & GUESSED) ? english[id] : UNKNOWN;
  // A capital may be a name's, and a guess may be an English word's typo.
  return odds < 0 && flags & (CAPITAL | GUESSED) && !opensSentence ? odds / 2 : odds;
}

/**
 * For each word, whether it may be marked. Punctuation and other scripts may not. Nor may a word whose neighbours in
 * its sentence include another language's stop word and read as foreign on the whole, since "retard" and "dick" are
 * harmless in French and German.
 */
export function markable(dictionary: Dictionary, words: readonly Word[]): boolean[] {
  const allowed = words.map(({ id, key, flags }) => !(flags & PUNCTUATION) && (id >= 0 || /[a-z]/.test(key)));
  let sentence: number[] = [];
  let odds: number[] = [];
  words.forEach((word, i) => {
    if (allowed[i]) {
      odds.push(word.flags & DISGUISED ? 0 : evidence(dictionary, word, sentence.length === 0));
      sentence.push(i);
    }
    if (!endsSentence(word) && i < words.length - 1) return;
    if (Math.min(...odds) <= STOP_WORD) {
      sentence.forEach((index, at) => {
        const near = odds.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1);
        if (Math.min(...near) <= STOP_WORD && near.reduce((a, b) => a + b) <= FOREIGN) allowed[index] = false;
      });
    }
    [sentence, odds] = [[], []];
  });
  return allowed;
}
