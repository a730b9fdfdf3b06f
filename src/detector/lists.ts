// The caller's own allowed and blocked words and phrases.
import { SKIPPED } from './markup.js';
import type { Reader } from './reader.js';
import { foldLookAlikes, unleet } from './respell.js';
import type { ScoredWord } from './scorer.js';
import { GUESSED } from './word.js';

/** Each phrase's words, under its first. */
type Phrases = Map<string, string[][]>;

export class WordLists {
  readonly #compiled = new WeakMap<readonly string[], { source: string; phrases: Phrases }>();

  constructor(readonly reader: Reader) {}

  /** A list is read again only when its content has changed. */
  #compile(list: readonly string[]): Phrases {
    const source = list.join('\n');
    const known = this.#compiled.get(list);
    if (known?.source === source) return known.phrases;
    const phrases: Phrases = new Map();
    for (const entry of list) {
      const keys = this.reader.read(entry).map(({ key }) => key);
      if (keys.length > 0) phrases.set(keys[0], [...(phrases.get(keys[0]) ?? []), keys]);
    }
    this.#compiled.set(list, { source, phrases });
    return phrases;
  }

  /** A word as it is spelt, as the detector reads it, and, for words that it does not know, without simple disguises. */
  #forms({ key, id, flags }: ScoredWord): string[] {
    const read = this.reader.dictionary.words[id];
    // A compound is read as its rude part, but only whole words match.
    if (id >= 0) return key.length > read.length + 2 && flags & GUESSED ? [key] : [key, read];
    const plain = unleet(foldLookAlikes(key));
    return [key, plain, plain.replace(/(.)\1{2,}/g, '$1'), plain.replace(/(.)\1{2,}/g, '$1$1')];
  }

  /** Gives the score to each word of a listed phrase. Only whole words match, in any letter case. */
  apply(words: readonly ScoredWord[], list: readonly string[] | undefined, score: number): void {
    if (!list?.length) return;
    const phrases = this.#compile(list);
    const forms = words.map((word) => this.#forms(word));
    forms.forEach((own, first) => {
      for (const phrase of own.flatMap((form) => phrases.get(form) ?? [])) {
        if (!phrase.every((key, i) => forms[first + i]?.includes(key))) continue;
        for (const word of words.slice(first, first + phrase.length)) {
          if (word.key === SKIPPED) continue;
          if (word.score < 0.1) word.label = 'other';
          word.score = score;
        }
      }
    });
  }
}
