// What both detectors learn from: the corpus's texts as the reader reads them, with what is known of each word.
import type { Range, ScoredSpan } from '../../spans/types.js';
import { ATTRIBUTE_OF, LEARNED, type ToxicLabel } from '../attributes.js';
import type { Dictionary } from '../reading/dictionary.js';
import { endsClause, MAX_PASSAGE, passageCutter } from '../reading/passages.js';
import type { Reader } from '../reading/reader.js';
import { isScored, type Word } from '../reading/word.js';
import { isSlur, type LexiconEntry } from './corpus/lexicon.js';
import { type CorpusText, isToxic } from './corpus/types.js';

type Attributes = CorpusText['attributes'];

export interface TargetWord extends Word {
  /** The share of raters who would mark it. */
  target: number;
  /** Those that are known of this very word. */
  attributes?: Attributes;
  /** Another network's chance for each of its outputs. */
  taught?: number[];
}

/** One passage. Its `attributes` are those of its highest words. */
export interface Lesson extends Pick<CorpusText, 'source' | 'language' | 'attributes' | 'toxicPost'> {
  words: TargetWord[];
  /** Where the words' targets come from: marks, the dictionary's rudeness, or nowhere, so that they teach nothing. */
  targets: 'marked' | 'guessed' | 'none';
}

/** The lexicon's entries, by their words' ids in the dictionary. */
export type Listed = ReadonlyMap<number, LexiconEntry>;

const PROFANE = /^(?:sexual anatomy|bodily|religious)/;
/** The rudeness from which a word that is in no lexicon is taken for an insult. */
const INSULTING = 40;
/** The words on each side of a threat's marked phrase that belong to it, as "I will" does. */
const THREAT_REACH = 4;

const UNMARKED: Attributes = { insult: 0, profanity: 0 };
const HARMLESS: Attributes = { ...UNMARKED, toxicity: 0 };

export const highest = (words: readonly TargetWord[]): number => Math.max(0, ...words.map(({ target }) => target));

/** A text's words, with the targets of the word that they stand for, or else harmless. */
export const readLike = (reader: Reader, text: string, like?: TargetWord): TargetWord[] =>
  reader.read(text).map((word) => ({ ...word, target: like?.target ?? 0, attributes: like?.attributes }));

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

const swears = ({ id }: Word, { rudeness }: Dictionary, listed: Listed): boolean =>
  PROFANE.test(listed.get(id)?.categories[0] ?? '') && rudeness[id] >= 30;

/**
 * Most sources label one attribute. Left so, an attribute would have its positives from one style of text only, and
 * a network would learn that style. The lexicon says where there is swearing, and a civil text is nothing else either.
 */
function completed(row: CorpusText, words: readonly Word[], dictionary: Dictionary, listed: Listed): Attributes {
  const { attributes, source, language } = row;
  if (source === 'written' || language || listed.size === 0) return attributes;
  const sworn = words.some((word) => swears(word, dictionary, listed));
  const insults = isToxic(row) && words.some(({ id }) => !listed.has(id) && dictionary.rudeness[id] >= INSULTING);
  const civil = attributes.toxicity !== undefined && attributes.toxicity < 0.2 && !sworn;
  return {
    ...(civil && Object.fromEntries(LEARNED.map((name) => [name, 0]))),
    ...(insults && { insult: 0.7 }),
    ...attributes,
    // Jigsaw's raters, and the models that learned from them, call most plain insults obscene too.
    ...(!words.some(({ id }) => listed.has(id)) && { profanity: 0.15 * (attributes.profanity ?? 0) }),
    ...(sworn && attributes.toxicity !== 0 && { profanity: Math.max(0.85, attributes.profanity ?? 0) }),
  };
}

/** The places of the words of each marked threat, with those near it in its clause that are no other abuse. */
function threatening(words: readonly Word[], kinds: readonly ToxicLabel[][]): Set<number> {
  const places = new Set<number>();
  const belongs = (i: number): boolean =>
    i in words && !endsClause(words[i]) && kinds[i].every((kind) => kind === 'threat' || kind === 'profanity');
  for (const at of [...words.keys()].filter((i) => kinds[i].includes('threat'))) {
    places.add(at);
    for (const side of [-1, 1])
      for (let far = 1; far <= THREAT_REACH && belongs(at + side * far); far++) places.add(at + side * far);
  }
  return places;
}

/**
 * Puts a toxic text's attributes on the words that have them, and takes them from the others. An insult then goes with
 * its rude word when a site allows that, while a threat does not hang on one word.
 */
function located(row: CorpusText, words: TargetWord[], dictionary: Dictionary, listed: Listed): void {
  const { attributes, typed = [], source, language } = row;
  // The raters of the public posts seldom agree on a span's kind.
  const sure = source === 'rated' ? [] : typed;
  const kinds = words.map(({ start, end }) =>
    sure.flatMap((span) =>
      span.start < end && span.end > start && (span.label as string) in ATTRIBUTE_OF ? (span.label as ToxicLabel) : [],
    ),
  );
  const threats = threatening(words, kinds);
  const spread = (attributes.identityAttack ?? 0) >= 0.3 || (threats.size === 0 && (attributes.threat ?? 0) >= 0.3);
  const knowsSwearing = !language && words.some((word) => swears(word, dictionary, listed));
  for (const [i, word] of words.entries()) {
    const own: Attributes = { ...(word.target === 0 && (spread || threats.has(i) ? UNMARKED : HARMLESS)) };
    if (threats.size > 0) own.threat = threats.has(i) ? attributes.threat : 0;
    if (threats.has(i)) own.toxicity = attributes.toxicity;
    if (knowsSwearing && !listed.has(word.id)) own.profanity = 0;
    if (knowsSwearing && word.target > 0 && swears(word, dictionary, listed)) own.profanity = 0.9;
    // A site's row says nothing of the kinds that its text lacks, but a span's label does of its own words.
    if (source === 'own' && kinds[i].length > 0) for (const name of LEARNED) own[name] ??= 0;
    for (const kind of kinds[i]) {
      const name = LEARNED[ATTRIBUTE_OF[kind]];
      Object.assign(own, { toxicity: attributes.toxicity, [name]: attributes[name] });
    }
    word.attributes = own;
  }
}

function passagesOf(text: string, words: readonly TargetWord[]): TargetWord[][] {
  const passages: TargetWord[][] = [];
  const cutter = passageCutter(text, (passage) => passages.push(passage.words as TargetWord[]));
  for (const word of words) cutter.push(word);
  cutter.end();
  return passages;
}

export function lessonsOf(reader: Reader, listed: Listed, row: CorpusText): Lesson[] {
  const { text, source, language, shares, toxicPost } = row;
  const { dictionary } = reader;
  const read = reader.read(text);
  if (!read.some(isScored)) return [];
  const toxic = isToxic(row);
  const marks = shares && targetsOf(read, shares);
  // Where nobody marked the words of a toxic English text, its rude ones are as likely as they are elsewhere.
  const guess = ({ id }: Word): number =>
    Math.min(
      0.9,
      Math.max(0.013 * (dictionary.rudeness[id] ?? 0), listed.has(id) ? 0.3 * (listed.get(id)?.severity ?? 0) : 0),
    );
  const all = read.map(
    (word, i): TargetWord => ({ ...word, target: marks ? marks[i] : toxic && !language ? guess(word) : 0 }),
  );
  const targets = marks ? 'marked' : highest(all) >= 0.4 ? 'guessed' : 'none';
  if (highest(all) >= 0.4) located(row, all, dictionary, listed);
  // A verdict on a whole text says nothing of each passage, so without marks the text stays in one piece.
  const passages = marks || all.length > MAX_PASSAGE ? passagesOf(text, all) : [all];
  const worst = Math.max(...passages.map(highest));
  return passages.map((words) => ({
    source,
    language,
    toxicPost,
    words,
    targets,
    attributes:
      passages.length === 1 || !toxic || (targets !== 'none' && highest(words) === worst)
        ? completed(row, words, dictionary, listed)
        : {},
  }));
}
