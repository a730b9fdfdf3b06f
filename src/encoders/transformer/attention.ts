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
  /** For each [window, head, position], its row in the block's [subwords x heads, head size]; and the way back. */
  toHeads: tf.Tensor;
  toRows: tf.Tensor;
  /** [windows, 1, longest, 1]: 1 at a subword, 0 at padding. Undefined where there is no padding. */
  present?: tf.Tensor;
}

/** The pairs of positions that a block may waste on padding. One more block would cost about as much. */
const SPARE_PAIRS = 8192;

function blockOf(first: number, lengths: number[], heads: number): Block {
  const longest = lengths[0];
  const rows = lengths.reduce((sum, length) => sum + length);
  const toHeads = new Int32Array(lengths.length * heads * longest);
  const toRows = new Int32Array(rows * heads);
  const present = new Float32Array(lengths.length * longest);
  let row = 0;
  lengths.forEach((length, window) => {
    present.fill(1, window * longest, window * longest + length);
    for (let position = 0; position < length; position++) {
      for (let head = 0; head < heads; head++, row++) {
        toRows[row] = (window * heads + head) * longest + position;
        toHeads[toRows[row]] = row;
      }
    }
  });
  return {
    first,
    lengths,
    longest,
    toHeads: tf.tensor(toHeads),
    toRows: tf.tensor(toRows),
    present: rows < present.length ? tf.tensor(present, [lengths.length, 1, longest, 1]) : undefined,
  };
}

/** `lengths` go from longest to shortest. */
export function blocksOf(lengths: readonly number[], heads: number): Block[] {
  const blocks: Block[] = [];
  for (let from = 0, first = 0; from < lengths.length; ) {
    let to = from + 1;
    for (let waste = 0; to < lengths.length; to++) {
      waste += lengths[from] ** 2 - lengths[to] ** 2;
      if (waste > SPARE_PAIRS) break;
    }
    blocks.push(blockOf(first, lengths.slice(from, to), heads));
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
    const { first, lengths, longest, toHeads, toRows, present } = block;
    const spread = (rows: tf.Tensor): tf.Tensor =>
      tf.gather(rows.reshape([-1, size]), toHeads).reshape([lengths.length, heads, longest, size]);
    const pack = (padded: tf.Tensor): tf.Tensor => tf.gather(padded.reshape([-1, size]), toRows).reshape([-1, width]);
    const count = toRows.size / heads;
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
