// Joins words that are spelt out letter by letter, such as "i d i o t" and "f.o.o.l".
import type { Dictionary } from './dictionary.js';
import { foldLookAlikes, unleet } from './respell.js';
import { DISGUISED, PUNCTUATION, type Word } from './word.js';

const LONGEST_WORD = 20;
const SEPARATOR = /^[ .*_,/-]{1,3}$/;
/** What a letter costs that stays alone. A dictionary word of three letters or more costs less than its letters. */
const LONE_LETTER = 4.5;

/** The cheapest way to cut a row of letters into dictionary words. */
function segment(dictionary: Dictionary, letters: readonly Word[]): Word[] {
  const spelling = letters.map(({ key }) => unleet(foldLookAlikes(key)));
  const best = [{ cost: 0, from: 0, id: -1 }];
  for (let to = 1; to <= letters.length; to++) {
    best[to] = { cost: best[to - 1].cost + LONE_LETTER, from: to - 1, id: -1 };
    let key = spelling[to - 1];
    for (let from = to - 2; from >= Math.max(0, to - LONGEST_WORD); from--) {
      key = spelling[from] + key;
      const id = dictionary.id(key);
      const cost = best[from].cost + dictionary.cost(id);
      if (cost < best[to].cost) best[to] = { cost, from, id };
    }
  }
  const joined: Word[] = [];
  for (let to = letters.length; to > 0; to = best[to].from) {
    const { from, id } = best[to];
    if (to - from < 3 && !(id >= 0 && letters.length > 4)) continue;
    const flags = dictionary.isRude(id) ? DISGUISED : 0;
    joined.push({ start: letters[from].start, end: letters[to - 1].end, key: dictionary.words[id], id, flags });
  }
  return joined.reverse();
}

export function joinSpacedLetters(dictionary: Dictionary, text: string, words: Word[]): Word[] {
  const joined: Word[] = [];
  let row: Word[] = [];
  const close = (): void => {
    if (row.length > 2 && row.some(({ key }) => /\p{L}/u.test(key)))
      for (const word of segment(dictionary, row)) joined.push(word);
    if (row.length > 0) row = [];
  };
  for (const word of words) {
    if (word.flags & PUNCTUATION && !'@$'.includes(word.key)) continue;
    const last = row.at(-1);
    const single = word.key.length === 1 && word.end - word.start < 3;
    if (!single || (last && !SEPARATOR.test(text.slice(last.end, word.start)))) close();
    if (single) row.push(word);
  }
  close();
  if (joined.length === 0) return words;
  let next = 0;
  return words.flatMap((word) => {
    if (joined[next]?.end <= word.start) next++;
    if (!(joined[next]?.start <= word.start)) return [word];
    return joined[next].start === word.start ? [joined[next]] : [];
  });
}
