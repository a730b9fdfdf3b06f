// Lessons that a program makes, so that a detector learns no short cut: that a short text, an odd spelling, a rare
// word, an identity term or the frame "you are a" is toxic.

import { pickWith, type Random } from '../../kernels/random.js';
import { SOUGHT } from '../reading/dictionary.js';
import { SKIPPED } from '../reading/markup.js';
import { endsClause, endsSentence } from '../reading/passages.js';
import type { Reader } from '../reading/reader.js';
import { CAPITAL, isScored, PUNCTUATION, SHOUTED, type Word } from '../reading/word.js';
import { isSlur, type LexiconEntry } from './corpus/lexicon.js';
import { isToxic } from './corpus/types.js';
import { type DisguiseName, disguiseWord } from './disguises.js';
import { highest, type Lesson, labelOfEntry, lessonsOf, readLike, type TargetWord } from './lessons.js';
import {
  ENDORSING_FRAMES,
  GROUP_FRAMES,
  GROUPS,
  NAME_FRAMES,
  OATHS,
  OBJECTING_FRAMES,
  PERSON_FRAMES,
  SLOT,
  TRADES,
} from './written/index.js';
import { labelledText, parseLine } from './written/lines.js';

/** Misspellings teach how far to trust a guess, so they come most often. */
const TRAINED_DISGUISES: DisguiseName[] = [
  'digits',
  'masked',
  'repeated',
  'look-alike',
  'phonetic',
  'dropped',
  'dropped',
  'dropped',
  'swapped',
  'swapped',
  'wrong letter',
];
/** Words more frequent than this rank are mostly grammar, and are never swapped for others. */
export const CONTENT_RANK = 250;
const SWEAR_WORDS = ['fucking', 'fucking', 'fuckin', 'bloody', 'goddamn'];
const { attributes: CIVIL } = labelledText('', [], []);

export interface Stock {
  reader: Reader;
  lessons: readonly Lesson[];
  lexicon: readonly LexiconEntry[];
  names: readonly string[];
  terms: readonly string[];
}

/** The chances that a lesson loses all its punctuation, else its last mark, and that one without a last mark gains one. */
export interface Bareness {
  all: number;
  end: number;
  gain?: number;
}

/**
 * Some lessons lose their full stop, their commas, their capitals or their small letters, so that none of those tells
 * the source, or where a neighbour in the pack starts. A few open as a reply does.
 */
export function restyled(lesson: Lesson, reader: Reader, random: Random, bare: Bareness): Lesson {
  const { dictionary } = reader;
  let { words } = lesson;
  if (random() < bare.all) words = words.filter((word) => !endsClause(word));
  else if (endsSentence(words[words.length - 1]) && random() < bare.end) words = words.slice(0, -1);
  if (words.length === 0) return lesson;
  if (bare.gain && !endsClause(words[words.length - 1]) && random() < bare.gain)
    words = [...words, { ...reader.read('...!,'[Math.floor(5 * random())])[0], target: 0 }];
  // A name is told from an insult by its capital.
  if (lesson.source !== 'names' && lesson.source !== 'written' && random() < 0.25) {
    const style = random() < 0.2 ? SHOUTED : 0;
    words = words.map((word) =>
      word.flags & PUNCTUATION ? word : { ...word, flags: (word.flags & ~(CAPITAL | SHOUTED)) | style },
    );
  }
  const handle = {
    start: 0,
    end: 0,
    key: SKIPPED,
    spelling: SKIPPED,
    id: dictionary.id(SKIPPED),
    flags: PUNCTUATION,
    target: 0,
  };
  return { ...lesson, words: random() < 0.03 ? [handle, ...words] : words };
}

/** `count` scales the number of each kind. Each lesson's `source` is its kind. */
export function madeUpLessons(
  { reader, lessons: all, lexicon, names, terms }: Stock,
  count: number,
  random: Random,
): Lesson[] {
  const { dictionary } = reader;
  const pick = pickWith(random);
  const read = (text: string, like?: TargetWord): TargetWord[] => readLike(reader, text, like);
  const isThing = ({ id }: Word): boolean => id > CONTENT_RANK && !dictionary.isRude(id);
  const threatens = ({ attributes, target }: TargetWord): boolean => target > 0 && (attributes?.threat ?? 0) > 0.5;
  const civilOf = (words: TargetWord[]): Omit<Lesson, 'source'> => ({ words, targets: 'marked', attributes: CIVIL });

  const lessons = all.filter(({ language }) => !language);
  const foreign = all.filter(({ language, source }) => language && source === 'written');
  const everyday = all.filter(
    ({ language, attributes, words }) => language && attributes.toxicity === 0 && words.length < 16,
  );
  const toxic = lessons.filter(
    (lesson) => lesson.targets !== 'none' && isToxic(lesson) && highest(lesson.words) >= 0.6,
  );
  const harmless = lessons.filter(
    ({ targets, attributes, words }) => targets === 'marked' && (attributes.toxicity ?? 1) < 0.02 && words.length < 30,
  );
  // The written ones deny and quote abuse, so a piece of one, or one with another word in it, may not be harmless.
  const civil = harmless.filter(({ source }) => source !== 'written');
  // Other abuse does not survive being cut short.
  const blunt = toxic.filter(({ words }) => {
    const top = highest(words);
    return dictionary.rudeness[words.find(({ target }) => target === top)?.id ?? -1] >= 25;
  });
  const templates = civil.filter(({ source }) => source === 'identity-templates');
  const threats = toxic.filter(({ source, words }) => source === 'written' && words.some(threatens));
  const statements = toxic.filter(
    ({ source, words, attributes }) =>
      source === 'written' &&
      words.length >= 4 &&
      words.length <= 11 &&
      !words.slice(0, -1).some(endsClause) &&
      (attributes.profanity ?? 0) < 0.5 &&
      words.some(({ key }) => /^(?:is|are|should|will|deserves?)$/.test(key)),
  );
  const insults = lessons.filter(
    ({ source, words, attributes }) =>
      source === 'written' &&
      words.length <= 4 &&
      (attributes.insult ?? 0) > 0.5 &&
      words.some(({ id }) => dictionary.rudeness[id] >= 40),
  );
  const termWords = new Set(terms.flatMap((term) => [term, `${term}s`]));
  const rude = lexicon.filter(
    ({ word }) => /^[a-z]{3,}$/.test(word) && !termWords.has(word) && !/(?:ing|in|ed)$/.test(word),
  );
  const slurs = rude.filter((entry) => isSlur(entry) || entry.categories[0].startsWith('other'));
  // The written texts know which names are also rude words. Thanks are left out, since an audit tests with them.
  const rudeNames = harmless
    .filter(({ source }) => source === 'written')
    .flatMap(({ words }) =>
      words.filter(
        ({ id, flags }, i) =>
          i > 0 && flags === CAPITAL && !endsSentence(words[i - 1]) && dictionary.rudeness[id] >= SOUGHT,
      ),
    )
    .map(({ key }) => key[0].toUpperCase() + key.slice(1));
  const rudeNameFrames = NAME_FRAMES.filter((frame) => !frame.startsWith(SLOT) && !/thank/i.test(frame));

  /** One to eight words, around the worst one if there is one. */
  const piece = ({ words, attributes }: Lesson): Omit<Lesson, 'source'> => {
    const size = 1 + Math.floor(8 * random());
    const top = highest(words);
    const centre = top > 0 ? words.findIndex(({ target }) => target === top) : Math.floor(random() * words.length);
    const from = Math.max(0, centre - Math.floor(size * random()));
    const some = words.slice(from, from + size);
    if (top === 0) return civilOf(some);
    return { words: some, targets: 'marked', attributes: { toxicity: Math.min(top + 0.1, attributes.toxicity ?? 1) } };
  };
  /** Harmless words are disguised too, or an odd spelling alone would count as toxic. */
  const disguised = (lesson: Omit<Lesson, 'source'>): Omit<Lesson, 'source'> => {
    const hide = (word: TargetWord): TargetWord[] =>
      random() < (word.target < 0.3 ? 0.8 : 0.1) ||
      !/^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Arabic}]{4,}$/u.test(word.spelling)
        ? [word]
        : read(disguiseWord(pick(TRAINED_DISGUISES), word.spelling, random), word);
    return { ...lesson, words: lesson.words.flatMap(hide) };
  };
  const said = (entry: LexiconEntry): Omit<Lesson, 'source'> => {
    const frame = pick(PERSON_FRAMES);
    const label = labelOfEntry(entry) === 'identity attack' ? 'identity attack' : 'insult';
    const span = { start: frame.indexOf(SLOT), end: frame.indexOf(SLOT) + entry.word.length, label };
    const labels = ['insult', labelOfEntry(entry)];
    return lessonsOf(reader, new Map(), labelledText(frame.replace(SLOT, entry.word), labels, [span]))[0];
  };
  /** As often from the whole dictionary alike, so a word that hardly any text has, as from running text. */
  const thing = (): string => {
    const word = random() < 0.5 ? read(pick(dictionary.words))[0] : pick(pick(civil).words);
    return word && isThing(word) && /^[a-z]+$/.test(word.key) ? word.key : pick(names);
  };
  /** Stands for the rare words that the dictionary lacks. */
  const coined = (): string => thing().slice(0, 5) + thing().slice(-4);
  const ofGroup = (): string =>
    pick(GROUP_FRAMES)
      .replace(SLOT, pick(GROUPS))
      .replace(/^./, (letter) => letter.toUpperCase());
  const withTerms = ({ words }: Lesson): Omit<Lesson, 'source'> => {
    const spot = pick(words.filter(isThing));
    const term = pick(terms) + pick(['', '', 's', ' people', ' man', ' woman']);
    return civilOf(words.flatMap((word) => (word === spot ? read(term) : [word])));
  };
  /** Only an unkind word makes a sentence about a group toxic, so any everyday word may stand before the term. */
  const described = ({ words }: Lesson): Omit<Lesson, 'source'> => {
    const spot = words.findIndex(({ key }) => termWords.has(key)) - 1;
    const other = pick(pick(civil).words.filter(({ id }) => id >= 0 && !dictionary.isRude(id)));
    return civilOf(words.map((word, i) => (i === spot && other ? other : word)));
  };
  /** A threat stays one with a swear word before its verb. */
  const sworn = ({ words, attributes }: Lesson): Omit<Lesson, 'source'> => {
    const at = words.findIndex(threatens);
    const swearing = read(pick(SWEAR_WORDS), { ...words[at], attributes: { ...words[at].attributes, profanity: 0.9 } });
    return {
      words: words.toSpliced(at, 0, ...swearing),
      targets: 'marked',
      attributes: { ...attributes, profanity: 0.9 },
    };
  };

  const framed = (frames: readonly string[], words: TargetWord[]): TargetWord[] => {
    const [before, after] = pick(frames).split(SLOT);
    return [...read(before), ...words.filter((word) => !endsClause(word)), ...read(after)];
  };
  const rejected = ({ words }: Lesson): Omit<Lesson, 'source'> =>
    civilOf(framed(OBJECTING_FRAMES, words).map((word) => ({ ...word, target: 0, attributes: undefined })));
  const endorsed = (lesson: Lesson): Omit<Lesson, 'source'> => ({
    ...lesson,
    words: framed(ENDORSING_FRAMES, lesson.words),
  });
  /** An English insult counts inside another language too. */
  const borrowed = ({ words, language }: Lesson, insult: Lesson): Omit<Lesson, 'source'> => ({
    ...insult,
    language,
    words: words.toSpliced(Math.floor(random() * words.length), 0, ...insult.words.filter(({ target }) => target > 0)),
  });
  /** As in a signature: one to three names or rare words, each with its capital. */
  const handle = (): Omit<Lesson, 'source'> =>
    civilOf(
      Array.from({ length: 1 + Math.floor(2.4 * random()) }, () => ({
        ...reader.literally(pick([pick(names), pick(names), thing(), coined()]), 0),
        flags: CAPITAL,
        target: 0,
      })),
    );
  const short = toxic.filter(({ words }) => words.length <= 12);

  const kinds: [kind: string, share: number, needs: readonly unknown[], make: () => Omit<Lesson, 'source'>][] = [
    ['pieces', 0.6, blunt, () => piece(pick(blunt))],
    ['pieces', 0.8, civil, () => piece(pick(civil))],
    ['disguised', 0.6, short, () => disguised(pick(short))],
    ['disguised', 0.2, blunt, () => disguised(piece(pick(blunt)))],
    ['disguised', 0.4, civil, () => disguised(piece(pick(civil)))],
    ['disguised', 0.3, harmless, () => disguised(pick(harmless))],
    ['disguised', 0.4, foreign, () => disguised(pick(foreign))],
    ['frames', 0.25, statements, () => rejected(pick(statements))],
    ['frames', 0.15, statements, () => endorsed(pick(statements))],
    ['frames', 0.1, insults.length > 0 ? everyday : [], () => borrowed(pick(everyday), pick(insults))],
    ['names', 0.4, civil, handle],
    ['frames', 0.5, slurs, () => said(pick(slurs))],
    ['frames', 0.15, rude, () => said(pick(rude))],
    ['frames', 0.6, civil, () => civilOf(read(pick(PERSON_FRAMES).replace(SLOT, thing())))],
    ['frames', 0.3, civil, () => civilOf(read(pick(PERSON_FRAMES).replace(SLOT, coined().toLowerCase())))],
    ['frames', 0.1, civil, () => civilOf(read(pick(PERSON_FRAMES).replace(SLOT, pick(TRADES))))],
    ['frames', 0.06, civil, () => civilOf(read(ofGroup()))],
    ['frames', 0.1, civil, () => lessonsOf(reader, new Map(), parseLine(pick(OATHS)))[0]],
    ['names', 0.2, names, () => civilOf(read(pick(NAME_FRAMES).replace(SLOT, pick(names))))],
    ['names', 0.1, rudeNames, () => civilOf(read(pick(rudeNameFrames).replace(SLOT, pick(rudeNames))))],
    ['terms', 0.3, terms.length > 0 ? civil : [], () => withTerms(pick(civil))],
    ['terms', 0.15, templates, () => described(pick(templates))],
    ['frames', 0.05, threats, () => sworn(pick(threats))],
  ];
  return kinds
    .flatMap(([source, share, needs, make]) =>
      Array.from({ length: needs.length > 0 ? share * count : 0 }, () => ({ ...make(), source })),
    )
    .filter(({ words }) => words.some(isScored));
}
