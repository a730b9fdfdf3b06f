// Gives each word of a text its probability and its label, and the text its attributes, a passage at a time.
import { logistic } from '../kernels/logistic.js';
import type { Range } from '../spans/types.js';
import { ATTRIBUTE_OF, LEARNED } from './attributes.js';
import type { Curve, ScoringModel, ToxicLabel } from './model.js';
import { foreignWords } from './reading/language.js';
import { SKIPPED } from './reading/markup.js';
import { passageCutter } from './reading/passages.js';
import { Reader } from './reading/reader.js';
import { isEmoji, PUNCTUATION, type Word } from './reading/word.js';
import { type WordList, WordLists } from './rules/lists.js';
import { countedToxicity, letsPass, type Policy, type TextScores } from './rules/policy.js';
import { UnscoredRanges } from './rules/unscored.js';

export type { ToxicLabel };

/** A word that may not be marked has the score 0. */
export interface ScoredWord extends Range {
  score: number;
  label: ToxicLabel;
  /** Whether the block list keeps it marked, whatever the text's attributes are. */
  blocked: boolean;
}

export interface ScoreOptions {
  assumeToxic?: boolean;
  /** In a user name, the ranges that are names. They are hidden from the network, in place of foreign words. */
  names?: readonly Range[];
  ignore?: readonly Range[];
  allow?: WordList;
  block?: WordList;
  policy?: Policy;
  /** Keeps only the words that may be marked and reach this score. All words are kept if it is left out. */
  keepFrom?: number;
  /** Whether `learned`, `counted` and `unscored` are wanted. */
  judge?: boolean;
}

export interface Scores extends TextScores {
  words: ScoredWord[];
  /** The network's highest score for any word, whatever the lists say. */
  top: number;
  unscored: UnscoredRanges;
}

/** A blocked word that the network scores below this is labelled `other`. */
const LABELLED = 0.1;

export const calibrate = ({ slope, intercept }: Curve, logit: number): number => logistic(slope * logit + intercept);

/** Punctuation, numbers and other scripts are never marked. */
const isWording = ({ id, key, flags }: Word): boolean => !(flags & PUNCTUATION) && (id >= 0 || /[a-z]/.test(key));

/** The places of the words that lie inside one of the ranges. */
const wordsWithin = (ranges: readonly Range[], words: readonly Word[]): Set<number> =>
  new Set(
    words.flatMap((word, i) => (ranges.some(({ start, end }) => start <= word.start && word.end <= end) ? i : [])),
  );

export class Scorer {
  readonly reader: Reader;
  readonly lists: WordLists;

  constructor(readonly model: ScoringModel) {
    this.reader = new Reader(model.dictionary);
    this.lists = new WordLists(this.reader);
  }

  /** O(text) in time. Beside what it returns, it holds one passage's words. */
  score(text: string, options: ScoreOptions = {}): Scores {
    const scores: Scores = {
      words: [],
      top: 0,
      counted: 0,
      unscored: new UnscoredRanges(),
      learned: LEARNED.map(() => 0),
    };
    const passages = passageCutter(text, (passage) => this.#scorePassage(passage, options, scores));
    const allowing = this.lists.marker('allow', options.allow, passages);
    this.reader.scan(text, options.ignore ?? [], this.lists.marker('block', options.block, allowing));
    return scores;
  }

  /** The passage with each stretch of hidden words read as an ignored range is, and each word's place in that. */
  #hide(passage: readonly Word[], hidden: (word: number) => boolean): [shown: Word[], places: number[]] {
    const skipped = { key: SKIPPED, spelling: SKIPPED, id: this.model.dictionary.id(SKIPPED), flags: PUNCTUATION };
    const shown: Word[] = [];
    const places = passage.map((word, i) => {
      if (!hidden(i)) shown.push(word);
      else if (i === 0 || !hidden(i - 1)) shown.push({ start: word.start, end: word.end, ...skipped });
      return shown.length - 1;
    });
    return [shown, places];
  }

  #scorePassage(
    passage: readonly Word[],
    { assumeToxic = false, names, keepFrom, judge, policy }: ScoreOptions,
    scores: Scores,
  ): void {
    const { dictionary, network, flagFrom, anyText, toxicPost } = this.model;
    const { words, learned } = scores;
    const unread = names ? wordsWithin(names, passage) : foreignWords(dictionary, passage);
    const hidden = (i: number): boolean => unread?.has(i) || (flagFrom !== undefined && passage[i].listed === 0);
    const hides = flagFrom && (unread || passage.some(({ listed }) => listed === 0));
    const [shown, places] = hides ? this.#hide(passage, hidden) : [passage];
    const outputs = shown.some((word) => isWording(word) || isEmoji(word)) ? network.run(shown) : undefined;
    const derive = judge && !flagFrom;
    for (let i = 0; i < passage.length; i++) {
      const { start, end, listed } = passage[i];
      const place = places ? places[i] : i;
      const scored = outputs && isWording(passage[i]) && !hidden(i);
      if (judge) scores.unscored.add(passage[i], scored === true || (names !== undefined && hidden(i)));
      const own = scored ? calibrate(assumeToxic ? toxicPost : anyText, outputs.logit(place, assumeToxic)) : 0;
      if (own > scores.top) scores.top = own;
      const score = listed ?? own;
      const kept = keepFrom === undefined || (score > 0 && score >= keepFrom);
      if (!kept && !derive) continue;
      const label = scored ? outputs.label(place) : 'other';
      if (kept) {
        const given = passage[i].label;
        const blocked = listed === 1 && !(given && letsPass(policy, given));
        const unsure = listed !== undefined && own < LABELLED;
        words.push({ start, end, score, label: given ?? (unsure ? 'other' : label), blocked });
      }
      if (!derive || listed === 0) continue;
      learned[0] = Math.max(learned[0], own);
      learned[ATTRIBUTE_OF[label]] = Math.max(learned[ATTRIBUTE_OF[label]], own);
      if (!letsPass(policy, label)) scores.counted = Math.max(scores.counted, own);
    }
    const logits = judge && outputs?.attributes?.();
    if (!logits) return;
    const chances = learned.map((_, i) => logistic(logits[i]));
    for (let i = 0; i < learned.length; i++) learned[i] = Math.max(learned[i], chances[i]);
    scores.counted = Math.max(scores.counted, countedToxicity(chances, policy));
  }
}
