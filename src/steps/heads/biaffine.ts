// The biaffine span model's head, as a pipeline step.

import * as v from 'valibot';
import { compute } from '../../backends/backend.js';
import { type GoldCell, layOutBands, spanLoss } from '../../biaffine/band.js';
import { quote, ToxspanError } from '../../common/errors.js';
import { parseOptions } from '../../common/schema.js';
import { spansToTokenSpans } from '../../spans/align.js';
import { schemeTags } from '../../tagging/schemes.js';
import type { Head, Labelling, TokenizedText } from '../types.js';
import { biaffineDecoder, type SpanOutput } from './biaffine-decoder.js';
import { type BiaffineOptions, biaffineBlock, biaffineEntries } from './biaffine-scorer.js';
import { spanProbabilities } from './span-probabilities.js';

/** The options of `biaffineHead`. */
export interface BiaffineHeadOptions extends BiaffineOptions {
  /** Whether the default decoder lets a span lie inside another. If left out, it does so once a training example has such spans. */
  nested?: boolean;
}

const schema = v.strictObject({ ...biaffineEntries, nested: v.optional(v.boolean(), false) });

/**
 * Classifies every span of a text, so gold spans may nest or overlap. A gold span of more than `maxWidth` tokens
 * cannot be predicted, and is left out of the loss. A span's score is `start' U end + W [start; end] + b`, and the
 * loss sums the cross-entropy over all spans. A text may have up to 2^26 scores.
 */
export function biaffineHead<Value = unknown>(options: BiaffineHeadOptions = {}): Head<GoldCell[], SpanOutput, Value> {
  const config = parseOptions('biaffineHead', schema, options);
  const { maxWidth } = config;
  return {
    name: 'biaffine-head',
    config,
    requires: 'ops',
    output: 'spans',
    decoder: biaffineDecoder({ nested: options.nested }),
    nesting: { open: options.nested === undefined, set: (nested) => biaffineHead({ ...config, nested }) },
    tags: (labels) => schemeTags('IO', labels),
    create({ backend, parameter, inputWidth, labels }) {
      const classes = Math.max(labels.length, 1) + 1;
      const block = biaffineBlock(parameter, inputWidth, { ...config, classes });
      const split = (all: Float32Array, lengths: number[]): SpanOutput['scores'][] =>
        layOutBands(lengths, classes, maxWidth).bands.map(({ firstCell, length, width }) => ({
          data: all.subarray(firstCell * classes, (firstCell + length * width) * classes),
          shape: [length, width, classes],
        }));
      return {
        check: (documents) =>
          void layOutBands(
            documents.map(({ tokens }) => tokens.length),
            classes,
            maxWidth,
          ),
        heldFloats: (lengths) => 4 * classes * layOutBands(lengths, classes, maxWidth).cells,
        target: (document, gold) => gold.flatMap((labelling) => goldCells(document, labelling, labels, maxWidth)),
        forward: (pass) => compute(backend, [pass.input], (_, [x]) => block.forward(x, pass)),
        loss(scores, lengths, targets) {
          const gradient = new Float32Array(scores.data.length);
          const gradients = split(gradient, lengths);
          const loss = split(scores.data, lengths).reduce((sum, { data, shape: [length, width] }, text) => {
            const inText = (cell: number): boolean => Math.floor(cell / width) + (cell % width) < length;
            return sum + spanLoss(data, classes, inText, targets[text], gradients[text].data);
          }, 0);
          return { loss, gradient };
        },
        outputs: (scores, lengths) => split(scores.data, lengths).map((band) => ({ scores: band, labels })),
        probabilities: spanProbabilities,
      };
    },
  };
}

function goldCells(
  { tokens }: TokenizedText,
  { spans, weight }: Labelling,
  labels: readonly string[],
  maxWidth = Infinity,
): GoldCell[] {
  const width = Math.min(tokens.length, maxWidth);
  const classesAt = new Map<number, Set<number>>();
  for (const { startToken, endToken, label } of spansToTokenSpans(tokens, spans)) {
    if (endToken - startToken > width) continue;
    const index = labels.length === 0 ? 0 : labels.indexOf(label as string);
    if (index < 0) {
      throw new ToxspanError(`biaffineHead: a gold span's label is ${quote(label)}, not one of ${labels.join(', ')}`);
    }
    const cell = startToken * width + endToken - 1 - startToken;
    classesAt.set(cell, (classesAt.get(cell) ?? new Set<number>()).add(index + 1));
  }
  // A span with several labels shares its target among them.
  return [...classesAt].flatMap(([cell, found]) =>
    [...found].map((label) => ({ cell, label, weight: weight / found.size })),
  );
}
