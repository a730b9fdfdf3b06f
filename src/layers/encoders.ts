// The encoders as tf.layers, for other people's models.

import * as tf from '@tensorflow/tfjs';
import * as v from 'valibot';
import { concat, gather } from '../backends/ops.js';
import type { Node, Tape } from '../backends/tape.js';
import { ToxspanError } from '../common/errors.js';
import { dropoutRate, size } from '../common/schema.js';
import { type Block, drop, type Weight } from '../steps/block.js';
import { type BiLstmOptions, biLstmBlock, biLstmSchema } from '../steps/encoders/bilstm.js';
import {
  type CharCnnOptions,
  type CharLstmOptions,
  charCnnEntries,
  charLstmEntries,
  cnnSpeller,
  lstmSpeller,
  type Speller,
} from '../steps/encoders/characters.js';
import { mixLayers } from '../steps/encoders/layer-mix.js';
import { distinct } from '../steps/encoders/vocabulary.js';
import { normal } from '../steps/init.js';
import {
  type CallOptions,
  type Inputs,
  type LayerOptions,
  packPositions,
  SequenceLayer,
  type Shapes,
  single,
  singleShape,
} from './sequence-layer.js';

/** From [batch, length, width] to a vector a token. Padding is never read, and comes out as zeros. */
abstract class VectorLayer<Options> extends SequenceLayer<Options> {
  #block: Block | undefined;
  #inputWidth = 0;

  /** @internal */
  protected abstract createBlock(inputWidth: number): Block;

  override build(shapes: Shapes): void {
    this.#inputWidth = this.widthOf(shapes);
    this.#block = this.createBlock(this.#inputWidth);
    this.built = true;
  }

  override computeOutputShape(shapes: Shapes): tf.Shape {
    return [...singleShape(shapes).slice(0, 2), (this.#block as Block).width];
  }

  override call(inputs: Inputs, options: CallOptions): tf.Tensor {
    return tf.tidy(() => this.mapTokens(single(inputs), this.#inputWidth, options, this.#block as Block));
  }
}

/** A fused, masked BiLSTM of one or more layers: [batch, length, width] to [batch, length, 2 x hidden]. */
export class BiLstmLayer extends VectorLayer<Required<BiLstmOptions>> {
  static readonly className = 'ToxspanBiLstmLayer';

  constructor(options: BiLstmOptions & LayerOptions = {}) {
    super(biLstmSchema, options);
  }

  /** @internal */
  protected createBlock(inputWidth: number): Block {
    return biLstmBlock(this.declare, inputWidth, this.options);
  }
}

/** @inline */
export interface SequenceDropoutOptions {
  /** The chance that a whole token is zeroed. The others are not scaled up. */
  word?: number;
  /** The chance that a feature is zeroed in every token of a text. */
  sequence?: number;
}

const dropoutSchema = v.strictObject({ word: v.optional(dropoutRate, 0), sequence: v.optional(dropoutRate, 0) });

/** Word dropout and per-sequence dropout on [batch, length, width], while training. */
export class SequenceDropoutLayer extends VectorLayer<Required<SequenceDropoutOptions>> {
  static readonly className = 'ToxspanSequenceDropoutLayer';

  constructor(options: SequenceDropoutOptions & LayerOptions) {
    super(dropoutSchema, options);
  }

  /** @internal */
  protected createBlock(width: number): Block {
    return { width, forward: (x, pass) => drop(x, pass, this.options) };
  }
}

/** @inline */
export interface VocabularyOptions {
  /** Ids run from 0, which is padding, to one less than this. */
  vocabularySize: number;
}

/** From ids to [batch, length, width]. A word of zeros alone is padding, and is masked for the layers after. */
abstract class IdLayer<Options extends VocabularyOptions> extends SequenceLayer<Options> {
  #speller: Speller | undefined;

  protected abstract readonly axes: string[];
  /** @internal */
  protected abstract createSpeller(): Speller;

  override build(shapes: Shapes): void {
    this.checkShape('the input', singleShape(shapes), this.axes);
    this.#speller = this.createSpeller();
    this.built = true;
  }

  override computeOutputShape(shapes: Shapes): tf.Shape {
    return [...singleShape(shapes).slice(0, 2), (this.#speller as Speller).width];
  }

  override computeMask(inputs: Inputs): tf.Tensor {
    const x = single(inputs);
    return tf.tensor(maskOf(this.#readWords(x)), x.shape.slice(0, 2), 'bool');
  }

  override call(inputs: Inputs): tf.Tensor {
    return tf.tidy(() => {
      const x = single(inputs);
      const words = this.#readWords(x);
      const packing = packPositions(maskOf(words), x.shape[1] as number);
      const kept = packing.positions.map((position) => words[position] ?? [0]);
      const { values, places } = distinct(kept, String);
      const { spell, width } = this.#speller as Speller;
      const work = (tape: Tape): Node => gather(gather(spell(tape, values), places), packing.rows);
      // A table of words is too large to copy out of its tensor for a few rows.
      const vectors = this.compute([], work, this.axes.length === 2 || undefined);
      return tf.reshape(vectors, [...x.shape.slice(0, 2), width]);
    });
  }

  /** Each position's ids, without the zeros. */
  #readWords(x: tf.Tensor): number[][] {
    this.checkShape('the input', x.shape, this.axes);
    const [batch, length, perWord = 1] = x.shape;
    const { vocabularySize } = this.options;
    const words = Array.from({ length: batch * length }, (): number[] => []);
    x.dataSync().forEach((id: number, at: number) => {
      const word = Math.floor(at / perWord);
      if (!Number.isInteger(id) || id < 0 || id >= vocabularySize) {
        const place = `text ${Math.floor(word / length)}, word ${word % length}`;
        throw new ToxspanError(`${this.caller}: ids must be 0 to ${vocabularySize - 1}, but ${place} has ${id}`);
      }
      if (id > 0) words[word].push(id);
    });
    return words;
  }
}

function maskOf(words: number[][]): Uint8Array {
  return Uint8Array.from(words, (word) => Math.min(word.length, 1));
}

const wordSchema = v.strictObject({ vocabularySize: size, width: size });

/**
 * Word ids [batch, length] to [batch, length, width]. Unlike the stock embedding, it trains on wasm.
 *
 * @example
 * // Pretrained vectors. Row 0 is padding, so a word's id is its index plus one.
 * const { words, vectors } = await readWordVectors(['the 1 2', 'fool 3 4']);
 * const table = tf.tensor(vectors.data, vectors.shape).pad([[1, 0], [0, 0]]);
 * new WordEmbeddingsLayer({ vocabularySize: words.length + 1, width: 2, weights: [table], trainable: false });
 */
export class WordEmbeddingsLayer extends IdLayer<VocabularyOptions & { width: number }> {
  static readonly className = 'ToxspanWordEmbeddingsLayer';
  protected readonly axes = ['batch', 'length'];

  constructor(options: VocabularyOptions & { width: number } & LayerOptions) {
    super(wordSchema, options);
  }

  /** @internal */
  protected createSpeller(): Speller {
    const { vocabularySize, width } = this.options;
    const table = this.declare('embeddings', [vocabularySize, width], { init: normal(1 / Math.sqrt(width)) });
    return { width, spell: (tape, words) => table.rows(tape, words.flat()) };
  }
}

/** Character ids [batch, length, characters] to a BiLSTM's last states, [batch, length, 2 x hidden]. */
export class CharLstmLayer extends IdLayer<VocabularyOptions & Required<CharLstmOptions>> {
  static readonly className = 'ToxspanCharLstmLayer';
  protected readonly axes = ['batch', 'length', 'characters'];

  constructor(options: VocabularyOptions & CharLstmOptions & LayerOptions) {
    super(v.strictObject({ vocabularySize: size, ...charLstmEntries }), options);
  }

  /** @internal */
  protected createSpeller(): Speller {
    return lstmSpeller(this.declare, this.options.vocabularySize, this.options);
  }
}

/** Character ids [batch, length, characters] to pooled convolutions, [batch, length, windows x filters]. */
export class CharCnnLayer extends IdLayer<VocabularyOptions & Required<CharCnnOptions>> {
  static readonly className = 'ToxspanCharCnnLayer';
  protected readonly axes = ['batch', 'length', 'characters'];

  constructor(options: VocabularyOptions & CharCnnOptions & LayerOptions) {
    super(v.strictObject({ vocabularySize: size, ...charCnnEntries }), options);
  }

  /** @internal */
  protected createSpeller(): Speller {
    return cnnSpeller(this.declare, this.options.vocabularySize, this.options);
  }
}

/** A learned, softmax-weighted and scaled sum of a list of inputs of one shape. It starts as their mean. */
export class LayerMixLayer extends SequenceLayer<object> {
  static readonly className = 'ToxspanLayerMixLayer';
  #weights: Weight[] = [];
  #count = 0;

  constructor(options: LayerOptions = {}) {
    super(v.strictObject({}), options);
  }

  override build(shapes: Shapes): void {
    this.#count = Array.isArray(shapes[0]) ? shapes.length : 1;
    this.#weights = [this.declare('weights', [this.#count]), this.declare('scale', [1], { init: () => 1 })];
    this.built = true;
  }

  override computeOutputShape(shapes: Shapes): tf.Shape {
    return singleShape(shapes);
  }

  override call(inputs: Inputs): tf.Tensor {
    const layers = [inputs].flat();
    if (layers.length !== this.#count) {
      throw new ToxspanError(`${this.caller}: it was built for ${this.#count} inputs, but got ${layers.length}`);
    }
    for (const layer of layers) this.checkShape('each input', layer.shape, layers[0].shape);
    const [weights, scale] = this.#weights;
    const mix = (tape: Tape, nodes: Node[]): Node => mixLayers(concat(nodes, 0), weights.on(tape), scale.on(tape));
    return tf.tidy(() => tf.reshape(this.compute(layers, mix), layers[0].shape));
  }
}
