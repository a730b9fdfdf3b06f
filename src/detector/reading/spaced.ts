// Joins words that are spelt out letter by letter, such as "i d i o t" and "f.o.o.l".
import { firstIndex } from '../../spans/algebra.js';
import type { Dictionary } from './dictionary.js';
import { foldLookAlikes, unleet } from './respell.js';
import { DISGUISED, PUNCTUATION, type Word, type WordSink } from './word.js';

const LONGEST_WORD = 20;
/** Between two letters: plain marks, or else spoiler bars, brackets or an emoji. */
const SEPARATOR =
  /^(?:[ .*_,/-]{1,3}|(?! {4})(?:[ |~+<>•·\p{Ps}\p{Pe}\p{Cf}]|\p{Extended_Pictographic}\ufe0f?){1,5})$/u;
const LONGEST_SEPARATOR = 5;
/** A row of this many letters is settled, all but its last ones, which may start a word. */
const LONGEST_ROW = 1000;
const UNSETTLED = 5 * LONGEST_WORD;
/** What a letter costs that stays alone. A dictionary word of three letters or more costs less than its letters. */
const LONE_LETTER = 4.5;

/** The cheapest way to cut a row of letters into dictionary words. */
function segment(dictionary: Dictionary, letters: readonly Word[]): Word[] {
  const spelling = letters.map(({ key }) => (key >= 'a' && key <= 'z' ? key : unleet(foldLookAlikes(key))));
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
    const key = dictionary.words[id];
    joined.push({ start: letters[from].start, end: letters[to - 1].end, key, spelling: key, id, flags });
  }
  return joined.reverse();
}

export function spacedLetterJoiner(dictionary: Dictionary, text: string, next: WordSink): WordSink {
  const row: Word[] = [];
  /** The row's letters, and the punctuation among them. */
  const held: Word[] = [];
  /** Passes on what starts before `limit`. */
  const settle = (limit: number): void => {
    const joined = row.length > 2 && row.some(({ key }) => /\p{L}/u.test(key)) ? segment(dictionary, row) : [];
    let [count, found, end] = [0, 0, 0];
    for (; count < held.length && held[count].start < Math.max(limit, end); count++) {
      if (held[count].start < end) continue;
      const word = joined[found]?.start === held[count].start ? joined[found++] : held[count];
      next.push(word);
      end = word.end;
    }
    held.splice(0, count);
    row.splice(
      0,
      firstIndex(row.length, (i) => row[i].start >= end),
    );
  };
  return {
    push(word) {
      const mark = word.flags & PUNCTUATION && word.key !== '@' && word.key !== '$';
      const single = !mark && word.key.length === 1 && word.end - word.start < 4;
      if (row.length > 0) {
        const { end } = row[row.length - 1];
        const goesOn = mark
          ? word.end - end <= LONGEST_SEPARATOR
          : single && SEPARATOR.test(text.slice(end, word.start));
        if (!goesOn) settle(text.length);
      }
      if (single) row.push(word);
      if (row.length > 0) held.push(word);
      else next.push(word);
      if (row.length >= LONGEST_ROW) settle(row[LONGEST_ROW - UNSETTLED].start);
    },
    end() {
      settle(text.length);
      next.end();
    },
  };
}
