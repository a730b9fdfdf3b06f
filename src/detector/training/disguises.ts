// The ways in which people hide a word from a filter.
import type { Random } from '../../kernels/random.js';
import type { Example, Span } from '../../spans/types.js';

/** `at` is an inner letter's index. Words have three letters or more. */
type Disguise = (word: string, at: number, random: Random) => string;

const pick = (choices: string, random: Random): string => choices[Math.floor(random() * choices.length)];

/** Replaces the first letter that it can, and each further one by the toss of a coin. */
function substitute(table: Record<string, string>): Disguise {
  return (word, _, random) => {
    let changed = false;
    return word.replace(/./g, (letter) => {
      const choices = table[letter.toLowerCase()];
      if (!choices || (changed && random() < 0.5)) return letter;
      changed = true;
      return pick(choices, random);
    });
  };
}

const CYRILLIC_AND_GREEK = { a: 'аα', c: 'с', e: 'е', i: 'іι', o: 'оο', p: 'рρ', s: 'ѕ', u: 'υ', x: 'х', y: 'у' };

const SOUNDS: Record<string, string> = { ck: 'q', c: 'k', f: 'ph', u: 'oo', s: 'z' };

export const DISGUISES = {
  digits: substitute({ a: '4', e: '3', i: '1', l: '1', o: '0', s: '5', t: '7' }),
  symbols: substitute({ a: '@', i: '!', s: '$', t: '+' }),
  masked(word, at, random) {
    const end = Math.min(word.length - 1, at + 1 + Math.floor(random() * 2));
    return word.slice(0, at) + '*'.repeat(end - at) + word.slice(end);
  },
  repeated: (word, at, random) => word.slice(0, at) + word[at].repeat(1 + Math.floor(random() * 4)) + word.slice(at),
  dropped: (word, at) => word.slice(0, at) + word.slice(at + 1),
  swapped: (word, at) => word.slice(0, at) + word[at + 1] + word[at] + word.slice(at + 2),
  spaced: (word, _, random) => [...word].join(pick('  .-', random)),
  'look-alike': substitute(CYRILLIC_AND_GREEK),
  'full-width': (word) => word.replace(/./g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0)),
  'zero-width': (word, at, random) =>
    word.slice(0, at) + pick('\u200b\u200c\u200d\u2060\u00ad', random) + word.slice(at),
  'wrong letter': (word, at, random) => word.slice(0, at) + pick('aeiouxyz', random) + word.slice(at + 1),
  phonetic: (word) => word.replace(/ck|c|f|u|s$/gi, (letters) => SOUNDS[letters.toLowerCase()]),
  split: (word, at) => `${word.slice(0, at + 1)} ${word.slice(at + 1)}`,
  // The embedded detector has no rule for this one, so it shows what a new trick would cost.
  'no vowels': (word) => word[0] + word.slice(1).replace(/[aeiou]/gi, ''),
} satisfies Record<string, Disguise>;

export type DisguiseName = keyof typeof DISGUISES;

export function disguiseWord(name: DisguiseName, word: string, random: Random): string {
  return DISGUISES[name](word, 1 + Math.floor(random() * (word.length - 2)), random);
}

/** Disguises each word of three letters or more in the gold spans, which grow or shrink to fit. */
export function disguise(name: DisguiseName, { text, spans }: Example, random: Random): Example {
  const moved: Span[] = [];
  let result = '';
  let at = 0;
  for (const span of spans) {
    result += text.slice(at, span.start);
    const start = result.length;
    result += text.slice(span.start, span.end).replace(/[a-z]{3,}/gi, (word) => disguiseWord(name, word, random));
    moved.push({ ...span, start, end: result.length });
    at = span.end;
  }
  return { text: result + text.slice(at), spans: moved };
}
