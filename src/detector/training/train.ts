// Makes detectors like the shipped ones, from the corpus.
import type { Backend } from '../../backends/backend.js';
import type { Files } from '../../common/bytes.js';
import type { CheckpointStore } from '../../pipeline/training/checkpoint.js';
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
import { compactExamples, transformerPasses } from './curriculum.js';
import type { DetectorData } from './data.js';
import { type Asker, askerOf, taught } from './distill.js';
import { fitCompact, priorsOf } from './fit-compact.js';
import { fitTransformer } from './fit-transformer.js';
import { type Lesson, lessonsOf, listedIn } from './lessons.js';
import type { Stock } from './made-up.js';
import { sampleOf, secondSampleOf } from './sampling.js';
import { type Teachers, withTeachers } from './teachers.js';
import { buildVocabulary } from './vocabulary.js';
import { LANGUAGES } from './written/index.js';

/** The most words of a text that the transformer is asked about. */
const LONGEST_TAUGHT = 60;
/** The most characters of a text outside the sample that the compact network learns from. */
const LONGEST_UNSAMPLED = 300;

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
  const stockOf = (lessons: Lesson[]): Stock => ({ reader, lessons, lexicon, names, terms });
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

  const askerFor = async (files: Files, backend: Backend): Promise<Asker> => {
    const direct = askerOf(transformerNetwork(openTransformer(files, backend).network, dictionary));
    return (await memory?.remember(direct, files, dictionary)) ?? direct;
  };
  let { transformer } = teachers;
  let accurate: DetectorModel | undefined;
  if (encoder) {
    onStage('Fine-tuning the transformer');
    const fresh = read(secondSampleOf(left, encoder.sample));
    const passes = Object.entries(transformerPasses(stockOf(sample), fresh, encoder.sample, seed)).map(
      ([name, examples]) => ({ examples, options: { seed, onProgress, checkpoints: memory?.checkpoints(name) } }),
    );
    const files = await fitTransformer(encoder, passes, LANGUAGES);
    transformer = { files, backend: encoder.backend };
    onStage('Calibrating the accurate detector');
    accurate = { ...(await calibrated(await askerFor(files, encoder.backend), LANGUAGES)), transformer: files };
  }

  if (transformer) {
    const ask = await askerFor(transformer.files, transformer.backend);
    onStage('Asking the transformer about the English texts');
    // Written and own labels are there to correct it. A post's few raters are noisy, so it evens them out.
    const wantsTeacher = ({ language, source, words }: Lesson): boolean =>
      !language && words.length <= LONGEST_TAUGHT && !['own', 'written'].includes(source);
    sample = [...sample.filter((lesson) => !wantsTeacher(lesson)), ...(await taught(sample.filter(wantsTeacher), ask))];
  }

  onStage('Training the compact network');
  const rest = read(left.filter((row) => !row.language && (row.toxicPost || row.text.length <= LONGEST_UNSAMPLED)));
  const examples = compactExamples(stockOf([...sample, ...rest]), seed);
  const options = { epochs, seed, onProgress, checkpoints: memory?.checkpoints('compact') };
  const compact = await fitCompact(priorsOf(vocabulary, pretrained), examples, options);
  onStage('Calibrating the fast detector');
  return { fast: { ...(await calibrated(askerOf(compactNetwork(compact)), ['en'])), compact }, accurate };
}
