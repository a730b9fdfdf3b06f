// What our tf.layers share: options, weights, saving, and the way from padded batches to packed tokens and back.

import * as tf from '@tensorflow/tfjs';
import * as v from 'valibot';
import type { Work } from '../backends/backend.js';
import { concat, gather } from '../backends/ops.js';
import type { Node } from '../backends/tape.js';
import { computeOnTensors } from '../backends/tfjs-bridge.js';
import { quote, ToxspanError } from '../common/errors.js';
import { count, parseOptions } from '../common/schema.js';
import { type Random, seededRandom } from '../kernels/random.js';
import type { Block, Declare } from '../steps/block.js';
import type { Pass } from '../steps/types.js';

type StockArgs = NonNullable<ConstructorParameters<typeof tf.layers.Layer>[0]>;
const STOCK_KEYS = ['name', 'trainable', 'inputShape', 'batchInputShape', 'batchSize', 'dtype', 'weights'] as const;

/** The options that every layer takes. */
export type LayerOptions = Pick<StockArgs, (typeof STOCK_KEYS)[number]> & {
  /** Fixes the starting weights and the dropout. They are random if left out. */
  seed?: number;
};

export type Inputs = tf.Tensor | tf.Tensor[];
export type Shapes = tf.Shape | tf.Shape[];
export interface CallOptions {
  /** [batch, length]; 0 or false marks padding, which may stand anywhere. */
  mask?: tf.Tensor | null;
  training?: boolean;
}

const Seeded = v.looseObject({ seed: v.optional(count) });

const publicName = (className = ''): string => className.replace('Toxspan', '');

export abstract class SequenceLayer<Options> extends tf.layers.Layer {
  protected readonly options: Options;
  readonly #seed: number | undefined;
  readonly #random: Random;
  /** In the order of their declaration: the weights, and what they are in the ops under way. */
  readonly #variables: tf.LayerVariable[] = [];
  #nodes: Node[] = [];

  constructor(schema: v.GenericSchema<unknown, Options>, options: LayerOptions) {
    const { seed, ...args } = parseOptions(
      publicName((new.target as { className?: string }).className),
      Seeded,
      options,
    );
    const entries = Object.entries(args);
    const isStock = ([key]: [string, unknown]): boolean => (STOCK_KEYS as readonly string[]).includes(key);
    super(Object.fromEntries(entries.filter(isStock)));
    this.options = parseOptions(this.caller, schema, Object.fromEntries(entries.filter((entry) => !isStock(entry))));
    this.#seed = seed;
    this.#random = seed === undefined ? Math.random : seededRandom(seed);
    this.supportsMasking = true;
    // `apply` would make a mask tensor here that nothing reads or frees.
    Object.assign(this, { setMaskMetadata: () => {} });
  }

  /** The class's public name, for messages. */
  protected get caller(): string {
    return publicName(this.getClassName());
  }

  // Saving a model rewrites every string to snake_case, tags included, unless its key is `name`.
  override getConfig(): tf.serialization.ConfigDict {
    return { ...super.getConfig(), options: { name: JSON.stringify({ ...this.options, seed: this.#seed }) } };
  }

  static override fromConfig<T extends tf.serialization.Serializable>(
    layer: tf.serialization.SerializableConstructor<T>,
    { options, customObjects: _, ...stock }: tf.serialization.ConfigDict,
  ): T {
    return new layer({ ...stock, ...JSON.parse((options as { name: string }).name) });
  }

  /** @internal */
  protected readonly declare: Declare = (name, shape, { init } = {}) => {
    const initializer = tf.initializers.zeros();
    if (init) {
      const size = tf.util.sizeFromShape(shape);
      initializer.apply = () =>
        tf.tensor(
          new Float32Array(size).map(() => init(this.#random)),
          shape,
        );
    }
    const index = this.#variables.push(this.addWeight(name, shape, 'float32', initializer)) - 1;
    return { on: () => this.#nodes[index], rows: (_, ids) => gather(this.#nodes[index], ids) };
  };

  /** @internal */
  protected get declared(): tf.Tensor[] {
    return this.#variables.map((variable) => variable.read());
  }

  /**
   * Runs toxspan's ops on the inputs and the layer's weights.
   * @internal
   */
  protected compute(inputs: tf.Tensor[], work: Work, onTensors?: boolean): tf.Tensor {
    const all = [...inputs, ...this.declared];
    const withWeights: Work = (tape, nodes) => {
      this.#nodes = nodes.slice(inputs.length);
      const result = work(tape, nodes.slice(0, inputs.length));
      this.#nodes = [];
      return result;
    };
    return computeOnTensors(all, withWeights, onTensors);
  }

  /** Checks a shape against axes such as `['batch', 'length', 3]`, where a number is the size required. */
  protected checkShape(what: string, shape: tf.Shape, axes: (string | number)[]): void {
    const fits = axes.every((axis, i) => typeof axis === 'string' || axis === shape[i]);
    if (fits && shape.length === axes.length) return;
    const actual = shape.map((size) => size ?? 'any').join(', ');
    throw new ToxspanError(`${this.caller}: ${what} must have shape [${axes.join(', ')}], but has [${actual}]`);
  }

  /**
   * The same for an argument, which may be no tensor at all.
   * @internal
   */
  protected checkTensor(what: string, x: tf.Tensor, axes: (string | number)[]): void {
    if (!(x instanceof tf.Tensor))
      throw new ToxspanError(`${this.caller}: ${what} must be a tensor, but is ${quote(x)}`);
    this.checkShape(what, x.shape, axes);
  }

  /** The width of an input of [batch, length, width], for `build`. */
  protected widthOf(shapes: Shapes): number {
    const shape = singleShape(shapes);
    this.checkShape('the input', shape, ['batch', 'length', 'width']);
    if (shape[2] === null) throw new ToxspanError(`${this.caller}: the input's last axis must have a known size`);
    return shape[2];
  }

  /** Whether each position of x: [batch, length, ...] is a token. */
  protected readMask(x: tf.Tensor, mask: tf.Tensor | null | undefined): ArrayLike<number> {
    const [batch, length] = x.shape;
    if (!mask) return new Uint8Array(batch * length).fill(1);
    this.checkTensor('the mask', mask, [batch, length]);
    return mask.dataSync();
  }

  /** Finds the tokens of x: [batch, length, width]. */
  protected pack(x: tf.Tensor, width: number, { mask, training = false }: CallOptions): Packing & { pass: Pass } {
    this.checkShape('the input', x.shape, ['batch', 'length', width]);
    const packing = packPositions(this.readMask(x, mask), x.shape[1] as number);
    return { ...packing, pass: { lengths: packing.lengths, training, random: this.#random } };
  }

  /**
   * Runs a block on the tokens of x: [batch, length, width], and puts each result in its token's place.
   * @internal
   */
  protected mapTokens(
    x: tf.Tensor,
    width: number,
    options: CallOptions,
    block: Block,
    padding?: Float32Array,
  ): tf.Tensor {
    const { positions, rows, pass } = this.pack(x, width, options);
    const result = this.compute([x], (_, [all]) => spread(block.forward(gather(all, positions), pass), rows, padding));
    return tf.reshape(result, [...x.shape.slice(0, 2), block.width]);
  }
}

export interface Packing {
  /** Each token's position in the flattened batch. */
  positions: number[];
  /** Each position's token, or -1 for padding. */
  rows: Int32Array;
  /** Tokens in each text that has any. */
  lengths: number[];
}

/** mask: [batch, length]. */
export function packPositions(mask: ArrayLike<number>, length: number): Packing {
  const positions: number[] = [];
  const rows = new Int32Array(mask.length).fill(-1);
  const lengths: number[] = [];
  for (let start = 0; start < mask.length; start += length) {
    const before = positions.length;
    for (let at = start; at < start + length; at++) if (mask[at]) rows[at] = positions.push(at) - 1;
    if (positions.length > before) lengths.push(positions.length - before);
  }
  // A batch of padding alone gets one token that nothing reads, since not every kernel takes an empty tensor.
  return positions.length > 0 ? { positions, rows, lengths } : { positions: [-1], rows, lengths: [1] };
}

/**
 * Picks rows of x. Index -1 picks `padding`, which is zeros if left out.
 * @internal
 */
export function spread(x: Node, picks: Int32Array, padding?: Float32Array): Node {
  if (!padding) return gather(x, picks);
  const rows = picks.map((row) => (row < 0 ? x.rows : row));
  return gather(concat([x, x.tape.input({ data: padding, shape: [1, x.width] })], 0), rows);
}

/** A model passes a layer's one input in a list. */
export function single(inputs: Inputs): tf.Tensor {
  return Array.isArray(inputs) ? inputs[0] : inputs;
}

export function singleShape(shapes: Shapes): tf.Shape {
  return (Array.isArray(shapes[0]) ? shapes[0] : shapes) as tf.Shape;
}
