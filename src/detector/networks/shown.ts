// A passage as a network of the pipeline is given it: the words that the reader found, spelt out again.

import type { Token } from '../../spans/types.js';
import type { Dictionary } from '../reading/dictionary.js';
import { SKIPPED } from '../reading/markup.js';
import { endsSentence } from '../reading/passages.js';
import { CAPITAL, GUESSED, type Word } from '../reading/word.js';

/** Its offsets are those in the text that is shown. */
export type ShownWord = Token & Pick<Word, 'key' | 'id' | 'flags'>;

/** A longer spelling is no word, and would cost a subword model a piece for every few letters. */
const LONGEST = 60;

function spell(dictionary: Dictionary, { key, spelling, id, flags }: Word, opens: boolean): string {
  if (key === SKIPPED || spelling.length > LONGEST) return '_';
  // A guess comes with its own spelling, so that the network can doubt it.
  if (flags & GUESSED && spelling === key) return `${dictionary.words[id]} ${key}`;
  // The subword model knows no letter case, but a capital is what makes some rude words names.
  return flags & CAPITAL && !opens && dictionary.isRude(id) ? `${spelling} ^` : spelling || '_';
}

export function showWords(dictionary: Dictionary, words: readonly Word[]): { text: string; tokens: ShownWord[] } {
  let start = 0;
  const tokens = words.map((word, i) => {
    const text = spell(dictionary, word, i === 0 || endsSentence(words[i - 1]));
    const token = { text, start, end: start + text.length, key: word.key, id: word.id, flags: word.flags };
    start = token.end + 1;
    return token;
  });
  return { text: tokens.map(({ text }) => text).join(' '), tokens };
}
