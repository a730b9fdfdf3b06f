// Multi-head attention over packed windows: the only part of a pass that is padded.
import type { Matrix } from '../../../backends/kernels.js';
import { add, concat, gather, product, reshape, scale, softmax } from '../../../backends/ops.js';
import type { Node, Tape } from '../../../backends/tape.js';

/** Neighbouring windows of like length, which are padded to the first one's. */
export interface Bucket {
  /** The first window's first row among the packed subwords. */
  first: number;
  lengths: number[];
  /** For each [window, head, position], its row among the packed [subword, head], or -1. */
  picks: Int32Array;
  /** Picks that every layer would otherwise work out again, by what they are for. */
  shared: Map<string, Int32Array[]>;
  /** Added to the scaled scores. It keeps attention off the padding, and may depend on distances too. */
  bias?: Node;
}

export interface Layout {
  heads: number;
  buckets: Bucket[];
  /** For each packed [subword, head], its row among all the buckets'. */
  back: Int32Array;
}

/** The bias of a pair that gets no attention. */
export const MASKED = -1e9;

/** The pairs of positions that a bucket may waste on padding. One more bucket would cost about as much. */
const SPARE_PAIRS = 8192;

function bucketOf(tape: Tape, first: number, lengths: number[], heads: number): Bucket {
  const [longest] = lengths;
  const picks = new Int32Array(lengths.length * heads * longest).fill(-1);
  let [row, start] = [0, first];
  for (const length of lengths) {
    for (let head = 0; head < heads; head++, row += longest)
      for (let at = 0; at < length; at++) picks[row + at] = (start + at) * heads + head;
    start += length;
  }
  const bucket = { first, lengths, picks, shared: new Map() };
  if (lengths.at(-1) === longest) return bucket;
  const data = new Float32Array(lengths.length * longest);
  for (const [window, length] of lengths.entries())
    data.fill(MASKED, window * longest + length, (window + 1) * longest);
  const windows = picks.map((_, at) => at / (heads * longest));
  return { ...bucket, bias: gather(tape.constant({ data, shape: [lengths.length, longest] }), windows) };
}

/** `lengths` go from longest to shortest. */
export function layOutWindows(tape: Tape, lengths: readonly number[], heads: number): Layout {
  const buckets: Bucket[] = [];
  let first = 0;
  for (let from = 0; from < lengths.length; ) {
    let to = from + 1;
    for (let waste = 0; to < lengths.length; to++) {
      waste += lengths[from] ** 2 - lengths[to] ** 2;
      if (waste > SPARE_PAIRS) break;
    }
    buckets.push(bucketOf(tape, first, lengths.slice(from, to), heads));
    while (from < to) first += lengths[from++];
  }
  const back = new Int32Array(first * heads);
  let row = 0;
  for (const { picks } of buckets)
    for (let i = 0; i < picks.length; i++, row++) if (picks[i] >= 0) back[picks[i]] = row;
  return { heads, buckets, back };
}

/** From [rows, heads x size] to the picked [row, head]s, each [size]. */
export const perHead = (x: Node, heads: number, picks: Int32Array): Node => gather(reshape(x, x.width / heads), picks);

export interface Attention {
  queries: Node;
  keys: Node;
  values: Node;
  /** More terms for a bucket's unscaled scores, each [windows x heads x longest, longest]. */
  moreScores?(bucket: Bucket): Node[];
  /** Dropout on the attention weights. */
  drop(weights: Node): Node;
}

/** The queries, keys, values and result are [subwords, width]. */
export function attend({ queries, keys, values, moreScores, drop }: Attention, { heads, buckets, back }: Layout): Node {
  const { tape, width } = queries;
  const parts = buckets.map((bucket) =>
    tape.scope(() => {
      const { lengths, picks, bias } = bucket;
      const batches = lengths.length * heads;
      const content = product(perHead(queries, heads, picks), perHead(keys, heads, picks), batches, true);
      const scores = scale((moreScores?.(bucket) ?? []).reduce(add, content), 1 / Math.sqrt(width / heads));
      const weights = drop(softmax(bias ? add(scores, bias) : scores));
      return product(weights, perHead(values, heads, picks), batches, false);
    }),
  );
  return reshape(gather(concat(parts, 0), back), width);
}

/** The same in one kernel, for kernels that have it: with no bias, no dropout and no gradient. */
export function attendAtOnce(inputs: Node[], lengths: readonly number[], heads: number): Node {
  const [queries, keys, values] = inputs;
  return queries.tape.record([], (k) => ({
    value: k.attention?.(queries.matrix, keys.matrix, values.matrix, lengths, heads) as Matrix,
  }));
}
