// The head of both detectors: a logit for each word and output. A text's label teaches its highest words.
import * as v from 'valibot';
import { compute } from '../../backends/backend.js';
import { concat, gather, linear, reshape } from '../../backends/ops.js';
import { parseOptions, size } from '../../common/schema.js';
import { joinMarked } from '../../decoding/mark.js';
import { logistic } from '../../kernels/logistic.js';
import type { Span } from '../../spans/types.js';
import { normal } from '../../steps/init.js';
import type { Decoder, Head } from '../../steps/types.js';
import { isScored } from '../reading/word.js';
import { type Logits, MARK, OUTPUTS } from './outputs.js';
import type { ShownWord } from './shown.js';

/** In the order of `OUTPUTS`: what a word's chances should be, and how much each counts. A weight of 0 teaches nothing. */
export interface WordTargets {
  chances: ArrayLike<number>;
  weights: ArrayLike<number>;
}

/** Says that the highest word of a range has the chance `score` for the output that `label` names. */
export type Peak = Required<Pick<Span, 'start' | 'end' | 'label' | 'score'>> & { weight: number };

interface Target {
  words: (WordTargets | undefined)[];
  peaks: (Peak & { output: number; words: number[] })[];
}

/** The highest logit is stood in for by a mean under the softmax of this many times the logits, so that all words learn. */
const SHARPNESS = 2;
/** What the loss of an earlier layer's outputs counts for. */
const EARLY_WEIGHT = 0.3;
/** Few words are toxic. */
const FIRST_BIAS = -2;

const crossEntropy = (logit: number, chance: number): number =>
  Math.max(logit, 0) + Math.log1p(Math.exp(-Math.abs(logit))) - chance * logit;

/** One text's loss under one layer's outputs, where a word's start every `step` values. It adds to `gradient`. */
function lossOf(logits: Float32Array, gradient: Float32Array, step: number, share: number, target: Target): number {
  let loss = 0;
  for (const [word, wanted] of target.words.entries()) {
    for (let output = 0, at = word * step; wanted && output < OUTPUTS.length; output++, at++) {
      const weight = share * wanted.weights[output];
      if (weight === 0) continue;
      loss += weight * crossEntropy(logits[at], wanted.chances[output]);
      gradient[at] += weight * (logistic(logits[at]) - wanted.chances[output]);
    }
  }
  for (const { words, output, score, weight } of target.peaks) {
    const own = words.map((word) => logits[word * step + output]);
    const top = Math.max(...own);
    const shares = own.map((logit) => Math.exp(SHARPNESS * (logit - top)));
    const total = shares.reduce((a, b) => a + b);
    const peak = own.reduce((sum, logit, i) => sum + logit * shares[i], 0) / total;
    loss += share * weight * crossEntropy(peak, score);
    const slope = (share * weight * (logistic(peak) - score)) / total;
    for (const [i, word] of words.entries())
      gradient[word * step + output] += slope * shares[i] * (1 + SHARPNESS * (own[i] - peak));
  }
  return loss;
}

export const markDecoder = (): Decoder<Logits> => ({
  name: 'mark-decoder',
  reads: 'word-logits',
  decode({ values, step }, { tokens }) {
    const words = tokens.map(({ start, end }, i) => ({ start, end, score: logistic(values[i * step + MARK]) }));
    return joinMarked(
      words,
      words.map(({ score }) => score >= 0.5),
    );
  },
});

/**
 * An example's spans are `Peak`s, and its tokens are shown words that may have `targets`. With several `layers` side by
 * side in its input, each has outputs of its own. The last layer's come first, and are the detector's.
 */
export function wordHead(options: { layers?: number } = {}): Head<Target, Logits> {
  const config = parseOptions('wordHead', v.strictObject({ layers: v.optional(size, 1) }), options);
  const { layers } = config;
  const step = layers * OUTPUTS.length;
  return {
    name: 'word-head',
    config,
    requires: 'ops',
    output: 'word-logits',
    decoder: markDecoder(),
    create({ backend, parameter, inputWidth }) {
      const width = inputWidth / layers;
      const maps = Array.from({ length: layers }, (_, depth) => ({
        weight: parameter(`${depth}.weight`, [OUTPUTS.length, width], { init: normal(0.02) }),
        bias: parameter(`${depth}.bias`, [OUTPUTS.length], { init: () => FIRST_BIAS }),
      }));
      return {
        target(document, [{ spans }]) {
          const tokens = document.tokens as (ShownWord & { targets?: WordTargets })[];
          const scored = [...tokens.keys()].filter((i) => isScored(tokens[i]));
          const peaks = (spans as Peak[]).map((peak) => ({
            ...peak,
            output: OUTPUTS.indexOf(peak.label as 'mark'),
            words: scored.filter((i) => tokens[i].start >= peak.start && tokens[i].end <= peak.end),
          }));
          return {
            words: tokens.map((token) => (isScored(token) ? token.targets : undefined)),
            peaks: peaks.filter(({ words }) => words.length > 0),
          };
        },
        forward: ({ input }) =>
          compute(backend, [input], (tape, [x]) =>
            concat(
              maps.map(({ weight, bias }, depth) => {
                const rows = new Int32Array(x.rows).map((_, word) => (word + 1) * layers - 1 - depth);
                return linear(layers > 1 ? gather(reshape(x, width), rows) : x, weight.on(tape), bias.on(tape), true);
              }),
            ),
          ),
        loss({ data }, lengths, targets) {
          const gradient = new Float32Array(data.length);
          let [loss, first] = [0, 0];
          for (const [text, target] of targets.entries()) {
            for (let depth = 0, at = first; depth < layers; depth++, at += OUTPUTS.length)
              loss += lossOf(data.subarray(at), gradient.subarray(at), step, depth > 0 ? EARLY_WEIGHT : 1, target);
            first += lengths[text] * step;
          }
          return { loss, gradient };
        },
        outputs({ data }, lengths) {
          let end = 0;
          return lengths.map((length) => {
            end += length * step;
            return { values: data.subarray(end - length * step, end), step };
          });
        },
      };
    },
  };
}
