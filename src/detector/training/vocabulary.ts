// Chooses a detector's words, and counts what the data says of each.
import { createRequire } from 'node:module';
import { Dictionary } from '../dictionary.js';
import { Reader } from '../reader.js';
import { fold } from '../respell.js';
import { type Sample, targetsOf } from './samples.js';

/** Those in Latin letters that comment boxes see most. Other scripts are never marked anyway. */
const LANGUAGES = 'cs da de es fi fr id it nl no pl pt ro sv tl tr'.split(' ');

const WORD = /^(?:[a-z]{1,20}(?:'[a-z]{1,2})?|[!-/:-@[-`{-~\ufffc])$/;
const CONTRACTION = /^(?:\w+(?:n't|'re|'ve|'ll|'m|'d)|(?:it|that|he|she|there|what|let|who|here)'s)$/;

/** So many of the pretrained words are always kept. */
const KEPT = 18_000;
/** And so many are never taken for a disguise, like "sip" and "fouls". */
const FAMILIAR = 50_000;

/** A word that at least this share of raters marks, on average, is looked for behind disguises. */
const RUDE_SHARE = 0.1;

/** A rough model of text in another language: a stop word's frequency, any word's, and the share of loans. */
const FOREIGN = { stopWord: 2e-3, anyWord: 3e-6, loans: 0.03 };

export interface Vocabulary {
  dictionary: Dictionary;
  /** How often each word is in the training text. */
  counts: number[];
  /** This many first words are always saved. The rest are saved only where the detector would misread them. */
  core: number;
}

function englishOdds(frequency: number, stopWord: boolean, rude: boolean): number {
  const foreign = (stopWord ? FOREIGN.stopWord : 0) + FOREIGN.anyWord + FOREIGN.loans * frequency;
  // All languages borrow English nouns, and a rude word is no witness in its own case.
  const most = rude ? 0 : frequency > 1e-3 ? 3 : 1;
  return Math.round(4 * Math.max(rude ? 0 : -4, Math.min(most, Math.log((frequency + 5e-7) / foreign))));
}

/** The words that the samples have twice, then the identity `terms`, `more`, and other languages' stop words. */
export function buildVocabulary(
  samples: readonly Sample[],
  more: readonly string[],
  terms: readonly string[],
): Vocabulary {
  const plain = new Reader(new Dictionary([], new Int8Array(), new Int8Array()));
  const seen = new Map<string, { count: number; share: number }>();
  let total = 0;
  const add = (key: string, share: number): void => {
    const entry = seen.get(key) ?? { count: 0, share: 0 };
    seen.set(key, { count: entry.count + 1, share: entry.share + share });
  };
  for (const sample of samples) {
    const words = plain.read(sample.text);
    const shares = targetsOf(words, sample.shares);
    total += words.length;
    // A word that is marked only as part of a long stretch is not rude itself.
    const low = (i: number): number => Math.min(...[-2, 2].map((step) => shares[i + step] ?? 0));
    for (const [i, { key }] of words.entries()) add(key, Math.max(0, shares[i] - low(i)));
    for (const [word] of fold(sample.text).matchAll(/\b[a-z]+'[a-z]{1,2}\b/g)) if (CONTRACTION.test(word)) add(word, 0);
  }
  const stopWords: Record<string, string[]> = createRequire(import.meta.url)('stopwords-iso');
  const foreign = new Set(
    LANGUAGES.flatMap((language) => stopWords[language].map(fold)).filter((word) => word.length > 1 || word === 'a'),
  );
  const frequent = [...seen].filter(([, { count }]) => count > 1).sort((a, b) => b[1].count - a[1].count);
  const common = new Set([...terms, ...more.slice(0, KEPT)]);
  const familiar = new Set([...terms, ...more.slice(0, FAMILIAR)]);
  const countOf = (word: string): number => seen.get(word)?.count ?? 0;
  // A short, rare spelling is more often a disguise than a word, so the reader is left to work it out.
  const isWord = (word: string): boolean =>
    WORD.test(word) &&
    (word.length > 4 || more.length === 0 || familiar.has(word) || foreign.has(word) || countOf(word) > 7);
  const core = [
    ...new Set([...frequent.map(([word]) => word), ...common, ...[...foreign].filter((word) => word.length < 7)]),
  ].filter(isWord);
  const dictionaryOf = (words: string[]): Dictionary => {
    const rudeness = Int8Array.from(words, (word) => {
      const share = (seen.get(word)?.share ?? 0) / (countOf(word) + 2);
      return word.length > 2 && share >= RUDE_SHARE ? 100 * share : 0;
    });
    const english = Int8Array.from(words, (word, id) =>
      englishOdds(countOf(word) / total, foreign.has(word), rudeness[id] > 0),
    );
    return new Dictionary(words, rudeness, english);
  };
  // A rare spelling of a frequent rude word, such as "stoopid", is better read as that word.
  const draft = dictionaryOf(core);
  const isOwnWord = (word: string): boolean =>
    word.length < 5 || familiar.has(word) || countOf(draft.rudeHomophone(word) ?? word) <= 20 * (countOf(word) + 1);
  const words = [...new Set([...core, ...more.filter(isWord)])].filter(isOwnWord);
  return { dictionary: dictionaryOf(words), counts: words.map(countOf), core: core.filter(isOwnWord).length };
}
