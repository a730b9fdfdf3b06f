// Multi-head attention: the only part of a pass that is padded.
import * as tf from '@tensorflow/tfjs';
import { dropout } from './dropout.js';
import { multiply } from './multiply.js';
import { type Node, type Run, record } from './tape.js';

/** Neighbouring windows of like length, which are padded to one block. */
export interface Block {
  /** The block's first row among the packed subwords. */
  first: number;
  lengths: number[];
  longest: number;
  count: number;
  padding?: {
    /** For each [window, position], its row among the block's subwords; and the way back. */
    toPadded: tf.Tensor;
    toPacked: tf.Tensor;
    /** [windows, 1, longest, 1]: 1 at a subword, 0 at padding. */
    present: tf.Tensor;
  };
}

/** The pairs of positions that a block may waste on padding. One more block would cost about as much. */
const SPARE_PAIRS = 8192;

function blockOf(first: number, lengths: number[]): Block {
  const longest = lengths[0];
  const places = lengths.flatMap((length, window) => Array.from({ length }, (_, at) => window * longest + at));
  const block = { first, lengths, longest, count: places.length };
  if (block.count === lengths.length * longest) return block;
  const rows = new Int32Array(lengths.length * longest);
  const present = new Float32Array(rows.length);
  places.forEach((place, row) => {
    rows[place] = row;
    present[place] = 1;
  });
  const padding = {
    toPadded: tf.tensor(rows),
    toPacked: tf.tensor1d(places, 'int32'),
    present: tf.tensor(present, [lengths.length, 1, longest, 1]),
  };
  return { ...block, padding };
}

/** `lengths` go from longest to shortest. */
export function blocksOf(lengths: readonly number[]): Block[] {
  const blocks: Block[] = [];
  for (let from = 0, first = 0; from < lengths.length; ) {
    let to = from + 1;
    for (let waste = 0; to < lengths.length; to++) {
      waste += lengths[from] ** 2 - lengths[to] ** 2;
      if (waste > SPARE_PAIRS) break;
    }
    blocks.push(blockOf(first, lengths.slice(from, to)));
    while (from < to) first += lengths[from++];
  }
  return blocks;
}

function sliceRows(rows: tf.Tensor, first: number, count: number): tf.Tensor {
  return count === rows.shape[0] ? rows : rows.slice(first, count);
}

/** Puts rows at `first` among `total` rows of zeros. */
export function padRows(rows: tf.Tensor, first: number, total: number): tf.Tensor {
  const after = total - first - rows.shape[0];
  return first + after === 0
    ? rows
    : tf.pad(rows, [
        [first, after],
        [0, 0],
      ]);
}

/** a x b, or a x the transpose of b. */
export function product(run: Run, a: Node, b: Node, transposed: boolean): Node {
  return record(run, [a, b], () => ({
    value: multiply(a.value, b.value, false, transposed),
    backward: (gradient) => [
      multiply(gradient, b.value, false, !transposed),
      transposed ? multiply(gradient, a.value, true) : multiply(a.value, gradient, true),
    ],
  }));
}

function softmax(run: Run, scores: Node, scale: number, present: tf.Tensor | undefined): Node {
  return record(run, [scores], () => {
    const scaled = tf.mul(scores.value, scale);
    const absent = present && tf.mul(tf.sub(present, 1), 1e9).reshape([present.shape[0], 1, 1, -1]);
    const weights = tf.softmax(absent ? tf.add(scaled, absent) : scaled);
    return {
      value: weights,
      backward(gradient) {
        const centred = tf.sub(gradient, tf.sum(tf.mul(gradient, weights), -1, true));
        return [tf.mul(tf.mul(weights, centred), scale)];
      },
    };
  });
}

/** queries, keys: [windows, heads, longest, head size]. Returns the unscaled [windows, heads, longest, longest]. */
export type Scorer = (queries: Node, keys: Node, block: Block) => Node;

export interface Attention {
  heads: number;
  blocks: Block[];
  score: Scorer;
  /** Of dropout on the attention weights. */
  rate: number;
}

/** `inputs` are the queries, keys and values. They and the result are [subwords, width]. */
export function attend(run: Run, inputs: Node[], { heads, blocks, score, rate }: Attention): Node {
  const width = inputs[0].value.shape[1] as number;
  const size = width / heads;
  const parts = blocks.map((block) => {
    const { first, lengths, longest, count, padding } = block;
    const present = padding?.present;
    const spread = (rows: tf.Tensor): tf.Tensor => {
      const padded = padding ? tf.gather(rows, padding.toPadded) : rows;
      return padded.reshape([lengths.length, longest, heads, size]).transpose([0, 2, 1, 3]);
    };
    const pack = (perHead: tf.Tensor): tf.Tensor => {
      const padded = perHead.transpose([0, 2, 1, 3]).reshape([-1, width]);
      return padding ? tf.gather(padded, padding.toPacked) : padded;
    };
    const [queries, keys, values] = inputs.map((input) =>
      record(run, [input], () => ({
        value: spread(sliceRows(input.value, first, count)),
        backward: (gradient) => [padRows(pack(gradient), first, input.value.shape[0])],
      })),
    );
    const weights = softmax(run, score(queries, keys, block), 1 / Math.sqrt(size), present);
    const mixed = product(run, dropout(run, weights, rate), values, false);
    return record(run, [mixed], () => ({
      value: pack(mixed.value),
      backward: (gradient) => [present ? tf.mul(spread(gradient), present) : spread(gradient)],
    }));
  });
  if (parts.length === 1) return parts[0];
  const values = parts.map(({ value }) => value);
  const counts = values.map(({ shape }) => shape[0]);
  return record(run, parts, () => ({ value: tf.concat(values), backward: (gradient) => tf.split(gradient, counts) }));
}
