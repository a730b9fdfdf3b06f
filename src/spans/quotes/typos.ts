// Finds what a quotation would be without its typos: letters that are dropped, added, wrong or swapped.
import { type Folded, KINDS } from './fold.js';
import type { SuffixArray, Suffixes } from './suffix-array.js';

/** Codes that stand in the text, and what else belongs to the quotation's place. */
export interface Reading {
  suffixes: Suffixes;
  /** Letters of the text to add at each end, where the quotation's own was dropped or wrong. */
  before: number;
  after: number;
  typos: number;
}

/** Anything shorter is too like other words: `Iran` and `Iraq`. */
export const SHORTEST = 5;
/** Typos stand at least this far apart, so that they never add up to another word. */
const APART = 8;
const LETTERS_A_TYPO = 20;
const MOST_TYPOS = 4;
const DENSE = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hangul}]/u;

/** O(length × branches × log text) for one typo, however often the readings occur. */
export function readingsWithTypos(text: Folded, index: SuffixArray, { codes, kinds }: Folded): Reading[] {
  const { length } = codes;
  const most = Math.min(MOST_TYPOS, Math.ceil(length / LETTERS_A_TYPO));
  // One Chinese character says more than a letter, so four are enough if both ends are right.
  const dense = codes.filter((code) => DENSE.test(String.fromCodePoint(code))).length;
  const shortestInside = 2 * dense >= length ? SHORTEST - 1 : SHORTEST;
  const readings: Reading[] = [];
  // Another number is no typo, though a letter for a digit is.
  const isDigit = (at: number): boolean => kinds[at] === KINDS.digit;

  /** `suffixes` match the quotation up to `from`, where a typo has just ended if there are any. */
  function walk(start: Suffixes | undefined, from: number, before: number, typos: number): void {
    const free = typos === most ? length + 1 : typos > 0 ? from + APART : 1;
    let at = Math.min(free, length);
    let suffixes = start && index.follow(start, codes, from, at);
    const keep = (found: Suffixes, after: number, count: number, shortest: number): void => {
      if (Math.max(length, found.depth + before + after) < shortest) return;
      readings.push({ suffixes: found, before, after, typos: count });
    };
    for (; suffixes && at < length; suffixes = index.follow(suffixes, codes, at, ++at)) {
      const isLast = at === length - 1;
      if (!isDigit(at) && isLast) for (const after of [1, 0]) keep(suffixes, after, typos + 1, SHORTEST);
      if (!isDigit(at) && !isLast) walk(suffixes, at + 1, before, typos + 1);
      if (!isLast) swap(suffixes, at, before, typos);
      for (const branch of index.branches(suffixes)) {
        if (text.codes[branch.at] === codes[at]) continue;
        const digit = text.kinds[branch.at] === KINDS.digit;
        if (!digit) walk(branch, at, before, typos + 1);
        if (!isLast && !(digit && isDigit(at))) walk(branch, at + 1, before, typos + 1);
      }
    }
    if (!suffixes) return;
    const startsRight = before === 0 && text.codes[index.first(suffixes)] === codes[0];
    if (typos > 0) keep(suffixes, 0, typos, startsRight ? shortestInside : SHORTEST);
    if (free <= length) keep(suffixes, 1, typos + 1, SHORTEST);
  }

  function swap(suffixes: Suffixes, at: number, before: number, typos: number): void {
    if (codes[at] === codes[at + 1] || isDigit(at) || isDigit(at + 1)) return;
    walk(index.follow(suffixes, [codes[at + 1], codes[at]]), at + 2, before, typos + 1);
  }

  if (length < shortestInside - 1) return [];
  walk(index.all, 0, 0, 0);
  // The first letter is not searched for, since that would try the whole alphabet.
  walk(index.all, 0, 1, 1);
  if (!isDigit(0)) for (const before of [1, 0]) walk(index.all, 1, before, 1);
  swap(index.all, 0, 0, 0);
  return readings;
}
