// The heads that give each token a tag: the CRF, and the softmax of the paper's ablation.

import * as v from 'valibot';
import type { Floats } from '../../backends/backend.js';
import { ToxspanError } from '../../common/errors.js';
import { amount, parseOptions } from '../../common/schema.js';
import { Crf } from '../../crf/index.js';
import { describeSpan } from '../../spans/check.js';
import { overlaps } from '../../spans/overlaps.js';
import type { Span } from '../../spans/types.js';
import { spansToTags } from '../../tagging/encode.js';
import { SCHEMES, type Scheme, schemeTags } from '../../tagging/schemes.js';
import { linearMap } from '../encoders/projection.js';
import type { Head, HeadContext, HeadModule } from '../types.js';
import { tagProbabilities } from './threshold.js';
import { type TagScores, viterbiDecoder } from './viterbi.js';

/** The options of `crfHead` and `softmaxHead`. */
export interface TaggingHeadOptions {
  /** `BIO` if left out. */
  scheme?: Scheme;
  /**
   * Trades false alarms for misses. In training, `O` gets this much extra score inside each gold span, shared among
   * its tokens, so the model learns to win there by a margin (softmax-margin). Labels split the evidence against
   * `O`, so the cost grows with the square root of their number. 0 if left out.
   */
  missCost?: number;
}

type Paths = { path: number[]; weight: number }[];

const Options = v.strictObject({ scheme: v.optional(v.picklist(SCHEMES), 'BIO'), missCost: v.optional(amount, 0) });
type Config = v.InferOutput<typeof Options>;

/** Views of each text's rows. */
function unpack({ data, shape: [, width] }: Floats, lengths: readonly number[]): Floats[] {
  let end = 0;
  return lengths.map((length) => {
    end += length * width;
    return { data: data.subarray(end - length * width, end), shape: [length, width] };
  });
}

/** `O` is tag 0. */
function withMargin({ data, shape }: Floats, path: readonly number[], cost: number): Floats {
  const raised = data.slice();
  for (let start = 0, end = 0; start < path.length; start = end + 1) {
    for (end = start; path[end] > 0; ) end++;
    for (let token = start; token < end; token++) raised[token * shape[1]] += cost / (end - start);
  }
  return { data: raised, shape };
}

/** Tags would join such spans in silence. Those without labels may cross, since they then mark one stretch of text. */
function checkFlat(spans: readonly Span[]): void {
  for (const { first, second, nested } of overlaps(spans)) {
    if (!nested && !first.label) continue;
    throw new ToxspanError(
      `spans ${describeSpan(first)} and ${describeSpan(second)} overlap, but a token has only one tag; ` +
        'nested spans need the biaffine head, or join them with mergeSpans',
    );
  }
}

function taggingModule(
  context: HeadContext,
  { scheme, missCost }: Config,
  chained: boolean,
): HeadModule<Paths, TagScores> {
  const tags = schemeTags(scheme, context.labels);
  const indices = new Map(tags.map((tag, index) => [tag, index]));
  const byTag: HeadContext['parameter'] = (name, shape, options) =>
    context.parameter(name, shape, { tagAxes: [shape.length - 1], ...options });
  const project = context.scored ? undefined : linearMap({ ...context, parameter: byTag }, tags.length);
  const constrained = new Crf({ tags, scheme });
  // With no transitions and no constraints, a CRF is a softmax at each token.
  const independent = new Crf({ tags });
  const margin = missCost * Math.sqrt(Math.max(1, context.labels.length));
  const chain = chained && {
    transitions: byTag('transitions', [tags.length, tags.length], { tagAxes: [0, 1] }),
    start: byTag('start', [tags.length]),
    end: byTag('end', [tags.length]),
  };

  return {
    target({ tokens }, gold) {
      // Soft targets give several readings, and there a span inside another is its surer part.
      if (gold.length === 1) checkFlat(gold[0].spans);
      return gold.map(({ spans, weight }) => ({
        path: spansToTags(tokens, spans, { scheme }).map((tag) => indices.get(tag) as number),
        weight,
      }));
    },
    forward: ({ input }) => (project ? project(input) : input),
    loss(scores, lengths, targets) {
      const crf = chain ? constrained.withWeights(chain) : independent;
      const gradient = new Float32Array(scores.data.length);
      let total = 0;
      let at = 0;
      unpack(scores, lengths).forEach((emissions, text) => {
        for (const { path, weight } of targets[text]) {
          const { loss, gradients } = crf.loss(margin > 0 ? withMargin(emissions, path, margin) : emissions, path);
          total += weight * loss;
          const share = gradients.emissions.data;
          for (let i = 0; i < share.length; i++) gradient[at + i] += weight * share[i];
          if (!chain) continue;
          for (const name of ['transitions', 'start', 'end'] as const)
            chain[name].addGradient(gradients[name].data, weight);
        }
        at += emissions.data.length;
      });
      return { loss: total, gradient };
    },
    outputs(scores, lengths) {
      const crf = chain ? constrained.withWeights(chain) : constrained;
      return unpack(scores, lengths).map((emissions) => ({ emissions, crf }));
    },
    probabilities: tagProbabilities,
  };
}

function taggingHead(name: string, config: Config, chained: boolean): Head<Paths, TagScores> {
  return {
    name,
    config,
    output: 'tags',
    decoder: viterbiDecoder(),
    scoreWidth: (labels) => schemeTags(config.scheme, labels).length,
    tags: (labels) => schemeTags(config.scheme, labels),
    create: (context) => taggingModule(context, config, chained),
  };
}

/** Emissions and a CRF. The scheme's constraints hold in training and in decoding. */
export function crfHead(options: TaggingHeadOptions = {}): Head<unknown, TagScores> {
  return taggingHead('crf-head', parseOptions('crfHead', Options, options), true);
}

/** A softmax at each token. Decoding still keeps to the scheme. */
export function softmaxHead(options: TaggingHeadOptions = {}): Head<unknown, TagScores> {
  return taggingHead('softmax-head', parseOptions('softmaxHead', Options, options), false);
}
