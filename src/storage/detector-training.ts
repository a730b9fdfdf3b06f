// Trains detectors from the public data, and keeps on disk their teachers' outputs and their own progress.
import { join } from 'node:path';
import type { Backend } from '../backends/backend.js';
import { fileAccess } from '../common/file-access.js';
import { checksum } from '../common/seal.js';
import { loadDetectorModel } from '../detector/format.js';
import { showWords } from '../detector/networks/shown.js';
import type { Word } from '../detector/reading/word.js';
import type { CorpusText } from '../detector/training/corpus/types.js';
import { readDetectorData } from '../detector/training/data.js';
import type { Teachers, TextTeacher } from '../detector/training/teachers.js';
import { type DetectorOptions, type Progress, trainDetectors } from '../detector/training/train.js';
import { ensemble } from '../pipeline/ensemble.js';
import type { Predictor } from '../pipeline/model.js';
import { readWordVectors } from '../steps/encoders/word-vectors.js';
import { checkpointFolder } from './checkpoint-folder.js';
import { holdsDetector } from './detector-folder.js';
import { checkpointsIn, outputsIn } from './detector-run.js';
import { detectorFiles } from './open.js';
import { remembered, rememberedModel } from './remembered.js';
import { isTextClassifier, loadTextClassifier } from './text-classifier.js';

export async function openTeachers(names: readonly string[], cache: string, backend: Backend): Promise<Teachers> {
  const words: Predictor[] = [];
  const texts: TextTeacher[] = [];
  let transformer: Teachers['transformer'];
  for (const name of names) {
    const detector =
      name === 'accurate' || holdsDetector(name) ? loadDetectorModel(await detectorFiles(name)) : undefined;
    if (detector?.transformer && detector.languages.length > 1) transformer = { files: detector.transformer, backend };
    else if (await isTextClassifier(name)) {
      const { id, classify } = await loadTextClassifier(name, backend);
      texts.push(await remembered(cache, id, classify, (text: string) => text));
    } else words.push(await rememberedModel(name, cache));
  }
  return { words: words.length > 0 ? ensemble(words) : undefined, texts, transformer };
}

export const trainingMemory = (folder: string): NonNullable<DetectorOptions['memory']> => ({
  checkpoints: (network) => checkpointFolder(join(checkpointsIn(folder), network)),
  remember: (ask, transformer, dictionary) =>
    remembered(outputsIn(folder), `${Object.values(transformer).map(checksum)}`, ask, (words: readonly Word[]) =>
      JSON.stringify(showWords(dictionary, words).tokens.map(({ text, start }) => [text, start])),
    ),
});

/** Words read from the top of a vector file. The rare ones only tell words from disguises. */
const VECTOR_WORDS = 400_000;

interface Recipe extends Progress, Pick<DetectorOptions, 'epochs' | 'seed'> {
  /** The folder of public data. */
  data: string;
  vectors?: string;
  encoder?: string;
  /** In percent. */
  sample: number;
  teachers?: string[];
  /** Opened only if a transformer runs. */
  backend(): Promise<Backend>;
}

/** A run that was stopped in this folder goes on. */
export async function trainDetectorsIn(
  folder: string,
  own: readonly CorpusText[],
  { data, vectors, encoder: model, sample, teachers: names, backend, ...options }: Recipe,
): ReturnType<typeof trainDetectors> {
  const reading = { source: vectors, maxWords: VECTOR_WORDS, lowercase: true, normalize: true };
  const pretrained = vectors ? await readWordVectors(fileAccess.lines(vectors), reading) : undefined;
  const encoder = model ? { model, backend: await backend(), sample: sample / 100 } : undefined;
  const teachers = names && (await openTeachers(names, outputsIn(folder), encoder?.backend ?? (await backend())));
  options.onStage('Reading the data');
  const memory = trainingMemory(folder);
  return trainDetectors(await readDetectorData(data), own, { pretrained, encoder, teachers, memory, ...options });
}
