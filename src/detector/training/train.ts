// Makes detectors like the shipped ones, from the corpus.
import type { Backend } from '../../backends/backend.js';
import type { Files } from '../../common/bytes.js';
import { type Random, seededRandom, shuffle } from '../../kernels/random.js';
import type { CheckpointStore } from '../../pipeline/training/checkpoint.js';
import type { TrainingExample } from '../../pipeline/training/data.js';
import type { TrainingEvent } from '../../pipeline/training/events.js';
import type { WordVectors } from '../../steps/encoders/word-vectors.js';
import { openTransformer } from '../any.js';
import type { DetectorModel } from '../model.js';
import { compactNetwork } from '../networks/compact.js';
import { transformerNetwork } from '../networks/transformer.js';
import type { Dictionary } from '../reading/dictionary.js';
import { Reader } from '../reading/reader.js';
import { calibrateDetector } from './calibrate.js';
import { type CorpusText, isToxic } from './corpus/types.js';
import type { DetectorData } from './data.js';
import { type Asker, askerOf, taught } from './distill.js';
import { drills, withOaths, withoutClaims } from './drills.js';
import { exampleOf, packed } from './examples.js';
import { fitCompact, priorsOf } from './fit-compact.js';
import { fitTransformer } from './fit-transformer.js';
import { type Lesson, lessonsOf, listedIn } from './lessons.js';
import { type Bareness, madeUpLessons, restyled } from './made-up.js';
import { sampleOf, secondSampleOf } from './sampling.js';
import { type Teachers, withTeachers } from './teachers.js';
import { buildVocabulary } from './vocabulary.js';
import { LANGUAGES } from './written/index.js';

/** How often each network meets a lesson of these sources in an epoch. They are few, or alone of their kind. */
const REPEATS: Record<'transformer' | 'compact', Record<string, number>> = {
  transformer: { own: 2, written: 2 },
  compact: { own: 6, written: 7, rated: 4 },
};
/** Scales the made-up lessons of each network. A small corpus gets a tenth of its own number at most. */
const MADE_UP = { transformer: 3000, compact: 12_000 };
/** Where drills are mixed in, more of the texts run on without their punctuation. */
const BARE = { usual: { all: 0.08, end: 0.35 }, often: { all: 0.22, end: 0.55, gain: 0.25 } };
/** Beside new texts, the transformer's second pass has drills, and this many lessons of each kind from the first again. */
const SECOND_PASS = { drills: 17_000, again: { posts: 7000, english: 13_000, foreign: 8000, others: 4000 } };
/** The compact network's drills for each lesson. */
const DRILLED = 0.4;

const kindOf = ({ toxicPost, source, language }: Lesson): keyof typeof SECOND_PASS.again =>
  toxicPost ? 'posts' : !['own', 'written'].includes(source) ? 'others' : language ? 'foreign' : 'english';

/** The most words of a text that the transformer is asked about, and the most characters of one outside the sample. */
const LONGEST = { taught: 25, unsampled: 300 };

const repeatsOf = (network: keyof typeof REPEATS, { source, language }: Lesson): number =>
  language && network === 'compact' ? 1 : (REPEATS[network][source] ?? 1);

export interface Progress {
  /** Says what is under way. */
  onStage(stage: string): void;
  onProgress?(event: TrainingEvent): void;
}

export interface DetectorOptions extends Progress {
  /** Of the compact network. */
  epochs: number;
  seed: number;
  /** Its words join the dictionary, and its vectors say what they mean where the data does not. */
  pretrained?: WordVectors;
  teachers?: Teachers;
  /** With it, an accurate detector is made too, and teaches the fast one. `sample` scales what it is trained on. */
  encoder?: { model: string; backend: Backend; sample: number };
  /** What lets a run that was stopped go on: each network's checkpoints, and the transformer's answers so far. */
  memory?: {
    checkpoints(network: string): CheckpointStore;
    remember(ask: Asker, transformer: Files, dictionary: Dictionary): Promise<Asker>;
  };
}

export async function trainDetectors(
  data: DetectorData,
  own: readonly CorpusText[],
  { epochs, seed, pretrained, teachers = { texts: [] }, encoder, memory, onStage, onProgress }: DetectorOptions,
): Promise<{ fast: DetectorModel; accurate?: DetectorModel }> {
  const { lexicon, names, terms } = data;
  const texts = [...data.train, ...own];
  onStage('Choosing the words');
  const vocabulary = buildVocabulary({
    texts: texts.filter(({ language }) => !language),
    foreign: texts.filter((row) => row.language && !isToxic(row)),
    lexicon,
    names,
    pretrained: pretrained?.words,
    terms: terms.flatMap((term) => term.split(' ')),
  });
  const { dictionary } = vocabulary;
  const [reader, listed] = [new Reader(dictionary), listedIn(dictionary, lexicon)];
  const read = (rows: readonly CorpusText[]): Lesson[] => rows.flatMap((row) => lessonsOf(reader, listed, row));
  const examplesOf = (lessons: Lesson[], bare: Bareness, random: Random): TrainingExample[] =>
    packed(
      lessons.map((lesson) => restyled(lesson, reader, random, bare)),
      random,
    ).map((pack) => exampleOf(dictionary, pack));
  const expanded = (network: keyof typeof REPEATS, lessons: Lesson[], scale: number, random: Random): Lesson[] => [
    ...lessons.flatMap((lesson) => Array<Lesson>(repeatsOf(network, lesson)).fill(lesson)),
    ...madeUpLessons(
      { reader, lessons, lexicon, names, terms },
      Math.min(scale * MADE_UP[network], lessons.length / 10),
      random,
    ),
  ];
  const calibrated = (ask: Asker, languages: readonly string[]): Promise<DetectorModel> => {
    const lessons = read(data.dev.texts.filter(({ language = 'en' }) => languages.includes(language)));
    return calibrateDetector(dictionary, ask, { ...data.dev, lessons }).then((calibration) => ({
      ...calibration,
      dictionary,
      languages,
    }));
  };

  if (teachers.words || teachers.texts.length > 0) onStage('Asking the teachers');
  const chosen = sampleOf(texts, encoder?.sample ?? 1);
  const inSample = new Set(chosen);
  const left = texts.filter((row) => !inSample.has(row));
  let sample = read(await withTeachers(chosen, teachers));

  let { transformer } = teachers;
  if (encoder) {
    onStage('Fine-tuning the transformer');
    const [random, later] = [1, 3].map((stream) => seededRandom(seed, stream));
    const first = examplesOf(expanded('transformer', sample, encoder.sample, random), BARE.usual, random);
    const again = Object.entries(SECOND_PASS.again).flatMap(([kind, count]) =>
      shuffle(
        sample.filter((lesson) => kindOf(lesson) === kind),
        later,
      ).slice(0, Math.ceil(encoder.sample * count)),
    );
    const second = [
      ...read(secondSampleOf(left, encoder.sample)),
      ...again,
      ...drills(sample, reader, encoder.sample * SECOND_PASS.drills, later),
    ];
    const passes = Object.entries({
      transformer: first,
      second: examplesOf(second.map(withOaths), BARE.often, later),
    }).map(([name, examples]) => ({ examples, options: { seed, onProgress, checkpoints: memory?.checkpoints(name) } }));
    transformer = { files: await fitTransformer(encoder, passes, LANGUAGES), backend: encoder.backend };
  }

  let accurate: DetectorModel | undefined;
  if (transformer) {
    const { files, backend } = transformer;
    const direct = askerOf(transformerNetwork(openTransformer(files, backend).network, dictionary));
    const ask = (await memory?.remember(direct, files, dictionary)) ?? direct;
    if (encoder) {
      onStage('Calibrating the accurate detector');
      accurate = { ...(await calibrated(ask, LANGUAGES)), transformer: files };
    }
    onStage('Asking the transformer about the English texts');
    // Marked words say more than the transformer can.
    const wantsTeacher = ({ language, source, words }: Lesson): boolean =>
      !language && words.length <= LONGEST.taught && !['own', 'written', 'rated'].includes(source);
    sample = [...sample.filter((lesson) => !wantsTeacher(lesson)), ...(await taught(sample.filter(wantsTeacher), ask))];
  }

  onStage('Training the compact network');
  const rest = read(left.filter((row) => !row.language && (row.toxicPost || row.text.length <= LONGEST.unsampled)));
  // It must know harmless words of other languages that look like rude English ones, and those are in Latin letters.
  const latin = sample.filter(({ language, words }) => !language || words.some(({ key }) => /^[a-z]{2}/.test(key)));
  const lessons = [...latin, ...rest].map((lesson) => withoutClaims(withOaths(lesson), reader));
  const random = seededRandom(seed, 2);
  const all = [
    ...expanded('compact', lessons, 1, random),
    ...drills(lessons, reader, DRILLED * lessons.length, random),
  ];
  const examples = examplesOf(all, BARE.often, random);
  const options = { epochs, seed, onProgress, checkpoints: memory?.checkpoints('compact') };
  const compact = await fitCompact(priorsOf(vocabulary, pretrained), examples, options);
  onStage('Calibrating the fast detector');
  return { fast: { ...(await calibrated(askerOf(compactNetwork(compact)), ['en'])), compact }, accurate };
}
