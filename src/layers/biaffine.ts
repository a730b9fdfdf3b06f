// The biaffine span scorer as a TensorFlow.js layer.
import * as tf from '@tensorflow/tfjs';
import * as v from 'valibot';
import { gather } from '../backends/ops.js';
import { type GoldCell, layOutBands, spanLoss } from '../biaffine/band.js';
import { ToxspanError } from '../common/errors.js';
import { size } from '../common/schema.js';
import type { Block } from '../steps/block.js';
import { type BiaffineOptions, biaffineBlock, biaffineEntries } from '../steps/heads/biaffine-scorer.js';
import { hostOp } from './host-op.js';
import {
  type CallOptions,
  type Inputs,
  type LayerOptions,
  SequenceLayer,
  type Shapes,
  single,
  singleShape,
  spread,
} from './sequence-layer.js';

const layerSchema = v.strictObject({
  classes: v.pipe(size, v.minValue(2, 'must be 2 or more, since class 0 is "no span"')),
  ...biaffineEntries,
});
type Config = v.InferOutput<typeof layerSchema>;

export interface BiaffineLayerOptions extends BiaffineOptions, LayerOptions {
  /** Labels plus one: class 0 is "no span". */
  classes: number;
}

/**
 * From [batch, length, width] to the span scores that BiaffineSpanDecoder reads: [batch, first, last, classes], or
 * with `maxWidth` the banded [batch, first, last - first, classes]. A cell that is no span (reversed, past the end,
 * or starting or ending on padding) scores -Infinity for every class but 0.
 */
export class BiaffineLayer extends SequenceLayer<Config> {
  static readonly className = 'ToxspanBiaffineLayer';
  #block: Block | undefined;
  #inputWidth = 0;

  constructor(options: BiaffineLayerOptions) {
    super(layerSchema, options);
  }

  override build(shapes: Shapes): void {
    this.#inputWidth = this.widthOf(shapes);
    this.#block = biaffineBlock(this.declare, this.#inputWidth, this.options);
    this.built = true;
  }

  // `fit` demands targets of the output's shape, so the last axis is left open.
  override computeOutputShape(shapes: Shapes): tf.Shape {
    const [batch, length] = singleShape(shapes);
    return [batch, length, this.options.maxWidth ?? length, null];
  }

  override call(inputs: Inputs, options: CallOptions): tf.Tensor {
    return tf.tidy(() => {
      const x = single(inputs);
      const { classes, maxWidth } = this.options;
      const { pass, positions, rows } = this.pack(x, this.#inputWidth, options);
      const [batch, length] = x.shape;
      const columns = maxWidth ?? length;
      const cells = new Int32Array(batch * length * columns).fill(-1);
      for (const band of layOutBands(pass.lengths, classes, maxWidth).bands) {
        for (let first = 0; first < band.length; first++) {
          const from = positions[band.firstToken + first];
          if (rows[from] === undefined) continue;
          for (let k = 0; k < Math.min(band.width, band.length - first); k++) {
            const to = positions[band.firstToken + first + k];
            const column = maxWidth ? to - from : to % length;
            if (column < columns) cells[from * columns + column] = band.firstCell + first * band.width + k;
          }
        }
      }
      const noSpan = new Float32Array(classes).fill(-Infinity, 1);
      const scores = this.compute([x], (_, [all]) =>
        spread((this.#block as Block).forward(gather(all, positions), pass), cells, noSpan),
      );
      return tf.reshape(scores, [batch, length, columns, classes]);
    });
  }

  /**
   * Each text's cross-entropy, summed over its spans, as [batch]. `scores` is this layer's output. `targets` has the
   * same shape with a last axis of 1, and holds each cell's class, or -1 to leave it out. Cells that are no span
   * are left out whatever their target.
   */
  readonly loss = (targets: tf.Tensor, scores: tf.Tensor): tf.Tensor => {
    const { classes } = this.options;
    this.checkTensor('the scores', scores, ['batch', 'length', 'width', classes]);
    this.checkTensor('the targets', targets, [...scores.shape.slice(0, 3), 1]);
    const [batch, length, columns] = scores.shape;
    const cells = length * columns;
    const labels = targets.dataSync();
    return hostOp([scores], ([values]) => {
      const gradient = new Float32Array(values.length);
      const data = Float32Array.from({ length: batch }, (_, text) => {
        const part = (all: Float32Array): Float32Array =>
          all.subarray(text * cells * classes, (text + 1) * cells * classes);
        const own = part(values);
        const counts = (cell: number): boolean =>
          labels[text * cells + cell] !== -1 && own[cell * classes + 1] !== -Infinity;
        const gold: GoldCell[] = [];
        for (let cell = 0; cell < cells; cell++) {
          const label = labels[text * cells + cell];
          if (label === 0 || !counts(cell)) continue;
          if (!Number.isInteger(label) || label < 0 || label >= classes) {
            const place = `[${text}, ${Math.floor(cell / columns)}, ${cell % columns}]`;
            throw new ToxspanError(
              `${this.caller}: the target at ${place} must be -1 to ${classes - 1}, but is ${label}`,
            );
          }
          gold.push({ cell, label, weight: 1 });
        }
        return spanLoss(own, classes, counts, gold, part(gradient));
      });
      const backward = (dy: Float32Array): Float32Array[] => [
        gradient.map((value, at) => value * dy[Math.floor(at / (cells * classes))]),
      ];
      return { data, shape: [batch], backward };
    });
  };
}
