// The accurate detector's early exit: a plainly civil passage is scored by the outputs of the middle layer.
import { linear } from '../../backends/ops.js';
import type { Node } from '../../backends/tape.js';
import { ToxspanError } from '../../common/errors.js';
import type { Network as Pipeline, Ready } from '../../pipeline/network.js';
import type { Plan } from '../../preprocess/subwords/windows.js';
import { withExit } from '../../steps/encoders/transformer/early-exit.js';
import { isScored, type Word } from '../reading/word.js';
import { type Logits, MARK_IN_TOXIC_POST, OUTPUTS } from './outputs.js';

/** The passage's highest logit for a mark or an attribute. */
function highestLogit({ values, step }: Logits, words: readonly Word[]): number {
  let most = -Infinity;
  for (const [at, word] of words.entries()) {
    for (let output = 0; isScored(word) && output < OUTPUTS.length; output++)
      if (output !== MARK_IN_TOXIC_POST) most = Math.max(most, values[at * step + output]);
  }
  return most;
}

/** The middle layer's outputs, which follow the last one's, if they are all below the bound. Else the last one's. */
export function chosenLogits(logits: Logits, words: readonly Word[], below?: number): Logits {
  const early = { values: logits.values.subarray(OUTPUTS.length), step: logits.step };
  return below !== undefined && highestLogit(early, words) < below ? early : logits;
}

/** Returns a function that lets the encoder skip its upper layers, where `chosenLogits` will not need them. */
export function exitAt({ parameters }: Pipeline, below: number): (ready: Ready, words: readonly Word[]) => Ready {
  const [weight, bias] = ['weight', 'bias'].map((own) => parameters.find(({ name }) => name === `head.1.${own}`));
  if (!weight || !bias) throw new ToxspanError('the detector has exitBelow, but no outputs on an earlier layer');
  const logitsOf = (x: Node): Logits => ({
    values: linear(x, weight.on(x.tape), bias.on(x.tape), true).data,
    step: OUTPUTS.length,
  });
  return ({ document, prepared: [plan] }, words) => ({
    document,
    prepared: [withExit(plan as Plan, (vectors) => highestLogit(logitsOf(vectors), words) < below)],
  });
}
