// Makes detectors like the shipped ones, from the corpus.
import type { Backend } from '../../backends/backend.js';
import type { Files } from '../../common/bytes.js';
import { type Random, seededRandom } from '../../kernels/random.js';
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
import { compactLessons, simplified } from './compact-lessons.js';
import { type CorpusText, isToxic } from './corpus/types.js';
import type { DetectorData } from './data.js';
import { type Asker, askerOf, taught } from './distill.js';
import { exampleOf, packed } from './examples.js';
import { fitCompact, priorsOf } from './fit-compact.js';
import { fitTransformer } from './fit-transformer.js';
import { type Lesson, lessonsOf, listedIn } from './lessons.js';
import { madeUpLessons, restyled } from './made-up.js';
import { sampleOf } from './sampling.js';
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
/** The compact network tells sentences apart by their marks, so it must meet more that run on. */
const BARE = { transformer: { all: 0.08, end: 0.35 }, compact: { all: 0.3, end: 0.7 } };

/** The most words of a text that the transformer is asked about, and the most characters of one outside the sample. */
const LONGEST = { taught: 40, unsampled: 300 };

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
  const examplesOf = (
    network: keyof typeof REPEATS,
    lessons: Lesson[],
    scale: number,
    random: Random,
  ): TrainingExample[] => {
    const count = Math.min(scale * MADE_UP[network], lessons.length / 10);
    const repeated = lessons.flatMap((lesson) => Array<Lesson>(repeatsOf(network, lesson)).fill(lesson));
    const more = network === 'compact' ? compactLessons(lessons, reader, random) : [];
    const all = [...repeated, ...more, ...madeUpLessons({ reader, lessons, lexicon, names, terms }, count, random)];
    return packed(
      all.map((lesson) => restyled(lesson, reader, random, BARE[network])),
      random,
    ).map((pack) => exampleOf(dictionary, pack));
  };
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
  let sample = read(await withTeachers(chosen, teachers));

  let { transformer } = teachers;
  if (encoder) {
    onStage('Fine-tuning the transformer');
    const options = { seed, onProgress, checkpoints: memory?.checkpoints('transformer') };
    const examples = examplesOf('transformer', sample, encoder.sample, seededRandom(seed, 1));
    transformer = { files: await fitTransformer(encoder, examples, LANGUAGES, options), backend: encoder.backend };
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
  const inSample = new Set(chosen);
  const rest = read(
    texts.filter(
      (row) => !row.language && !inSample.has(row) && (row.toxicPost || row.text.length <= LONGEST.unsampled),
    ),
  );
  // It must know harmless words of other languages that look like rude English ones, and those are in Latin letters.
  const latin = sample.filter(({ language, words }) => !language || words.some(({ key }) => /^[a-z]{2}/.test(key)));
  const examples = examplesOf(
    'compact',
    [...latin, ...rest].map((lesson) => simplified(lesson, reader)),
    1,
    seededRandom(seed, 2),
  );
  const options = { epochs, seed, onProgress, checkpoints: memory?.checkpoints('compact') };
  const compact = await fitCompact(priorsOf(vocabulary, pretrained), examples, options);
  onStage('Calibrating the fast detector');
  return { fast: { ...(await calibrated(askerOf(compactNetwork(compact)), ['en'])), compact }, accurate };
}
