// The caller's own allowed and blocked words and phrases.
import { SKIPPED } from './markup.js';
import type { Reader } from './reader.js';
import { foldLookAlikes, unleet } from './respell.js';
import { GUESSED, isEmoji, type Word, type WordSink } from './word.js';

interface Compiled {
  source: string;
  /** Each phrase's words, under its first. */
  phrases: Map<string, string[][]>;
  longest: number;
}

export class WordLists {
  readonly #compiled = new WeakMap<readonly string[], Compiled>();

  constructor(readonly reader: Reader) {}

  /** A list is read again only when its content has changed. */
  #compile(list: readonly string[]): Compiled {
    const source = list.join('\n');
    const known = this.#compiled.get(list);
    if (known?.source === source) return known;
    const phrases: Compiled['phrases'] = new Map();
    let longest = 0;
    for (const entry of list) {
      const keys = this.reader.read(entry).map(({ key }) => key);
      longest = Math.max(longest, keys.length);
      if (keys.length > 0) phrases.set(keys[0], [...(phrases.get(keys[0]) ?? []), keys]);
    }
    this.#compiled.set(list, { source, phrases, longest });
    return { source, phrases, longest };
  }

  /** A word as it is spelt, as the detector reads it, and, for words that it does not know, without simple disguises. */
  #forms(word: Word): string[] {
    const { key, spelling, id, flags } = word;
    if (isEmoji(word)) return [key, key.replace(/\p{Emoji_Modifier}/gu, '')];
    const read = this.reader.dictionary.words[id];
    // A compound is read as its rude part, but only whole words match.
    if (id >= 0) return flags & GUESSED && (spelling !== key || key.length > read.length + 2) ? [key] : [key, read];
    const plain = unleet(foldLookAlikes(key));
    return [key, plain, plain.replace(/(.)\1{2,}/g, '$1'), plain.replace(/(.)\1{2,}/g, '$1$1')];
  }

  /** A stage that gives the score to each word of a listed phrase. Only whole words match, in any letter case. */
  marker(list: readonly string[] | undefined, score: 0 | 1, next: WordSink): WordSink {
    if (!list?.length) return next;
    const { phrases, longest } = this.#compile(list);
    const held: { word: Word; forms: string[] }[] = [];
    const release = (): void => {
      for (const phrase of held[0].forms.flatMap((form) => phrases.get(form) ?? [])) {
        if (!phrase.every((key, i) => held[i]?.forms.includes(key))) continue;
        for (const { word } of held.slice(0, phrase.length)) if (word.key !== SKIPPED) word.listed = score;
      }
      next.push(held[0].word);
      held.shift();
    };
    return {
      push: (word) => {
        if (held.push({ word, forms: this.#forms(word) }) >= longest) release();
      },
      end() {
        while (held.length > 0) release();
        next.end();
      },
    };
  }
}
