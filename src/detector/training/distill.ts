// Lets one network teach another: its outputs fill in, and soften, the targets of every word.
import { logistic } from '../../kernels/logistic.js';
import { type Network, OUTPUTS } from '../networks/outputs.js';
import type { Word } from '../reading/word.js';
import type { Lesson } from './lessons.js';

/** Gives each passage its words' logits, as [words, OUTPUTS]. */
export type Asker = (passages: readonly (readonly Word[])[]) => Promise<ArrayLike<number>[]>;

export const askerOf =
  (network: Network): Asker =>
  async (passages) =>
    (await network(passages)).map(({ values, step }, i) =>
      Array.from({ length: passages[i].length * OUTPUTS.length }, (_, at) => {
        const logit = values[Math.floor(at / OUTPUTS.length) * step + (at % OUTPUTS.length)];
        return Math.round(1000 * logit) / 1000;
      }),
    );

export async function taught(lessons: readonly Lesson[], ask: Asker): Promise<Lesson[]> {
  const all = await ask(lessons.map(({ words }) => words));
  return lessons.map((lesson, i) => ({
    ...lesson,
    words: lesson.words.map((word, at) => ({
      ...word,
      taught: OUTPUTS.map((_, output) => logistic(all[i][at * OUTPUTS.length + output])),
    })),
  }));
}
