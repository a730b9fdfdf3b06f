// The CRF as a TensorFlow.js layer. Its loss and gradients are the core CRF's, passed through a custom gradient.

import * as tf from '@tensorflow/tfjs';
import * as v from 'valibot';
import { floats } from '../backends/tfjs-kernels.js';
import { noOptions } from '../common/choices.js';
import { Crf, type CrfTarget } from '../crf/index.js';
import { SCHEMES, type Scheme } from '../tagging/schemes.js';
import { hostOp } from './host-op.js';
import {
  type CallOptions,
  type Inputs,
  type LayerOptions,
  SequenceLayer,
  type Shapes,
  single,
  singleShape,
} from './sequence-layer.js';

export interface CrfLayerOptions extends LayerOptions {
  /** The names of the tags, in the order of their scores. */
  tags: readonly string[];
  /** Forbids the transitions that the scheme does not allow. */
  scheme?: Scheme;
}

const schema = v.strictObject({ tags: v.array(v.string()), scheme: v.optional(v.picklist(SCHEMES)) });

const PADDING = -1;
const UNKNOWN = -2;

/**
 * Holds a CRF's transition, start and end scores. It passes emissions [batch, length, tags] through, with -Infinity
 * at masked positions: TensorFlow.js gives a loss no mask, so this is how `loss` and `decode` know the padding.
 */
export class CrfLayer extends SequenceLayer<v.InferOutput<typeof schema>> {
  static readonly className = 'ToxspanCrfLayer';
  readonly #untrained: Crf;

  constructor(options: CrfLayerOptions) {
    super(schema, options);
    this.#untrained = new Crf(this.options);
  }

  override build(shapes: Shapes): void {
    const tags = this.options.tags.length;
    this.checkShape('the emissions', singleShape(shapes), ['batch', 'length', tags]);
    this.declare('transitions', [tags, tags]);
    this.declare('start', [tags]);
    this.declare('end', [tags]);
    this.built = true;
  }

  // `fit` demands targets of the output's shape, so the last axis is left open.
  override computeOutputShape(shapes: Shapes): tf.Shape {
    return [...singleShape(shapes).slice(0, 2), null];
  }

  override call(inputs: Inputs, options: CallOptions): tf.Tensor {
    return tf.tidy(() => {
      const emissions = single(inputs);
      const tags = this.options.tags.length;
      this.checkShape('the emissions', emissions.shape, ['batch', 'length', tags]);
      if (!options.mask) return emissions;
      const padding = new Float32Array(tags).fill(-Infinity);
      return this.mapTokens(emissions, tags, options, { width: tags, forward: (tokens) => tokens }, padding);
    });
  }

  /** The core CRF with the weights as they are now, for marginals, n-best paths and the rest. */
  toCrf(): Crf {
    noOptions('CrfLayer.toCrf', arguments[0]);
    if (!this.built) return this.#untrained;
    const [transitions, start, end] = this.declared.map(floats);
    return this.#untrained.withWeights({
      transitions: { data: transitions, shape: [end.length, end.length] },
      start,
      end,
    });
  }

  /** The best path of each text, without its padding. emissions: [batch, length, tags]; mask: [batch, length]. */
  decode(emissions: tf.Tensor, mask?: tf.Tensor): number[][] {
    noOptions('CrfLayer.decode', arguments[2]);
    this.#prepare(emissions);
    const scores = { data: floats(emissions), shape: emissions.shape };
    const given = this.readMask(emissions, mask);
    const kept = tokenMask(scores.data, scores.shape, (position) => Boolean(given[position]));
    return this.toCrf()
      .viterbiBatch(scores, { mask: kept })
      .map(({ path }) => path);
  }

  /**
   * Each text's negative log-likelihood, as [batch]; pass it to `compile` as it is. `targets` is [batch, length, 1]
   * or [batch, length], of tag indices, -1 for padding and -2 for an unknown tag. Or it is [batch, length, tags],
   * with 1 for each tag that may be right and a row of zeros for padding. Linear in length, quadratic in tags.
   */
  readonly loss = (targets: tf.Tensor, emissions: tf.Tensor): tf.Tensor => {
    this.#prepare(emissions);
    const { shape } = emissions;
    const [batch, length] = shape;
    const wanted = this.#readTargets(targets, shape);
    const gold = Array.from({ length: batch }, (_, text) => wanted.slice(text * length, (text + 1) * length));
    const crf = this.toCrf();
    return hostOp([emissions, ...this.declared], ([data]) => {
      const mask = tokenMask(data, shape, (position) => wanted[position] !== PADDING);
      const summed = crf.loss({ data, shape }, gold, { mask, reduction: 'none' });
      return {
        data: Float32Array.from(summed.loss),
        shape: [batch],
        backward(weights) {
          // A sum or a mean weighs all texts alike, and then the gradients in hand need only scaling.
          const alike = weights.every((weight) => weight === weights[0]);
          const { gradients } = alike ? summed : crf.loss({ data, shape }, gold, { mask, weights });
          return [gradients.emissions, gradients.transitions, gradients.start, gradients.end].map((gradient) => {
            const values = new Float32Array(gradient.data);
            if (alike) for (let i = 0; i < values.length; i++) values[i] *= weights[0];
            return values;
          });
        },
      };
    });
  };

  #prepare(emissions: tf.Tensor): void {
    this.checkTensor('the emissions', emissions, ['batch', 'length', this.options.tags.length]);
    if (!this.built) tf.dispose(this.apply(emissions) as tf.Tensor);
  }

  #readTargets(
    targets: tf.Tensor,
    [batch, length, tags]: number[],
  ): CrfTarget[] | Float32Array | Int32Array | Uint8Array {
    const manyHot = tags > 1 && targets?.shape?.[2] === tags;
    this.checkTensor('the targets', targets, [batch, length, ...(targets?.rank === 2 ? [] : [manyHot ? tags : 1])]);
    const values = targets.dataSync();
    if (!manyHot && !values.includes(UNKNOWN)) return values;
    const everyTag = this.options.tags.map((_, tag) => tag);
    return Array.from({ length: batch * length }, (_, at) => {
      if (!manyHot) return values[at] === UNKNOWN ? everyTag : values[at];
      const allowed = everyTag.filter((tag) => values[at * tags + tag]);
      return allowed.length > 0 ? allowed : PADDING;
    });
  }
}

/** The positions that `wanted` accepts and that the layer has not marked as padding; undefined if that is all. */
function tokenMask(
  emissions: Float32Array,
  [batch, length, tags]: number[],
  wanted: (position: number) => boolean,
): Uint8Array[] | undefined {
  const mask = new Uint8Array(batch * length);
  for (let position = 0; position < mask.length; position++) {
    let tag = 0;
    while (tag < tags && emissions[position * tags + tag] === -Infinity) tag++;
    if (tag < tags && wanted(position)) mask[position] = 1;
  }
  if (!mask.includes(0)) return undefined;
  return Array.from({ length: batch }, (_, text) => mask.subarray(text * length, (text + 1) * length));
}
