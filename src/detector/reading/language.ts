// Finds the words that a detector cannot be trusted on. They are scored like any other, and only noted.
import type { Dictionary } from './dictionary.js';
import { endsClause } from './passages.js';
import { CAPITAL, DISGUISED, GUESSED, PUNCTUATION, type Word } from './word.js';

/** Log odds of English, in quarters: of an unknown word, and of a word that is plainly another language's. */
const UNKNOWN = -8;
const PLAINLY_FOREIGN = -12;
/** What it costs to leave English or come back to it: inside a clause, and between two or at the passage's start. */
const CHANGE = { inside: 40, between: 18 };

/** The scripts that Unicode tells apart within these of ISO 15924. */
const JOINT_SCRIPTS: Record<string, string[]> = { Hans: ['Han'], Jpan: ['Han', 'Hira', 'Kana'], Kore: ['Hang'] };

/** Matches a letter of the scripts that these languages are written in, or of no one script. */
export function lettersOf(languages: readonly string[]): RegExp {
  const scripts = languages.map((code) => new Intl.Locale(code).maximize().script as string);
  const names = [...new Set(scripts.flatMap((script) => JOINT_SCRIPTS[script] ?? script)), 'Common'];
  return new RegExp(`[${names.map((name) => String.raw`\p{sc=${name}}`).join('')}]`, 'u');
}

/** What a word says of its sentence's language. A capital may be a name's, and a guess an English word's typo. */
function evidence({ english }: Dictionary, { id, key, flags, within }: Word): number {
  if (within || flags & (DISGUISED | PUNCTUATION) || !/[a-z]/.test(key)) return 0;
  const odds = id >= 0 && !(flags & GUESSED) ? english[id] : UNKNOWN;
  return odds === UNKNOWN && flags & (CAPITAL | GUESSED) ? odds / 2 : odds;
}

/** The likeliest path through English and other languages, by Viterbi's method. O(words). */
function notEnglish(dictionary: Dictionary, words: readonly Word[]): boolean[] {
  const odds = words.map((word) => evidence(dictionary, word));
  // Unknown words alone are more often misspelt English.
  if (!odds.some((each) => each <= PLAINLY_FOREIGN)) return [];
  const change = (i: number): number => (i === 0 || endsClause(words[i - 1]) ? CHANGE.between : CHANGE.inside);
  // How far the best path that is foreign at each word is ahead of the best that is English there.
  let lead = -Infinity;
  const leads = odds.map((each, i) => {
    lead = Math.max(-change(i), Math.min(change(i), lead)) - each;
    return lead;
  });
  const foreign = [lead > 0];
  for (let i = words.length - 1; i > 0; i--)
    foreign.push(Math.abs(leads[i - 1]) > change(i) ? leads[i - 1] > 0 : (foreign.at(-1) as boolean));
  return foreign.reverse();
}

/**
 * Returns a function that says of each word of a passage whether it is in another script than these languages have or,
 * for a detector of English alone, in another language.
 */
export function foreignWords(dictionary: Dictionary, languages: readonly string[]): (words: Word[]) => boolean[] {
  const readable = lettersOf(languages);
  // Digits are of every script, and a letter or two of ours do not make a word readable.
  const isOtherScript = ({ key, id }: Word): boolean => {
    if (id >= 0 || !/[^\0-~]/.test(key)) return false;
    const letters = key.match(/\p{L}/gu) ?? [key];
    return 2 * letters.filter((letter) => readable.test(letter)).length < letters.length;
  };
  return (words) => {
    const foreign = languages.length === 1 ? notEnglish(dictionary, words) : [];
    return words.map((word, i) => foreign[i] || isOtherScript(word));
  };
}
