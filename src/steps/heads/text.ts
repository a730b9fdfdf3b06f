// The head that scores a whole text.

import * as v from 'valibot';
import { compute } from '../../backends/backend.js';
import { linear, mean } from '../../backends/ops.js';
import { quote, ToxspanError } from '../../common/errors.js';
import { amount, parseOptions, probability } from '../../common/schema.js';
import { logistic } from '../../kernels/logistic.js';
import { glorot } from '../init.js';
import type { ScoreHead } from '../types.js';

/** The options of `textHead`. */
export interface TextHeadOptions {
  /** Each gets a probability of its own, so a text may have several or none. */
  labels: readonly string[];
  /** Multiplies the head's loss, which is otherwise small beside one that is summed over words. 1 if left out. */
  weight?: number;
}

const Options = v.strictObject({
  labels: v.pipe(
    v.array(v.string()),
    v.nonEmpty('must hold a label'),
    v.check((labels) => new Set(labels).size === labels.length, 'must all differ'),
  ),
  weight: v.optional(amount, 1),
});

type Chances = Record<string, number>;

/**
 * A probability for each label, from the mean of the tokens' vectors. An example's target gives some of the labels
 * a probability, such as the share of raters who chose it, and teaches only those.
 */
export function textHead(options: TextHeadOptions): ScoreHead<Partial<Chances>, (number | undefined)[], Chances> {
  const config = parseOptions('textHead', Options, options);
  const { labels } = config;
  const count = labels.length;
  const Target = v.record(v.picklist(labels), v.optional(probability));
  return {
    name: 'text-head',
    config,
    requires: 'ops',
    create({ backend, parameter, inputWidth }) {
      const weight = parameter('weight', [inputWidth, count], { init: glorot(inputWidth, count) });
      const bias = parameter('bias', [count]);
      return {
        target(_document, gold) {
          if (Array.isArray(gold) || !v.is(Target, gold))
            throw new ToxspanError(
              `the target must give probabilities to any of ${labels.map(quote).join(', ')}, but is ${quote(gold)}`,
            );
          return labels.map((label) => (Object.hasOwn(gold, label) ? gold[label] : undefined));
        },
        forward: ({ input, lengths }) =>
          compute(backend, [input], (tape, [x]) => linear(mean(x, lengths), weight.on(tape), bias.on(tape))),
        loss({ data }, _lengths, targets) {
          let loss = 0;
          const gradient = data.map((logit, at) => {
            const wanted = targets[Math.floor(at / count)][at % count];
            if (wanted === undefined) return 0;
            loss += Math.max(logit, 0) + Math.log1p(Math.exp(-Math.abs(logit))) - wanted * logit;
            return config.weight * (logistic(logit) - wanted);
          });
          return { loss: config.weight * loss, gradient };
        },
        outputs: ({ data }, lengths) =>
          lengths.map((_, text) =>
            Object.fromEntries(labels.map((label, i) => [label, logistic(data[text * count + i])])),
          ),
      };
    },
  };
}
