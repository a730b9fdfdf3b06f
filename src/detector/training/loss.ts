// What a detector minimises: cross-entropy against the raters' share, and against their labels.
import { ANY_TEXT, FIRST_LABEL, LABELS, TOXIC_POST } from '../network.js';
import { PUNCTUATION } from '../word.js';
import type { Passage, TargetWord } from './samples.js';

/** Three raters' types in four are "insult", so a vote for another says more. */
const LABEL_WEIGHTS = [0.3, 0.38, 0.5, 0.35, 0.3];

/** One word's loss. Writes its gradient by the outputs, which start at `at`. */
export function wordLoss(
  word: TargetWord,
  passage: Passage,
  outputs: Float32Array,
  slopes: Float32Array,
  at: number,
): number {
  const { target, votes, flags } = word;
  if (flags & PUNCTUATION) return 0;
  let loss = 0;
  for (let output = ANY_TEXT; output <= (passage.toxicPost ? TOXIC_POST : ANY_TEXT); output++) {
    const logit = outputs[at + output];
    const odds = Math.exp(-Math.abs(logit));
    loss += passage.weight * (Math.max(logit, 0) + Math.log1p(odds) - target * logit);
    slopes[at + output] = passage.weight * ((logit > 0 ? 1 : odds) / (1 + odds) - target);
  }
  if (!votes) return loss;
  const logits = LABELS.map((_, label) => outputs[at + FIRST_LABEL + label]);
  const top = Math.max(...logits);
  const partition = top + Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit - top), 0));
  const weights = votes.map((count, label) => count * LABEL_WEIGHTS[label] * passage.weight);
  const all = weights.reduce((a, b) => a + b);
  logits.forEach((logit, label) => {
    loss += weights[label] * (partition - logit);
    slopes[at + FIRST_LABEL + label] = all * Math.exp(logit - partition) - weights[label];
  });
  return loss;
}
