// Terms of attention's scores that depend only on how far apart two subwords are.
import { add, gather, reshape } from '../../../backends/ops.js';
import type { Node, Tape } from '../../../backends/tape.js';
import { type Bucket, type Layout, MASKED } from './attention.js';

/** MPNet's table has this many rows: half for keys before the query, and half for keys after it. */
export const DISTANCE_CLASSES = 32;

/** `term` gives [rows, longest], whose rows repeat down the bucket's scores. */
function withTerm(layout: Layout, term: (longest: number) => Node | undefined): Layout {
  const buckets = layout.buckets.map((bucket): Bucket => {
    const own = term(bucket.lengths[0]);
    if (!own) return bucket;
    const repeated = gather(
      own,
      bucket.picks.map((_, row) => row % own.rows),
    );
    return { ...bucket, bias: bucket.bias ? add(bucket.bias, repeated) : repeated };
  });
  return { ...layout, buckets };
}

/** A subword attends only to those at most `reach` away. */
export function withReach(tape: Tape, layout: Layout, reach: number): Layout {
  return withTerm(layout, (longest) => {
    if (longest <= reach + 1) return undefined;
    const data = new Float32Array(longest * longest).fill(MASKED);
    for (let at = 0; at < longest; at++) {
      data.fill(0, at * longest + Math.max(0, at - reach), at * longest + Math.min(longest, at + reach + 1));
    }
    return tape.constant({ data, shape: [longest, longest] });
  });
}

/** Distances under 8 have a class each, and longer ones two for each doubling, up to 128. */
function distanceClass(offset: number): number {
  const distance = Math.abs(offset);
  const own = distance < 8 ? distance : Math.min(15, 8 + Math.floor(2 * Math.log2(distance / 8)));
  return offset > 0 ? own + DISTANCE_CLASSES / 2 : own;
}

/** table: [classes, heads], a learned term for each. */
export function withLearnedBias(layout: Layout, table: Node): Layout {
  const { heads } = layout;
  return withTerm(layout, (longest) => {
    const classes = new Int32Array(2 * longest).map((_, at) => distanceClass(at - longest));
    const cells = new Int32Array(heads * longest * longest);
    for (let row = 0; row < heads * longest; row++) {
      const [head, query] = [Math.floor(row / longest), row % longest];
      for (let key = 0; key < longest; key++)
        cells[row * longest + key] = classes[longest + key - query] * heads + head;
    }
    return reshape(gather(reshape(table, 1), cells), longest);
  });
}
