// Joins a rude word that is typed in two halves, such as "stu pid".
import type { Dictionary } from './dictionary.js';
import { CAPITAL, DISGUISED, GUESSED, PUNCTUATION, SHOUTED, type Word, type WordSink } from './word.js';

/** Two words whose ranks multiply to less than this are taken as they stand, like "pen is". */
const UNLIKELY_PAIR = 1e6;
const UNKNOWN_RANK = 1e5;

const rank = ({ id, flags }: Word): number => (id < 0 || flags & GUESSED ? UNKNOWN_RANK : id + 50);

function joined(dictionary: Dictionary, text: string, first: Word, second: Word): Word | undefined {
  // A capital in the middle makes it a name.
  if (first.flags & PUNCTUATION || second.flags & (PUNCTUATION | CAPITAL)) return undefined;
  const gap = second.start - first.end;
  if (gap > 2 || text[first.end] !== ' ' || text[second.start - 1] !== ' ') return undefined;
  if (rank(first) * rank(second) < UNLIKELY_PAIR || !dictionary.startsRudeWord(first.key)) return undefined;
  const key = first.key + second.key;
  const id = key.length > 3 ? dictionary.id(key) : -1;
  if (!dictionary.isRude(id)) return undefined;
  const flags = DISGUISED | (first.flags & (CAPITAL | SHOUTED));
  return { start: first.start, end: second.end, key, spelling: key, id, flags };
}

export function splitWordJoiner(dictionary: Dictionary, text: string, next: WordSink): WordSink {
  let held: Word | undefined;
  return {
    push(word) {
      const whole = held && joined(dictionary, text, held, word);
      if (held) next.push(whole ?? held);
      held = whole ? undefined : word;
    },
    end() {
      if (held) next.push(held);
      next.end();
    },
  };
}
