// The sentences and words that made-up passages are drawn from.

import type { Random } from '../../kernels/random.js';
import { endsSentence, MAX_PASSAGE } from '../passages.js';
import type { Reader } from '../reader.js';
import { PUNCTUATION, type Word } from '../word.js';
import type { Passage, TargetWord } from './samples.js';

/** Words more frequent than this rank are mostly grammar, and are never swapped for others. */
const CONTENT_RANK = 250;

export const highest = (words: readonly TargetWord[]): number => Math.max(0, ...words.map(({ target }) => target));

export function toPassage(words: readonly TargetWord[], weight = 1): Passage {
  return { words: words.slice(0, MAX_PASSAGE), toxicPost: false, weight };
}

function sentencesOf({ words, weight }: Passage): Passage[] {
  const sentences: TargetWord[][] = [[]];
  for (const word of words) {
    sentences[sentences.length - 1].push(word);
    if (endsSentence(word)) sentences.push([]);
  }
  return sentences
    .filter((each) => each.some(({ flags }) => !(flags & PUNCTUATION)))
    .map((each) => toPassage(each, weight));
}

export class Pools {
  /** Sentences of toxic posts that nobody marked, and those that most raters did. */
  readonly harmless: Passage[];
  readonly toxic: Passage[];
  readonly civil: Passage[];
  readonly #things: TargetWord[];

  constructor(
    readonly reader: Reader,
    readonly rated: readonly Passage[],
    civil: readonly Passage[],
    readonly random: Random,
  ) {
    const sentences = rated.flatMap(sentencesOf);
    this.harmless = sentences.filter(({ words }) => highest(words) < 0.1);
    this.toxic = sentences.filter(({ words }) => highest(words) >= 0.5 && words.length < 40);
    this.civil = civil.flatMap(sentencesOf);
    this.#things = [...this.civil, ...this.harmless].flatMap(({ words }) => words.filter((word) => this.isThing(word)));
  }

  isThing({ id }: Word): boolean {
    return id > CONTENT_RANK && !this.reader.dictionary.isRude(id);
  }

  isGrammar({ id, flags }: Word): boolean {
    return (flags & PUNCTUATION) > 0 || (id >= 0 && id <= CONTENT_RANK && !this.reader.dictionary.isRude(id));
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.random() * items.length)];
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  /** Any harmless word that is not grammar. */
  thing(): TargetWord {
    return { ...this.pick(this.#things), target: 0 };
  }

  /** The same, but from the whole dictionary alike, so most often a word that no training text has. */
  rareThing(): TargetWord {
    const [word] = this.read(this.pick(this.reader.dictionary.words));
    return this.isThing(word) ? word : this.thing();
  }

  read(text: string, target = 0): TargetWord[] {
    return this.reader.read(text).map((word) => ({ ...word, target }));
  }
}
