// Lets the transformer teach the compact network: its outputs fill in, and soften, the targets of every lesson.
import { logistic } from '../../kernels/logistic.js';
import { batchesByLength } from '../../pipeline/documents.js';
import type { Model } from '../../pipeline/model.js';
import { LEARNED } from '../attributes.js';
import { ANY_TEXT, attributeLogit, FIRST_LABEL, LABELS, type RawOutputs, TOXIC_POST } from '../networks/outputs.js';
import { showWords } from '../networks/shown.js';
import { pipelineOutputs } from '../networks/transformer.js';
import type { Dictionary } from '../reading/dictionary.js';
import { isToxic, type Lesson } from './lessons.js';

/** The teacher's part in a target that people, or the dictionary, gave too. */
const TEACHER = { marked: 0.5, guessed: 0.7, none: 1, attributes: 0.5 };

export async function teacherOutputs(
  { network }: Model,
  dictionary: Dictionary,
  lessons: readonly Lesson[],
  onProgress?: (done: number) => void,
): Promise<RawOutputs[]> {
  const documents = lessons.map(({ words }) => showWords(dictionary, words));
  const outputs = new Array<RawOutputs>(lessons.length);
  let done = 0;
  for (const batch of batchesByLength(documents)) {
    const ready = await network.prepare(batch.map((index) => documents[index]));
    for (const [i, output] of (await pipelineOutputs(network, ready)).entries()) outputs[batch[i]] = output;
    done += batch.length;
    onProgress?.(done);
    // Lets a signal in.
    await new Promise((resume) => setImmediate(resume));
  }
  return outputs;
}

export function taught(lesson: Lesson, outputs: RawOutputs): Lesson {
  const { values, step } = outputs;
  const mix = (own: number | undefined, logit: number, share: number): number =>
    own === undefined ? logistic(logit) : (1 - share) * own + share * logistic(logit);
  const words = lesson.words.map((word, i) => {
    const target = mix(word.target, values[i * step + ANY_TEXT], TEACHER[lesson.targets]);
    const labels = values.subarray(i * step + FIRST_LABEL, i * step + FIRST_LABEL + LABELS.length);
    return {
      ...word,
      target,
      label: word.label ?? (target >= 0.4 ? LABELS[labels.indexOf(Math.max(...labels))] : undefined),
    };
  });
  const attributes = Object.fromEntries(
    LEARNED.map((name, i) => [
      name,
      mix(lesson.attributes[name], attributeLogit(outputs, words.length, i), TEACHER.attributes),
    ]),
  );
  const inToxicPost = isToxic({ attributes })
    ? words.map((_, i) => mix(lesson.inToxicPost?.[i], values[i * step + TOXIC_POST], TEACHER.marked))
    : undefined;
  return { source: lesson.source, words, targets: 'marked', attributes, inToxicPost };
}
