// Reads emissions, padded or not, as sequences without padding, and words the errors about them.
import { OptionError, quote, ToxspanError } from '../common/errors.js';
import { addEdges, type Chain } from '../kernels/chain.js';
import { badScore, type FloatArray, readScores, type Scores, type ScoresInput } from '../kernels/scores.js';

/** Which tokens of a batch are real. The others are never read, and are left out of paths. */
export interface Padding {
  /** The number of tokens at the start of each sequence. 0 gives the loss 0 and an empty path. */
  lengths?: ArrayLike<number>;
  /** [batch, length], or [length] for one sequence. It may start with 0 and have holes. */
  mask?: ArrayLike<ArrayLike<number | boolean>> | ArrayLike<number | boolean>;
}

export interface Sequence {
  caller: string;
  /** Its place in the batch, if there is one. */
  index: number | undefined;
  /** [length, tags] */
  emissions: FloatArray;
  length: number;
  /** Under a mask, where each token stands in the padded row. */
  positions?: number[];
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

export function checkCount(what: string, list: unknown, count: number, unit: string): void {
  const actual = typeof list === 'object' ? (list as ArrayLike<unknown> | null)?.length : undefined;
  if (actual === count) return;
  const found = actual === undefined ? `is ${quote(list)}` : `has ${actual}`;
  throw new ToxspanError(`${what} must have ${count} entries, one for each ${unit}, but ${found}`);
}

function keptPositions(what: string, mask: ArrayLike<unknown>, width: number): number[] {
  checkCount(what, mask, width, 'token');
  const positions: number[] = [];
  for (let position = 0; position < width; position++) {
    const flag = mask[position];
    if (flag === 1 || flag === true) positions.push(position);
    else if (flag !== 0 && flag !== false) {
      throw new ToxspanError(`${what}[${position}] must be 0, 1 or a boolean, but is ${quote(flag)}`);
    }
  }
  return positions;
}

export function splitBatch(caller: string, { data, shape }: Scores, { lengths, mask }: Padding): Sequence[] {
  const batched = shape.length === 3;
  const [batch, width, size] = batched ? shape : [1, ...shape];
  if (lengths && mask) throw new OptionError(`${caller}: give lengths or a mask, not both`);
  if (lengths !== undefined) checkCount(`${caller}: lengths`, lengths, batch, 'sequence');
  if (mask !== undefined && batched) checkCount(`${caller}: mask`, mask, batch, 'sequence');
  const sequences: Sequence[] = [];
  for (let row = 0; row < batch; row++) {
    const index = batched ? row : undefined;
    const first = row * width * size;
    if (mask !== undefined) {
      const flags = (batched ? mask[row] : mask) as ArrayLike<unknown>;
      const positions = keptPositions(`${caller}: mask${batched ? `[${row}]` : ''}`, flags, width);
      const emissions = new Float64Array(positions.length * size);
      for (let t = 0; t < positions.length; t++) {
        for (let tag = 0; tag < size; tag++) emissions[t * size + tag] = data[first + positions[t] * size + tag];
      }
      sequences.push({ caller, index, emissions, length: positions.length, positions });
      continue;
    }
    const length = lengths ? lengths[row] : width;
    if (!Number.isInteger(length) || length < 0 || length > width) {
      throw new ToxspanError(
        `${caller}: lengths[${row}] must be a whole number from 0 to ${width}, but is ${quote(length)}`,
      );
    }
    sequences.push({ caller, index, emissions: data.subarray(first, first + length * size), length });
  }
  return sequences;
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
