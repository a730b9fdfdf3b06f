// XLNet's attention scores, which add terms for the distance between two subwords and for whether they share a segment.
import * as tf from '@tensorflow/tfjs';
import type { Parameter } from '../../parameter.js';
import { type Block, padRows, product, type Scorer } from './attention.js';
import { type Dense, dense, weightsOf } from './dense.js';
import { type Node, type Run, record } from './tape.js';

export interface Relative {
  distances: Dense;
  /** [2, heads, head size]: the same segment, and another. */
  segments: Parameter;
  /** Each [heads, head size]. */
  contentBias: Parameter;
  distanceBias: Parameter;
  segmentBias: Parameter;
}

/** Sinusoids for the distances from `longest` down to 1 - longest, those past `clamp` counting as that. */
export function distanceRows(longest: number, width: number, clamp: number): Node {
  const value = tf.tidy(() => {
    const distances = Array.from({ length: 2 * longest }, (_, row) => Math.max(-clamp, Math.min(clamp, longest - row)));
    const frequencies = Array.from({ length: width / 2 }, (_, i) => 10_000 ** ((-2 * i) / width));
    const angles = tf.mul(tf.tensor(distances, [2 * longest, 1]), frequencies);
    return tf.concat([tf.sin(angles), tf.cos(angles)], 1);
  });
  return { value, tracked: false };
}

/** [windows, 1, longest, longest]: 1 where two subwords are of different segments. */
function segmentsDiffer({ first, lengths, longest }: Block, typeIds: Int32Array): tf.Tensor {
  const padded = new Float32Array(lengths.length * longest);
  let row = first;
  lengths.forEach((length, window) => {
    padded.set(typeIds.subarray(row, row + length), window * longest);
    row += length;
  });
  const types = tf.tensor(padded, [lengths.length, 1, longest, 1]);
  return tf.cast(tf.notEqual(types, types.reshape([-1, 1, 1, longest])), 'float32');
}

/** From scores by distance, [..., length, 2 x length], to scores by key: row i moves length - i to the left. */
function byKey(scores: tf.Tensor): tf.Tensor {
  const [windows, heads, length] = scores.shape;
  const shifted = scores.reshape([windows * heads, -1]).slice([0, length]);
  return shifted
    .reshape([-1, 2 * length - 1])
    .slice([0, 0], [-1, length])
    .reshape([windows, heads, length, length]);
}

/** The gradient of `byKey`. */
function byDistance(gradient: tf.Tensor): tf.Tensor {
  const [windows, heads, length] = gradient.shape;
  const padColumns = (rows: tf.Tensor, columns: [number, number]): tf.Tensor => tf.pad(rows, [[0, 0], columns]);
  const shifted = padColumns(gradient.reshape([-1, length]), [0, length - 1]).reshape([windows * heads, -1]);
  return padColumns(shifted, [length, 0]).reshape([windows, heads, length, 2 * length]);
}

export function relativeScorer(run: Run, weights: Relative, sinusoids: Node, typeIds: Int32Array): Scorer {
  const [heads, size] = weights.contentBias.shape;
  const biases = [weights.contentBias, weights.distanceBias, weights.segmentBias].map((bias) =>
    weightsOf(run, bias, [heads, 1, size]),
  );
  const distances = dense(run, sinusoids, weights.distances);
  const segments = weightsOf(run, weights.segments, [2, heads * size]);

  return (queries, keys, block) => {
    const { lengths, longest } = block;
    const [forContent, forDistance, forSegment] = biases.map((bias) =>
      record(run, [queries, bias], () => ({
        value: tf.add(queries.value, bias.value),
        backward: (gradient) => [gradient, tf.sum(gradient, [0, 2]).reshape(bias.value.shape)],
      })),
    );
    /** Rows of a table as every window's keys: [windows, heads, count, size]. */
    const asKeys = (table: Node, from: number, count: number): Node =>
      record(run, [table], () => {
        const perHead = table.value.slice(from, count).reshape([1, count, heads, size]).transpose([0, 2, 1, 3]);
        return {
          value: tf.tile(perHead, [lengths.length, 1, 1, 1]),
          backward(gradient) {
            const rows = tf.sum(gradient, 0).transpose([1, 0, 2]).reshape([count, -1]);
            return [padRows(rows, from, table.value.shape[0])];
          },
        };
      });
    const content = product(run, forContent, keys, true);
    const near = asKeys(distances, distances.value.shape[0] / 2 - longest, 2 * longest);
    const distance = product(run, forDistance, near, true);
    const segment = product(run, forSegment, asKeys(segments, 0, 2), true);
    return record(run, [content, distance, segment], () => {
      const differ = segmentsDiffer(block, typeIds);
      const [same, other] = tf.split(segment.value, 2, 3);
      const bySegment = tf.add(same, tf.mul(tf.sub(other, same), differ));
      return {
        value: tf.add(tf.add(content.value, byKey(distance.value)), bySegment),
        saved: [differ],
        backward(gradient) {
          const byOther = tf.sum(tf.mul(gradient, differ), 3, true);
          return [gradient, byDistance(gradient), tf.concat([tf.sub(tf.sum(gradient, 3, true), byOther), byOther], 3)];
        },
      };
    });
  };
}
