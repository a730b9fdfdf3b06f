// XLNet's attention scores, which add terms for the distance between two subwords and for whether they share a segment.
import type { Floats } from '../../../backends/backend.js';
import { gather, product, reshape } from '../../../backends/ops.js';
import type { Node } from '../../../backends/tape.js';
import { type Bucket, perHead } from './attention.js';

/** Sinusoids for the distances from `longest` down to 1 - longest, those past `clamp` counting as that. */
export function distanceRows(longest: number, width: number, clamp: number): Floats {
  const data = new Float32Array(2 * longest * width).map((_, at) => {
    const distance = Math.max(-clamp, Math.min(clamp, longest - Math.floor(at / width)));
    const angle = distance * 10_000 ** ((-2 * (at % (width / 2))) / width);
    return at % width < width / 2 ? Math.sin(angle) : Math.cos(angle);
  });
  return { data, shape: [2 * longest, width] };
}

/**
 * Scores each query of a bucket against rows of a table, and gives each pair of subwords the score of one row.
 * `rowOf` is given the two positions and their window's first row, and answers from 0 to `count` - 1.
 */
function byTable(
  queries: Node,
  table: { name: string; rows: Node; from: number; count: number },
  { first, lengths, picks, shared }: Bucket,
  rowOf: (query: number, key: number, start: number) => number,
): Node {
  const { name, rows, from, count } = table;
  const [longest] = lengths;
  const batches = picks.length / longest;
  const heads = batches / lengths.length;
  const layOut = (): Int32Array[] => {
    const repeated = new Int32Array(batches * count).map(
      (_, at) => (from + (at % count)) * heads + (Math.floor(at / count) % heads),
    );
    const cells = new Int32Array(picks.length * longest);
    let [row, start] = [0, first];
    for (const length of lengths) {
      for (let i = 0; i < heads * longest; i++, row++)
        for (let key = 0; key < longest; key++)
          cells[row * longest + key] = row * count + rowOf(i % longest, key, start);
      start += length;
    }
    return [repeated, cells];
  };
  const [repeated, cells] = shared.get(name) ?? layOut();
  shared.set(name, [repeated, cells]);
  const scores = product(perHead(queries, heads, picks), perHead(rows, heads, repeated), batches, true);
  return reshape(gather(reshape(scores, 1), cells), longest);
}

/** distances: the projected `distanceRows` of any length up from the bucket's. */
export function distanceScores(queries: Node, distances: Node, bucket: Bucket): Node {
  const [longest] = bucket.lengths;
  const table = { name: 'distances', rows: distances, from: distances.rows / 2 - longest, count: 2 * longest };
  return byTable(queries, table, bucket, (query, key) => longest - query + key);
}

/** segments: a row for the same segment, and one for another. */
export function segmentScores(queries: Node, segments: Node, typeIds: Int32Array, bucket: Bucket): Node {
  const differ = (query: number, key: number, start: number): number =>
    +(typeIds[start + query] !== typeIds[start + key]);
  return byTable(queries, { name: 'segments', rows: segments, from: 0, count: 2 }, bucket, differ);
}
