// What each network is trained on: which lessons, how often, and with how many made-up ones and drills.
import { type Random, seededRandom, shuffle } from '../../kernels/random.js';
import type { TrainingExample } from '../../pipeline/training/data.js';
import { isToxic } from './corpus/types.js';
import { drills, type Shares } from './drills.js';
import { exampleOf, packed } from './examples.js';
import { type Lesson, lessonsOf } from './lessons.js';
import { type Bareness, madeUpLessons, restyled, type Stock } from './made-up.js';
import { withOaths, withoutClaims, withSureThreats } from './relabel.js';
import { surrounded } from './surroundings.js';
import { basicTexts } from './written/index.js';

/** How often each network meets a lesson of these sources in an epoch. They are few, or alone of their kind. */
const REPEATS: Record<'transformer' | 'compact', Record<string, number>> = {
  transformer: { own: 2, written: 2 },
  compact: { own: 6, written: 5, rated: 5, 'wikipedia-talk': 3 },
};
/** Scales the made-up lessons of each network. A small corpus gets a tenth of its own number at most. */
const MADE_UP = { transformer: 3000, compact: 12_000 };
/** Where drills are mixed in, more of the texts run on without their punctuation. */
const BARE = {
  first: { all: 0.08, end: 0.35 },
  second: { all: 0.22, end: 0.55, gain: 0.25 },
  compact: { all: 0.4, end: 0.55, gain: 0.2 },
};
const DRILLS: Record<'second' | 'names' | 'compact', Shares> = {
  names: { greeted: 700, addressed: 150, cluttered: 150 },
  second: {
    homographs: 50,
    groups: 230,
    brief: 40,
    diluted: 170,
    civil: 50,
    mistyped: 100,
    addressed: 80,
    cluttered: 70,
    misspelt: 140,
    joined: 70,
  },
  compact: {
    homographs: 60,
    groups: 180,
    brief: 25,
    diluted: 320,
    addressed: 45,
    cluttered: 40,
    misspelt: 140,
    joined: 70,
    disarmed: 70,
    dated: 50,
  },
};
/** Beside new texts, the transformer's second pass has drills, and this many lessons of each kind from the first again. */
const SECOND_PASS = { drills: 17_000, again: { posts: 7000, english: 13_000, foreign: 8000, others: 4000 } };
/** Drills in brief abuse make a subword model suspect every rare word, so a short last pass shows it people's names. */
const NAMES_PASS = { drills: 1500, madeUp: 1200, again: 3200 };
/** For each lesson of the compact network: its drills, and its packs of a lesson amid other text. */
const PER_LESSON = { drills: 0.6, surrounded: 0.2 };

const repeatsOf = (network: keyof typeof REPEATS, { source, language }: Lesson): number =>
  language && network === 'compact' ? 1 : (REPEATS[network][source] ?? 1);

const kindOf = ({ toxicPost, source, language }: Lesson): keyof typeof SECOND_PASS.again =>
  toxicPost ? 'posts' : !['own', 'written'].includes(source) ? 'others' : language ? 'foreign' : 'english';

const examplesOf = ({ reader }: Stock, lessons: Lesson[], bare: Bareness, random: Random): TrainingExample[] =>
  packed(
    lessons.map((lesson) => restyled(lesson, reader, random, bare)),
    random,
  ).map((pack) => exampleOf(reader.dictionary, pack));

const expanded = (network: keyof typeof REPEATS, stock: Stock, scale: number, random: Random): Lesson[] => [
  ...stock.lessons.flatMap((lesson) => Array<Lesson>(repeatsOf(network, lesson)).fill(lesson)),
  ...madeUpLessons(stock, Math.min(scale * MADE_UP[network], stock.lessons.length / 10), random),
];

/** The passes, by the names of their checkpoints. `fresh` joins in the second, and `scale` is the sample's size. */
export function transformerPasses(
  stock: Stock,
  fresh: readonly Lesson[],
  scale: number,
  seed: number,
): Record<string, TrainingExample[]> {
  const { lessons } = stock;
  const [random, later, last] = [1, 3, 4].map((stream) => seededRandom(seed, stream));
  const again = Object.entries(SECOND_PASS.again).flatMap(([kind, count]) =>
    shuffle(
      lessons.filter((lesson) => kindOf(lesson) === kind),
      later,
    ).slice(0, Math.ceil(scale * count)),
  );
  const second = [...fresh, ...again, ...drills(stock, DRILLS.second, scale * SECOND_PASS.drills, later)];
  const names = [
    ...drills(stock, DRILLS.names, scale * NAMES_PASS.drills, last),
    ...madeUpLessons(stock, scale * NAMES_PASS.madeUp, last).filter(({ source }) =>
      ['names', 'terms'].includes(source),
    ),
    ...shuffle([...second], last).slice(0, Math.ceil(scale * NAMES_PASS.again)),
  ];
  return {
    transformer: examplesOf(stock, expanded('transformer', stock, scale, random), BARE.first, random),
    second: examplesOf(stock, second.map(withOaths), BARE.second, later),
    names: examplesOf(stock, names.map(withOaths), BARE.second, last),
  };
}

export function compactExamples(stock: Stock, seed: number): TrainingExample[] {
  const { reader } = stock;
  const basics = basicTexts().flatMap((row) => lessonsOf(reader, new Map(), row));
  const known = [...stock.lessons, ...basics, ...basics].map((lesson) =>
    withoutClaims(withSureThreats(withOaths(lesson)), reader),
  );
  // It must know harmless words of other languages that look like rude English ones, and those are in Latin letters.
  // Their abuse would teach it that a word which it does not know is rude.
  const lessons = known.filter(
    (lesson) => !lesson.language || (!isToxic(lesson) && lesson.words.some(({ key }) => /^[a-z]{2}/.test(key))),
  );
  const random = seededRandom(seed, 2);
  const all = [
    ...expanded('compact', { ...stock, lessons }, 1, random),
    ...drills({ ...stock, lessons: known }, DRILLS.compact, PER_LESSON.drills * lessons.length, random),
  ];
  const amid = surrounded({ ...stock, lessons: known }, PER_LESSON.surrounded * lessons.length, random);
  return [
    ...examplesOf(stock, all, BARE.compact, random),
    ...amid.map((lesson) => exampleOf(reader.dictionary, [lesson])),
  ];
}
