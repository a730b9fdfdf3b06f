// Lessons that a program makes, so that a detector learns no short cut: that a short text, an odd spelling, a rare
// word, an identity term or the frame "you are a" is toxic.

import type { Random } from '../../kernels/random.js';
import { SOUGHT } from '../reading/dictionary.js';
import { endsSentence } from '../reading/passages.js';
import type { Reader } from '../reading/reader.js';
import { CAPITAL, PUNCTUATION, SHOUTED, type Word } from '../reading/word.js';
import { isSlur, type LexiconEntry } from './corpus/lexicon.js';
import { type DisguiseName, disguiseWord } from './disguises.js';
import { highest, isToxic, type Lesson, labelOfEntry, lessonsOf, type TargetWord } from './lessons.js';
import { GROUP_FRAMES, GROUPS, NAME_FRAMES, OATHS, PERSON_FRAMES, SLOT, TRADES } from './written/index.js';
import { labelledText, parseLine } from './written/lines.js';

/** The other families are held out. Only dropped letters teach how far to trust a guess, so they come most often. */
const TRAINED_DISGUISES: DisguiseName[] = ['digits', 'masked', 'repeated', 'dropped', 'dropped', 'dropped'];
/** Words more frequent than this rank are mostly grammar, and are never swapped for others. */
const CONTENT_RANK = 250;
const SWEAR_WORDS = ['fucking', 'fucking', 'fuckin', 'bloody', 'goddamn'];
const { attributes: CIVIL } = labelledText('', [], []);

export interface Stock {
  reader: Reader;
  lessons: readonly Lesson[];
  lexicon: readonly LexiconEntry[];
  names: readonly string[];
  terms: readonly string[];
}

/** Some lessons lose their full stop, their capitals or their small letters, so that neither tells the source. */
export function restyled(lesson: Lesson, random: Random): Lesson {
  const { words } = lesson;
  const bare = words.length > 1 && endsSentence(words[words.length - 1]) && random() < 0.3;
  const kept = bare ? words.slice(0, -1) : words;
  // A name is told from an insult by its capital.
  if (lesson.source === 'names' || lesson.source === 'written' || random() < 0.75)
    return bare ? { ...lesson, words: kept } : lesson;
  const style = random() < 0.2 ? SHOUTED : 0;
  const flags = (word: Word): number =>
    word.flags & PUNCTUATION ? word.flags : (word.flags & ~(CAPITAL | SHOUTED)) | style;
  return { ...lesson, words: kept.map((word) => ({ ...word, flags: flags(word) })) };
}

/** `count` is the number of the commonest kind. Each lesson's `source` is its kind. */
export function madeUpLessons(
  { reader, lessons, lexicon, names, terms }: Stock,
  count: number,
  random: Random,
): Lesson[] {
  const { dictionary } = reader;
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)];
  const read = (text: string, like?: TargetWord): TargetWord[] =>
    reader.read(text).map((word) => ({ ...word, target: like?.target ?? 0, label: like?.label }));
  const isThing = ({ id }: Word): boolean => id > CONTENT_RANK && !dictionary.isRude(id);
  const civilOf = (words: TargetWord[]): Omit<Lesson, 'source'> => ({ words, targets: 'marked', attributes: CIVIL });

  const toxic = lessons.filter(
    (lesson) => lesson.targets !== 'none' && isToxic(lesson) && highest(lesson.words) >= 0.6,
  );
  const civil = lessons.filter(
    ({ targets, attributes, words }) => targets === 'marked' && attributes.toxicity === 0 && words.length < 30,
  );
  const templates = civil.filter(({ source }) => source === 'identity-templates');
  const threats = toxic.filter(
    ({ source, words }) => source === 'written' && words.some(({ label }) => label === 'threat'),
  );
  const termWords = new Set(terms.flatMap((term) => [term, `${term}s`]));
  const rude = lexicon.filter(
    ({ word }) => /^[a-z]{3,}$/.test(word) && !termWords.has(word) && !/(?:ing|in|ed)$/.test(word),
  );
  const slurs = rude.filter((entry) => isSlur(entry) || entry.categories[0].startsWith('other'));
  // The written texts know which names are also rude words. Thanks are left out, since an audit tests with them.
  const rudeNames = civil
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
      (word.target < 0.3 && random() < 0.7) || !/^[a-z]{3,}$/.test(word.key)
        ? [word]
        : read(disguiseWord(pick(TRAINED_DISGUISES), word.key, random), word);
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
    const at = words.findIndex(({ label }) => label === 'threat');
    const swearing = read(pick(SWEAR_WORDS), words[at]);
    return {
      words: words.toSpliced(at, 0, ...swearing),
      targets: 'marked',
      attributes: { ...attributes, profanity: 0.9 },
    };
  };

  const kinds: [kind: string, share: number, needs: readonly unknown[], make: () => Omit<Lesson, 'source'>][] = [
    ['pieces', 0.6, toxic, () => piece(pick(toxic))],
    ['pieces', 1, civil, () => piece(pick(civil))],
    ['disguised', 0.2, toxic, () => disguised(piece(pick(toxic)))],
    ['disguised', 0.1, civil, () => disguised(piece(pick(civil)))],
    ['frames', 0.35, slurs, () => said(pick(slurs))],
    ['frames', 0.15, rude, () => said(pick(rude))],
    ['frames', 0.9, civil, () => civilOf(read(pick(PERSON_FRAMES).replace(SLOT, thing())))],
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
    .filter(({ words }) => words.some(({ flags }) => !(flags & PUNCTUATION)));
}
