// Misspells the words of a lesson, which keep their targets.
import { pickWith, type Random } from '../../kernels/random.js';
import type { Reader } from '../reading/reader.js';
import { isToxic } from './corpus/types.js';
import { type DisguiseName, disguiseWord } from './disguises.js';
import { highest, type Lesson, readLike, type TargetWord } from './lessons.js';

const TYPOS: DisguiseName[] = ['dropped', 'dropped', 'swapped', 'wrong letter', 'wrong letter', 'split'];
/** The words that an excerpt keeps on each side of the worst one. */
const EXCERPT = 8;
/** How people misspell a word that they have only heard. */
const SLIPS: [RegExp, string[]][] = [
  [/y$/, ['i', 'ie', 'ee', 'ey']],
  [/(?<=[aeiou])([b-df-hj-npr-t])(?!\1)/, ['$1$1']],
  [/(.)\1/, ['$1']],
  [/(?<=.)[aeiou](?=[^aeiou]*$)/, ['a', 'e', 'i', 'o', 'u', '']],
  [/(?<=[^aeiou])[aeiou]{1,2}/, ['a', 'e', 'i', 'o', 'u', 'oo', 'ee']],
  [/(?:e|(?<=m)b|(?<=n)g)$/, ['']],
  [/ck|c/, ['k']],
  [/s/, ['z']],
  [/[eo]r$/, ['a', 'ur', 'r']],
];

/** The lesson with its rude words, and some of its others, misspelt. */
export function misspelt(lesson: Lesson, reader: Reader, random: Random): Lesson {
  const pick = pickWith(random);
  const words = lesson.words.flatMap((word): TargetWord | TargetWord[] => {
    const slips = /^[a-z]{3,}$/.test(word.key) ? SLIPS.filter(([pattern]) => pattern.test(word.key)) : [];
    if (slips.length === 0 || !(word.target >= 0.5 || pick([true, false, !isToxic(lesson)]))) return word;
    const [pattern, choices] = pick(slips);
    return readLike(reader, word.key.replace(pattern, pick(choices)), word);
  });
  return { ...lesson, words };
}

/** The words around a lesson's worst one, with a typing error in each that is marked. */
export function mistyped(lesson: Lesson, reader: Reader, random: Random): Lesson {
  const pick = pickWith(random);
  const top = highest(lesson.words);
  const at = lesson.words.findIndex(({ target }) => target === top);
  const words = lesson.words.slice(Math.max(0, at - EXCERPT), at + EXCERPT + 1).flatMap((word): TargetWord[] => {
    const { key, target } = word;
    if (target < 0.5 || !/^[a-z]{4,}$/.test(key)) return [word];
    return readLike(reader, disguiseWord(pick(TYPOS), key, random), word);
  });
  return { ...lesson, words };
}
