// Finds the words of a passage that are not English, since "retard" and "dick" are harmless in French and German.
import type { Dictionary } from './dictionary.js';
import { endsSentence } from './passages.js';
import { CAPITAL, DISGUISED, GUESSED, PUNCTUATION, type Word } from './word.js';

/** Log odds of English, in quarters: of an unknown word, of another language's stop word, and of a foreign sentence. */
const UNKNOWN = -10;
const STOP_WORD = -14;
const FOREIGN = -17;
/** And of a word that only English has, such as "you". */
const ONLY_ENGLISH = 12;
/** Words on each side that decide a word's language. */
const NEIGHBOURS = 6;
/** A borrowed phrase, such as "c'est la vie", has no more different stop words than this. */
const BORROWED = 4;
/** Words in an HTML tag with its attributes. */
const LONGEST_TAG = 40;

const CLAUSE_END = /[,;:()–—]/;
const TAG_ENDS: Record<string, string> = { '<': '>', '[': ']', '&': ';' };

interface Witness {
  index: number;
  key: string;
  odds: number;
  clause: number;
}

/** What a word says of its sentence's language, as log odds of English. */
function evidence({ english }: Dictionary, { id, flags }: Word, opensSentence: boolean): number {
  if (flags & DISGUISED) return 0;
  const odds = id >= 0 && !(flags & GUESSED) ? english[id] : UNKNOWN;
  // A capital may be a name's, and a guess may be an English word's typo.
  return odds < 0 && flags & (CAPITAL | GUESSED) && !opensSentence ? odds / 2 : odds;
}

/** The last word of the HTML tag, entity or BBCode tag that opens at `at`, or -1. */
function tagEnd(words: readonly Word[], at: number): number {
  const { key, end } = words[at];
  if (!(key in TAG_ENDS) || words[at + 1]?.start !== end) return -1;
  const name = words[at + 1].key === '/' ? at + 2 : at + 1;
  if (words[name + 1]?.key === TAG_ENDS[key]) return name + 1;
  const rest = key === '<' ? words.slice(name, name + LONGEST_TAG) : [];
  const length = rest.findIndex((word) => word.key === '>');
  return length > 0 && rest.slice(0, length).some((word) => '=/'.includes(word.key)) ? name + length : -1;
}

/**
 * A word is foreign if its neighbours include another language's stop word and read as foreign on the whole. A borrowed
 * phrase does not make it so where it has a clause of its own, or stands beside a word that only English has.
 */
function isForeign(sentence: readonly Witness[], at: number): boolean {
  const near = sentence.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1);
  const stops = near.filter(({ odds }) => odds <= STOP_WORD);
  if (stops.length === 0 || near.reduce((sum, { odds }) => sum + odds, 0) > FOREIGN) return false;
  if (new Set(stops.map(({ key }) => key)).size > BORROWED) return true;
  const clause = near.filter((word) => word.clause === sentence[at].clause);
  if (clause.every(({ odds }) => odds > UNKNOWN)) return false;
  return ![sentence[at - 1], sentence[at + 1]].some((word) => clause.includes(word) && word.odds >= ONLY_ENGLISH);
}

/** Their places in the passage. Most passages have no stop word of another language, and give `undefined` at once. */
export function foreignWords(dictionary: Dictionary, words: readonly Word[]): Set<number> | undefined {
  if (!words.some(({ id }) => id >= 0 && dictionary.english[id] <= STOP_WORD)) return undefined;
  const foreign = new Set<number>();
  let sentence: Witness[] = [];
  let [clause, tag] = [0, -1];
  words.forEach((word, index) => {
    const { id, key, flags } = word;
    if (index > tag && flags & PUNCTUATION) tag = tagEnd(words, index);
    if (index > tag) {
      if (flags & PUNCTUATION) clause += +CLAUSE_END.test(key);
      else if (id >= 0 || /[a-z]/.test(key))
        sentence.push({ index, key, clause, odds: evidence(dictionary, word, sentence.length === 0) });
    }
    if (!endsSentence(word) && index < words.length - 1) return;
    if (sentence.some(({ odds }) => odds <= STOP_WORD))
      for (const [at, witness] of sentence.entries()) if (isForeign(sentence, at)) foreign.add(witness.index);
    sentence = [];
  });
  return foreign.size > 0 ? foreign : undefined;
}
