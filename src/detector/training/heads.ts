// The heads that both detectors have, and a lesson as the example that teaches them.
import { softSpans } from '../../decoding/soft-spans.js';
import type { PipelineBuilder } from '../../pipeline/builder.js';
import type { TrainingExample } from '../../pipeline/training/data.js';
import type { ScoredSpan } from '../../spans/types.js';
import { softmaxHead } from '../../steps/heads/tagging.js';
import { textHead } from '../../steps/heads/text.js';
import { LEARNED } from '../attributes.js';
import { showWords } from '../networks/shown.js';
import type { Dictionary } from '../reading/dictionary.js';
import type { Lesson } from './lessons.js';

/** Targets are rounded to this many steps, as training costs a pass of the loss for each distinct one. */
const STEPS = 10;

/** SemEval's F1 counts each post once, so a post with a long span must not outweigh many with short ones. */
export const WORD_SETTINGS = { softTargets: true, discountPast: 3 };

/** A word's chance in any text, its chance in a post that is known to be toxic, its label, and the text's attributes. */
export function withHeads(builder: PipelineBuilder): PipelineBuilder {
  const words = softmaxHead({ scheme: 'IO' });
  return builder
    .head(words)
    .heads({ toxicPost: words, label: words, text: textHead({ labels: LEARNED, weight: 2 }) }) as PipelineBuilder;
}

export function exampleOf(
  dictionary: Dictionary,
  { words, targets, inToxicPost, attributes }: Lesson,
): TrainingExample {
  const { text, tokens } = showWords(dictionary, words);
  const soft = (scores: readonly number[]): ScoredSpan[] =>
    softSpans(tokens.map(({ start, end }, i) => ({ start, end, score: Math.round(STEPS * scores[i]) / STEPS })));
  const labelled = tokens.flatMap(({ start, end }, i) => (words[i].label ? { start, end, label: words[i].label } : []));
  return {
    text,
    tokens,
    spans: targets === 'none' ? undefined : soft(words.map(({ target }) => target)),
    targets: {
      toxicPost: inToxicPost && soft(inToxicPost),
      label: labelled.length > 0 ? labelled : undefined,
      text: Object.keys(attributes).length > 0 ? attributes : undefined,
    },
  };
}
