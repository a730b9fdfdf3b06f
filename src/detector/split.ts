// Joins a rude word that is typed in two halves, such as "stu pid".
import type { Dictionary } from './dictionary.js';
import { CAPITAL, DISGUISED, GUESSED, PUNCTUATION, SHOUTED, type Word } from './word.js';

/** Two words whose ranks multiply to less than this are taken as they stand, like "pen is". */
const UNLIKELY_PAIR = 1e6;
const UNKNOWN_RANK = 1e5;

const rank = ({ id, flags }: Word): number => (id < 0 || flags & GUESSED ? UNKNOWN_RANK : id + 50);

function joined(dictionary: Dictionary, text: string, first: Word, second: Word): Word | undefined {
  // A capital in the middle makes it a name.
  if (first.flags & PUNCTUATION || second.flags & (PUNCTUATION | CAPITAL)) return undefined;
  if (second.start - first.end !== 1 || text[first.end] !== ' ') return undefined;
  if (rank(first) * rank(second) < UNLIKELY_PAIR || !dictionary.startsRudeWord(first.key)) return undefined;
  const key = first.key + second.key;
  const id = key.length > 3 ? dictionary.id(key) : -1;
  if (!dictionary.isRude(id)) return undefined;
  const flags = DISGUISED | (first.flags & (CAPITAL | SHOUTED));
  return { start: first.start, end: second.end, key, id, flags };
}

export function joinSplitWords(dictionary: Dictionary, text: string, words: readonly Word[]): Word[] {
  const result: Word[] = [];
  for (let i = 0; i < words.length; i++) {
    const whole = i + 1 < words.length ? joined(dictionary, text, words[i], words[i + 1]) : undefined;
    result.push(whole ?? words[i]);
    if (whole) i++;
  }
  return result;
}
