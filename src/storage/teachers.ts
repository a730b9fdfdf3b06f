// Opens the teachers of a detector by name. Their outputs are kept in a folder, since they take long.
import type { Backend } from '../backends/backend.js';
import type { Teachers, TextTeacher } from '../detector/training/teachers.js';
import { textOf } from '../pipeline/documents.js';
import { ensemble } from '../pipeline/ensemble.js';
import type { Predictor } from '../pipeline/model.js';
import { remembered, rememberedModel } from './remembered.js';
import { isTextClassifier, loadTextClassifier } from './text-classifier.js';

export async function openTeachers(names: readonly string[], cache: string, backend: Backend): Promise<Teachers> {
  const words: Predictor[] = [];
  const texts: TextTeacher[] = [];
  for (const name of names) {
    if (await isTextClassifier(name)) {
      const { id, classify } = await loadTextClassifier(name, backend);
      texts.push(await remembered(cache, id, (inputs) => classify(inputs.map(textOf))));
    } else words.push(await rememberedModel(name, cache));
  }
  return { words: words.length > 0 ? ensemble(words) : undefined, texts };
}
