// What each network is trained on: which lessons, how often, and with how many made-up ones and drills.
import { type Random, seededRandom, shuffle } from '../../kernels/random.js';
import type { TrainingExample } from '../../pipeline/training/data.js';
import { isToxic } from './corpus/types.js';
import { drills, withOaths, withoutClaims } from './drills.js';
import { exampleOf, packed } from './examples.js';
import type { Lesson } from './lessons.js';
import { type Bareness, madeUpLessons, restyled, type Stock } from './made-up.js';

/** How often each network meets a lesson of these sources in an epoch. They are few, or alone of their kind. */
const REPEATS: Record<'transformer' | 'compact', Record<string, number>> = {
  transformer: { own: 2, written: 2 },
  compact: { own: 6, written: 5, rated: 5, 'wikipedia-talk': 2 },
};
/** Scales the made-up lessons of each network. A small corpus gets a tenth of its own number at most. */
const MADE_UP = { transformer: 3000, compact: 12_000 };
/** Where drills are mixed in, more of the texts run on without their punctuation. */
const BARE = { usual: { all: 0.08, end: 0.35 }, often: { all: 0.22, end: 0.55, gain: 0.25 } };
/** Beside new texts, the transformer's second pass has drills, and this many lessons of each kind from the first again. */
const SECOND_PASS = { drills: 17_000, again: { posts: 7000, english: 13_000, foreign: 8000, others: 4000 } };
/** The compact network's drills for each lesson. */
const DRILLED = 0.4;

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

/** Two passes, by the names of their checkpoints. `fresh` joins in the second, and `scale` is the sample's size. */
export function transformerPasses(
  stock: Stock,
  fresh: readonly Lesson[],
  scale: number,
  seed: number,
): Record<string, TrainingExample[]> {
  const { lessons, reader } = stock;
  const [random, later] = [1, 3].map((stream) => seededRandom(seed, stream));
  const again = Object.entries(SECOND_PASS.again).flatMap(([kind, count]) =>
    shuffle(
      lessons.filter((lesson) => kindOf(lesson) === kind),
      later,
    ).slice(0, Math.ceil(scale * count)),
  );
  const second = [...fresh, ...again, ...drills(lessons, reader, scale * SECOND_PASS.drills, later)];
  return {
    transformer: examplesOf(stock, expanded('transformer', stock, scale, random), BARE.usual, random),
    second: examplesOf(stock, second.map(withOaths), BARE.often, later),
  };
}

export function compactExamples(stock: Stock, seed: number): TrainingExample[] {
  const { reader } = stock;
  // It must know harmless words of other languages that look like rude English ones, and those are in Latin letters.
  const latin = stock.lessons
    .filter(({ language, words }) => !language || words.some(({ key }) => /^[a-z]{2}/.test(key)))
    .map((lesson) => withoutClaims(withOaths(lesson), reader));
  // Other languages' abuse would teach it that a word which it does not know is rude.
  const lessons = latin.filter((lesson) => !lesson.language || !isToxic(lesson));
  const random = seededRandom(seed, 2);
  const all = [
    ...expanded('compact', { ...stock, lessons }, 1, random),
    ...drills(latin, reader, DRILLED * lessons.length, random),
  ];
  return examplesOf(stock, all, BARE.often, random);
}
