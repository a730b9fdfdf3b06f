// Reads emissions, padded or not, as sequences without padding, and words the errors about them.

import { ToxspanError } from '../common/errors.js';
import { addEdges, type Chain } from '../kernels/chain.js';
import { type Kept, type Padding, readList, readPadding, readRows } from '../kernels/padding.js';
import { badScore, type FloatArray, readScores, type Scores, type ScoresInput } from '../kernels/scores.js';

export interface Sequence extends Kept {
  caller: string;
  /** Its place in the batch, if there is one. */
  index: number | undefined;
  /** [length, tags] */
  emissions: FloatArray;
  /** The tokens with their padding. */
  width: number;
}

export const SINGLE = ['length', 'tags'];
export const BATCH = ['batch', 'length', 'tags'];

export function positionOf({ positions }: Sequence, token: number): number {
  return positions ? positions[token] : token;
}

export function sequenceError({ caller, index }: Sequence, problem: string): ToxspanError {
  return new ToxspanError(`${caller}: ${index === undefined ? '' : `in sequence ${index}, `}${problem}`);
}

export function readEmissions(
  caller: string,
  tags: readonly string[],
  input: ScoresInput,
  layouts: string[][],
): Scores {
  const scores = readScores(`${caller}: emissions`, input, ...layouts);
  const { shape } = scores;
  const width = shape[shape.length - 1];
  if (width !== tags.length && (width > 0 || shape[shape.length - 2] > 0)) {
    throw new ToxspanError(
      `${caller}: emissions has ${width} scores per token, but this CRF has ${tags.length} tags (${tags.join(', ')})`,
    );
  }
  shape[shape.length - 1] = tags.length;
  return scores;
}

/** The size of the batch axis, if there is one. */
export const batchOf = ({ shape }: Scores): number | undefined => (shape.length === 3 ? shape[0] : undefined);

export function splitBatch(caller: string, scores: Scores, padding: Padding): Sequence[] {
  const { data, shape } = scores;
  const batch = batchOf(scores);
  const [width, size] = shape.slice(-2);
  return readPadding(caller, padding, batch, width).map(({ length, positions }, row) => {
    const first = row * width * size;
    const emissions = positions ? new Float64Array(length * size) : data.subarray(first, first + length * size);
    positions?.forEach((position, t) => {
      for (let tag = 0; tag < size; tag++) emissions[t * size + tag] = data[first + position * size + tag];
    });
    return { caller, index: batch === undefined ? undefined : row, emissions, length, positions, width };
  });
}

/** Each sequence's tags, by position in its padded row. A row may leave its padding out, as a decoded path does. */
export function readTags<Tag>(what: string, input: unknown, scores: Scores, sequences: Sequence[]): ArrayLike<Tag>[] {
  const rows = readRows(what, input, batchOf(scores));
  return sequences.map(({ index, length, positions, width }, row) => {
    const count = (rows[row] as ArrayLike<Tag>)?.length === length ? length : width;
    const tags = readList(
      index === undefined ? what : `${what}[${index}]`,
      rows[row],
      count,
      'token',
    ) as ArrayLike<Tag>;
    if (!positions || count === width) return tags;
    const padded = new Array<Tag>(width);
    for (const [t, position] of positions.entries()) padded[position] = tags[t];
    return padded;
  });
}

/** A checked copy of the emissions, with the start and end scores added. */
export function tokenScores(chain: Chain, sequence: Sequence): Float64Array {
  const scores = new Float64Array(sequence.emissions);
  for (let at = 0; at < scores.length; at++) {
    if (scores[at] < Infinity) continue;
    const place = [positionOf(sequence, Math.floor(at / chain.size)), at % chain.size];
    if (sequence.index !== undefined) place.unshift(sequence.index);
    throw badScore(`${sequence.caller}: emissions`, place, scores[at]);
  }
  if (sequence.length > 0) addEdges(chain, scores, 0, sequence.length);
  return scores;
}

/** Refuses a token at which the best score of any path so far is not finite. */
export function checkReached(sequence: Sequence, token: number, best: number, among = 'tags'): void {
  if (Number.isFinite(best)) return;
  const position = positionOf(sequence, token);
  if (best !== -Infinity) throw sequenceError(sequence, `the scores overflow at position ${position}`);
  throw sequenceError(
    sequence,
    `no path is possible: constraints and -Infinity rule out all ${among} at position ${position}`,
  );
}
