// Finds the dictionary word behind an odd spelling. The rules are about characters; which words matter is learned.
import { confusablesMap } from 'confusables';
import { inCompound } from './compound.js';
import type { Dictionary } from './dictionary.js';
import { unbox } from './emoji.js';

/** Longer spellings are no single word's. */
const LONGEST = 32;
/** A shorter spelling with a capital is more often a name than a rude word with a letter more, less or wrong. */
const LONG_NAME = 6;

/** The letters that each digit or symbol is used for. */
const LEET: Record<string, string> = {
  0: 'o',
  1: 'il',
  3: 'e',
  4: 'a',
  5: 's',
  6: 'gb',
  7: 't',
  8: 'b',
  9: 'g',
  '@': 'a',
  $: 's',
  '!': 'il',
  '|': 'il',
  '+': 't',
};

/** Accents, vowel points that writers mostly leave out, and invisible characters. Other marks are part of a letter. */
const ACCENTS = /(?<=[a-z\d])\p{M}+|(?<!и)\u0306|(?![\u0306\u3099\u309a])\p{sc=Inherited}|[\p{Cf}\u0640]/gu;
/** The same, but for the accents that an alphabet has. */
const ORNAMENTS = /(?<=[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\d])\p{M}+|[\p{Cf}\u0640]/gu;

/** Lower case, without accents or invisible characters, and with full-width, styled and enclosed letters made plain. */
export function fold(text: string): string {
  return unbox(text).normalize('NFKD').toLowerCase().replace(ACCENTS, '').replaceAll('’', "'").normalize('NFC');
}

/** As `fold`, but as the word's own language spells it, accents included. */
export function plainSpelling(text: string): string {
  return unbox(text).normalize('NFKC').toLowerCase().replace(ORNAMENTS, '').replaceAll('’', "'");
}

/** As `fold`, with other scripts' letters read as the Latin ones that they look like. An upright stroke may be either of two. */
export function foldLookAlikes(text: string, stroke: 'i' | 'l' = 'i'): string {
  const latin = (character: string): string => {
    const plain = fold(character).replace(/\p{M}/gu, '');
    if (/^[ -~]*$/.test(plain)) return plain;
    return fold(confusablesMap.get(character) ?? confusablesMap.get(plain) ?? plain).replace('l', stroke);
  };
  return text.replace(/[^ -~]/gu, latin).toLowerCase();
}

/** `choice` 1 takes a symbol's second reading, where it has one. */
export const unleet = (key: string, choice = 0): string =>
  key.replace(/[^a-z]/g, (symbol) => LEET[symbol]?.[choice] ?? LEET[symbol]?.[0] ?? symbol);

/** The spelling with each of its first few repeated letters once or twice. */
function unstretched(key: string): string[] {
  const spellings = [''];
  for (let at = 0; at < key.length; at++) {
    const count = spellings.length;
    if (key[at] !== key[at - 1]) for (let i = 0; i < count; i++) spellings[i] += key[at];
    else if (key[at] !== key[at - 2] && count < 64)
      for (let i = 0; i < count; i++) spellings.push(spellings[i] + key[at]);
  }
  return spellings;
}

/** What the word may have been before one slip. The first letter stays, and a short word may not gain or change one. */
function* beforeSlip(key: string): Generator<string> {
  for (let at = 1; at <= key.length; at++) {
    const [start, end] = [key.slice(0, at), key.slice(at)];
    if (end.length > 1) yield start + end[1] + end[0] + end.slice(2);
    if (end.length > 1 && key.length > 5) yield start + end.slice(1);
    for (const letter of 'abcdefghijklmnopqrstuvwxyz') {
      if (end || key.length > 4) yield start + letter + end;
      if (end.length > 1 && key.length > 3) yield start + letter + end.slice(1);
    }
  }
}

/** Whether two spellings differ in at most two neighbouring letters. */
function differsLittle(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  const shortest = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shortest && a[start] === b[start]) start++;
  while (start + end < shortest && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  return Math.max(a.length, b.length) - start - end <= 2;
}

/** The likeliest rude word that fits, where a digit is the letter that it looks like and a symbol is any. */
function unmasked(dictionary: Dictionary, key: string): number {
  const exact = key.replace(/[^a-z']/g, (symbol) => (/\d/.test(symbol) ? `[${LEET[symbol] ?? symbol}]` : '.'));
  // People do not always count their stars.
  const loose = /^[a-z].*[a-z]$/.test(key) && exact.replace(/\.{2,}/, (run) => `.{1,${run.length + 1}}`);
  for (const source of loose && loose !== exact ? [exact, loose] : [exact]) {
    // Compiling a pattern costs more than the search, so it waits for a word of the right length and ending.
    let pattern: RegExp | undefined;
    const fits = (word: string): boolean => {
      if (source === exact && word.length !== key.length) return false;
      if (/[a-z]$/.test(key) && word[word.length - 1] !== key[key.length - 1]) return false;
      pattern ??= new RegExp(`^${source}$`);
      return pattern.test(word);
    };
    const id = dictionary.likeliest(dictionary.rudeWords(/^[a-z]?/.exec(key)?.[0]).filter(fits));
    if (id >= 0) return id;
  }
  return -1;
}

function withSymbols(dictionary: Dictionary, key: string): number {
  const letters = key.replace(/[^a-z]/g, '').length;
  // "A55" and "a.s" are more often a road and a firm.
  if ((letters === 0 && /[^@$]/.test(key)) || key.length < (/[\d.-]/.test(key) && letters < 3 ? 4 : 3)) return -1;
  const rude = (id: number): number => (dictionary.isRude(id) ? id : -1);
  const readings = [0, 1].map((choice) => unleet(key, choice));
  const exact = dictionary.likeliest(readings);
  const leet = exact >= 0 ? exact : dictionary.likeliest([...new Set(readings)].flatMap(unstretched));
  if (dictionary.isRude(leet)) return leet;
  const parts = key.split(/[^a-z\d']+/);
  // "pen-is" and "class-act" are words with a symbol between them.
  const compound = (least: number): boolean =>
    parts.length > 1 && !key.includes('*') && parts.every((part) => part.length >= least && dictionary.id(part) >= 0);
  if (compound(3)) return -1;
  const joined = parts.every(Boolean) && !compound(2) ? rude(dictionary.id(parts.join(''))) : -1;
  if (joined >= 0) return joined;
  if (exact >= 0 && letters > 1) return exact;
  return letters > 0 && /[^a-z']/.test(key) ? unmasked(dictionary, key) : -1;
}

/** Whether the spelling is a harmless word with an ending, like "wheres" and "loners". */
function isInflected(dictionary: Dictionary, key: string): boolean {
  const stems = [/s$/, /e?[sd]$/, /ers?$/, /rs?$/, /ing$/].map((ending) => key.replace(ending, ''));
  const ids = stems.flatMap((stem) => (stem !== key && stem.length > 3 ? dictionary.id(stem) : []));
  return ids.some((id) => id >= 0) && !ids.some((id) => dictionary.isRude(id));
}

export interface Respelling {
  id: number;
  /** False where the spelling may be a name, or another word's typo. */
  sure: boolean;
  /** The words of a compound. */
  parts?: string[];
}

const sorted = (word: string): string => [...word].sort().join('');

/** The word that the spelling is one slip away from, or sounds like. A harmless word may be the likeliest. */
function nearWord(dictionary: Dictionary, key: string, name: boolean): Respelling | undefined {
  const shorter = /(.)\1/.test(key) ? unstretched(key) : [];
  // Most unknown words are near no rude one, and are spared some hundred look-ups.
  const near = dictionary.rudeWords(key[0]).some((word) => differsLittle(key, word) || shorter.includes(word));
  const alike = dictionary.rudeHomophone(key);
  const id = dictionary.likeliest([...(alike ? [alike] : []), ...(near ? [...shorter, ...beforeSlip(key)] : [])]);
  if (id < 0) return undefined;
  const word = dictionary.words[id];
  const sure = key.length > 4 && word === alike;
  const swapped = key.length > 4 && sorted(key) === sorted(word);
  if (name && key.length < LONG_NAME && !sure && !swapped && !shorter.includes(word)) return undefined;
  return { id, sure };
}

/** @param name whether it is written as a name is, with one capital */
export function respell(dictionary: Dictionary, folded: string, name: boolean): Respelling | undefined {
  const key = folded.replace(/([a-z])\1{3,}/g, '$1$1$1');
  if (key.length < 3 || /[^!-~]/.test(key)) return undefined;
  const short = key.length <= LONGEST;
  if (/[^a-z]/.test(key)) {
    const id = short ? withSymbols(dictionary, key) : -1;
    if (id >= 0) return { id, sure: true };
    // Symbols inside a compound or a spelling by sound, as in "j3rkface" and "st00pid". A slip too would be one guess too many.
    const letters = /^[a-z@$].{3,}[a-z]$/.test(key) ? unleet(key) : '';
    const found = /^[a-z]+$/.test(letters) ? respell(dictionary, letters, false) : undefined;
    return found && dictionary.isRude(found.id) && (found.sure || found.parts) ? found : undefined;
  }
  const stretched = short && /(.)\1\1/.test(key) ? dictionary.likeliest(unstretched(key)) : -1;
  if (stretched >= 0) return { id: stretched, sure: true };
  const near = short ? nearWord(dictionary, key, name) : undefined;
  const compound = near ? undefined : inCompound(dictionary, key, name);
  const guess = near ?? (compound && { ...compound, sure: false });
  return guess && dictionary.isRude(guess.id) && !isInflected(dictionary, key) ? guess : undefined;
}
