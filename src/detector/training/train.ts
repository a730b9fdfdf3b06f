// Makes detectors like the shipped ones, from the corpus.
import type { Backend } from '../../backends/backend.js';
import { seededRandom } from '../../kernels/random.js';
import type { Model } from '../../pipeline/model.js';
import type { CheckpointStore } from '../../pipeline/training/checkpoint.js';
import type { TrainingEvent } from '../../pipeline/training/events.js';
import type { WordVectors } from '../../steps/encoders/word-vectors.js';
import { rawNetwork } from '../any.js';
import type { DetectorModel } from '../format.js';
import { Reader } from '../reading/reader.js';
import { calibrateDetector } from './calibrate.js';
import type { CorpusText } from './corpus/types.js';
import type { DetectorData } from './data.js';
import { taught, teacherOutputs } from './distill.js';
import { fitCompact, priorsOf } from './fit-compact.js';
import { sampleOf, TRANSFORMER_SETTINGS, untrainedTransformer } from './fit-transformer.js';
import { exampleOf } from './heads.js';
import { type Lesson, lessonsOf, listedIn } from './lessons.js';
import { madeUpLessons, restyled } from './made-up.js';
import { buildVocabulary } from './vocabulary.js';

/** How often the compact network meets a lesson of these sources in an epoch. They are few, or alone of their kind. */
const REPEATS: Record<string, number> = { own: 6, written: 6, rated: 3 };
/** Made-up lessons of the commonest kind, for each network. A small corpus gets a fifth of its own number at most. */
const MADE_UP = { transformer: 20_000, compact: 30_000 };
/** The transformer's share in the accurate detector's logits. */
const TRANSFORMER_SHARE = 0.75;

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
  /** With it, an accurate detector is made too, and teaches the fast one. `sample` scales what it is trained on. */
  encoder?: { model: string; backend: Backend; sample: number; checkpoints?: CheckpointStore };
}

export const repeated = (lessons: readonly Lesson[]): Lesson[] =>
  lessons.flatMap((lesson) => Array<Lesson>(REPEATS[lesson.source] ?? 1).fill(lesson));

export async function trainDetectors(
  data: DetectorData,
  own: readonly CorpusText[],
  { epochs, seed, pretrained, encoder, onStage, onProgress }: DetectorOptions,
): Promise<{ fast: DetectorModel; accurate?: DetectorModel }> {
  const { lexicon, names, terms } = data;
  const texts = [...data.train, ...own];
  onStage('Choosing the words');
  const vocabulary = buildVocabulary({
    texts,
    lexicon,
    names,
    pretrained: pretrained?.words,
    terms: terms.flatMap((term) => term.split(' ')),
  });
  const { dictionary } = vocabulary;
  const [reader, listed] = [new Reader(dictionary), listedIn(dictionary, lexicon)];
  const read = (rows: readonly CorpusText[]): Lesson[] => rows.flatMap((row) => lessonsOf(reader, listed, row));
  let lessons = read(texts);
  const stock = { reader, lessons, lexicon, names, terms };
  const random = seededRandom(seed);
  const madeUp = (count: number): Lesson[] => madeUpLessons(stock, Math.min(count, lessons.length / 5), random);

  let teacher: Model | undefined;
  if (encoder) {
    onStage('Fine-tuning the transformer');
    const sample = sampleOf([...lessons, ...madeUp(MADE_UP.transformer)], encoder.sample, random);
    teacher = await untrainedTransformer(encoder.model, encoder.backend);
    const examples = sample.map((lesson) => exampleOf(dictionary, restyled(lesson, random)));
    await teacher.train(examples, { ...TRANSFORMER_SETTINGS, seed, checkpoints: encoder.checkpoints, onProgress });
    onStage('Asking the transformer about every text');
    const total = lessons.length;
    const outputs = await teacherOutputs(teacher, dictionary, lessons, (done) =>
      onProgress?.({ type: 'prepare', done, total }),
    );
    // These two are there to correct what the public data teaches, so they keep their own targets.
    lessons = lessons.map((lesson, i) =>
      ['own', 'written'].includes(lesson.source) ? lesson : taught(lesson, outputs[i]),
    );
  }

  onStage('Training the compact network');
  const all = [...repeated(lessons), ...madeUp(MADE_UP.compact)];
  const styled = all.map((lesson) => restyled(lesson, random));
  const { weights: compact } = await fitCompact(dictionary, priorsOf(vocabulary, pretrained), styled, {
    epochs,
    seed,
    onProgress,
  });

  onStage('Calibrating');
  const dev = { ...data.dev, lessons: read(data.dev.texts) };
  const calibrated = (transformer?: DetectorModel['transformer']): DetectorModel => {
    const networks = { dictionary, compact, transformer };
    return { ...networks, ...calibrateDetector(dictionary, rawNetwork(networks), dev) };
  };
  return {
    fast: calibrated(),
    accurate: teacher && calibrated({ files: teacher.save({ precision: 'int8' }), share: TRANSFORMER_SHARE }),
  };
}
