// What both detectors learn from: the corpus's texts as the reader reads them, with a target for each word.
import type { Range, ScoredSpan, Span } from '../../spans/types.js';
import { LEARNED } from '../attributes.js';
import type { ToxicLabel } from '../model.js';
import { LABELS } from '../networks/outputs.js';
import type { Dictionary } from '../reading/dictionary.js';
import { MAX_PASSAGE, toPassages } from '../reading/passages.js';
import type { Reader } from '../reading/reader.js';
import { PUNCTUATION, type Word } from '../reading/word.js';
import { isSlur, type LexiconEntry } from './corpus/lexicon.js';
import type { CorpusText } from './corpus/types.js';

export interface TargetWord extends Word {
  /** The share of raters who would mark it. */
  target: number;
  label?: ToxicLabel;
}

/** One passage. */
export interface Lesson extends Pick<CorpusText, 'source' | 'attributes'> {
  words: TargetWord[];
  /** Where the words' targets come from: marks, the dictionary's rudeness, or nowhere, so that they teach nothing. */
  targets: 'marked' | 'guessed' | 'none';
  /** For a post that is known to be toxic, each word's target there. */
  inToxicPost?: number[];
}

/** The lexicon's entries, by their words' ids in the dictionary. */
export type Listed = ReadonlyMap<number, LexiconEntry>;

/** Three raters' types in four are "insult", so a vote for another says more. In the order of `LABELS`. */
const VOTE_WEIGHTS = [0.3, 0.38, 0.5, 0.35, 0.3];
const PROFANE = /^(?:sexual anatomy|bodily|religious)/;
/** The rudeness from which a word that is in no lexicon is taken for an insult. */
const INSULTING = 40;

export const isToxic = ({ attributes }: Pick<Lesson, 'attributes'>): boolean =>
  Math.max(0, ...Object.values(attributes)) >= 0.5;

export const highest = (words: readonly TargetWord[]): number => Math.max(0, ...words.map(({ target }) => target));

export const labelOfEntry = (entry: LexiconEntry): ToxicLabel =>
  PROFANE.test(entry.categories[0])
    ? 'profanity'
    : isSlur(entry) && !/disab/.test(entry.categories[0])
      ? 'identity attack'
      : 'insult';

export function listedIn(dictionary: Dictionary, lexicon: readonly LexiconEntry[]): Listed {
  const entries = lexicon.map((entry): [number, LexiconEntry] => [dictionary.id(entry.word), entry]);
  return new Map(entries.filter(([id]) => dictionary.isRude(id)));
}

/** The highest score among the shares that each word overlaps. */
export function targetsOf(words: readonly Range[], shares: readonly ScoredSpan[]): number[] {
  let first = 0;
  return words.map(({ start, end }) => {
    while (shares[first]?.end <= start) first++;
    let target = 0;
    for (let i = first; shares[i]?.start < end; i++) target = Math.max(target, shares[i].score);
    return target;
  });
}

function votedLabel({ start, end }: Range, typed: readonly Span[]): ToxicLabel | undefined {
  const over = typed.filter((span) => span.start < end && span.end > start);
  const votes = LABELS.map((name, i) => VOTE_WEIGHTS[i] * over.filter(({ label }) => label === name).length);
  return votes.some(Boolean) ? LABELS[votes.indexOf(Math.max(...votes))] : undefined;
}

/**
 * Most sources label one attribute. Left so, an attribute would have its positives from one style of text only, and
 * a network would learn that style. The lexicon says where there is swearing, and a civil text is nothing else either.
 */
function completed(
  { attributes, source }: CorpusText,
  words: readonly Word[],
  dictionary: Dictionary,
  listed: Listed,
): Lesson['attributes'] {
  if (source === 'written') return attributes;
  const toxic = isToxic({ attributes });
  const swears = words.some(
    ({ id }) => PROFANE.test(listed.get(id)?.categories[0] ?? '') && dictionary.rudeness[id] >= 30,
  );
  const insults = toxic && words.some(({ id }) => !listed.has(id) && dictionary.rudeness[id] >= INSULTING);
  const civil = attributes.toxicity !== undefined && attributes.toxicity < 0.2 && !swears;
  return {
    ...(civil && Object.fromEntries(LEARNED.map((name) => [name, 0]))),
    ...(insults && { insult: 0.7 }),
    ...(!words.some(({ id }) => listed.has(id)) && { profanity: 0 }),
    ...attributes,
    ...(swears && attributes.toxicity !== 0 && { profanity: Math.max(0.85, attributes.profanity ?? 0) }),
  };
}

export function lessonsOf(reader: Reader, listed: Listed, row: CorpusText): Lesson[] {
  const { text, source, shares, typed = [], toxicPost } = row;
  const { dictionary } = reader;
  const read = reader.read(text);
  if (read.every(({ flags }) => flags & PUNCTUATION)) return [];
  const toxic = isToxic(row);
  const marks = shares && targetsOf(read, shares);
  // Where nobody marked the words of a toxic text, its rude ones are as likely as they are elsewhere.
  const guess = ({ id }: Word): number =>
    Math.min(
      0.9,
      Math.max(0.013 * (dictionary.rudeness[id] ?? 0), listed.has(id) ? 0.3 * (listed.get(id)?.severity ?? 0) : 0),
    );
  const all = read.map((word, i): TargetWord => {
    const target = marks ? marks[i] : toxic ? guess(word) : 0;
    return { ...word, target, label: target >= 0.3 ? votedLabel(word, typed) : undefined };
  });
  const plain = row.attributes.toxicity !== undefined && !read.some(({ id }) => dictionary.rudeness[id] >= 20);
  const targets = marks ? 'marked' : (toxic ? highest(all) >= 0.4 : plain) ? 'guessed' : 'none';
  // A verdict on a whole text says nothing of each paragraph, so without marks the text stays in one piece.
  const passages = (marks || all.length > MAX_PASSAGE ? toPassages(text, all) : [all]) as TargetWord[][];
  const worst = Math.max(...passages.map(highest));
  return passages.map((words) => ({
    source,
    words,
    targets,
    attributes:
      passages.length === 1 || (toxic ? marks && highest(words) === worst : true)
        ? completed(row, words, dictionary, listed)
        : {},
    ...(toxicPost && { inToxicPost: words.map(({ target }) => target) }),
  }));
}
