// What the training of a detector keeps on disk: its teachers' outputs, and its own progress.
import { join } from 'node:path';
import type { Backend } from '../backends/backend.js';
import { checksum } from '../common/seal.js';
import { loadDetectorModel } from '../detector/format.js';
import { showWords } from '../detector/networks/shown.js';
import type { Word } from '../detector/reading/word.js';
import type { Teachers, TextTeacher } from '../detector/training/teachers.js';
import type { DetectorOptions } from '../detector/training/train.js';
import { ensemble } from '../pipeline/ensemble.js';
import type { Predictor } from '../pipeline/model.js';
import { checkpointFolder } from './checkpoint-folder.js';
import { holdsDetector } from './detector-folder.js';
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
  checkpoints: (network) => checkpointFolder(join(folder, network)),
  remember: (ask, transformer, dictionary) =>
    remembered(folder, `${Object.values(transformer).map(checksum)}`, ask, (words: readonly Word[]) =>
      JSON.stringify(showWords(dictionary, words).tokens.map(({ text, start }) => [text, start])),
    ),
});
