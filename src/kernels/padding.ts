// Which tokens of a padded batch are real, and the forms in which runtimes give masks, lengths and tags.

import * as v from 'valibot';
import { OptionError, quote, ToxspanError } from '../common/errors.js';
import { unchecked } from '../common/schema.js';

/**
 * A list or a list of lists, a typed array, or a tensor of ONNX Runtime or transformers.js. Bigints count as numbers.
 * For a batch, one flat list may hold the rows one after another.
 */
export type Listed<Item = number> =
  | ArrayLike<Item | bigint>
  | ArrayLike<ArrayLike<Item | bigint>>
  | { data: ArrayLike<Item | bigint>; shape: readonly number[] }
  | { data: ArrayLike<Item | bigint>; dims: readonly number[] };

/** Which tokens are real. The others are never read. */
export interface Padding {
  /** The number of tokens at the start of each sequence, or just the number if there is one. It may be 0. */
  lengths?: number | Listed;
  /** [batch, length], or [length] for one sequence. It may start with 0 and have holes. */
  mask?: Listed<number | boolean>;
}

export const Padded = v.strictObject({ lengths: unchecked, mask: unchecked });

/** The real tokens of one sequence. */
export interface Kept {
  length: number;
  /** Under a mask, where each stands in the padded row. */
  positions?: number[];
}

const lengthOf = (list: unknown): number | undefined =>
  typeof list === 'object' ? (list as ArrayLike<unknown> | null)?.length : undefined;

const asNumber = (item: unknown): unknown => (typeof item === 'bigint' ? Number(item) : item);

/** A tensor's values with its axes. Anything else is its own values. */
function unwrap(what: string, input: unknown): { values: unknown; shape?: number[] } {
  const { data, dims, shape = dims } = Object(input);
  if (lengthOf(data) === undefined || !Array.isArray(shape)) return { values: input };
  if (shape.every(Number.isInteger) && shape.reduce((a, b) => a * b, 1) === data.length) return { values: data, shape };
  throw new ToxspanError(`${what} has ${data.length} values, which do not fill the shape ${quote(shape)}`);
}

/** `count` entries, one for each `unit`. */
export function readList(what: string, input: unknown, count: number, unit: string): ArrayLike<unknown> {
  const list = unwrap(what, input).values as ArrayLike<unknown>;
  const actual = lengthOf(list);
  if (actual !== count) {
    const found = actual === undefined ? `is ${quote(list)}` : `has ${actual}`;
    throw new ToxspanError(`${what} must have ${count} entries, one for each ${unit}, but ${found}`);
  }
  return Array.prototype.some.call(list, (item) => typeof item === 'bigint') ? Array.from(list, asNumber) : list;
}

/** One row for each sequence, for `readList` to check. Without a batch axis, a list is the row itself. */
export function readRows(what: string, input: unknown, batch: number | undefined): ArrayLike<unknown> {
  const { values, shape } = unwrap(what, input);
  const count = batch ?? 1;
  if (shape && shape.length > 1 && (shape.length > 2 || shape[0] !== count)) {
    throw new ToxspanError(`${what} must have the shape [${count}, length], but has ${quote(shape)}`);
  }
  if (batch === undefined) return [values];
  const length = lengthOf(values);
  const flat = shape || (length && typeof (values as unknown[])[0] !== 'object');
  if (!flat || length === undefined || length % batch > 0) return readList(what, values, batch, 'sequence');
  const width = length / batch;
  return Array.from({ length: batch }, (_, row) => Array.prototype.slice.call(values, row * width, (row + 1) * width));
}

function keptPositions(what: string, row: unknown, width: number): number[] {
  const mask = readList(what, row, width, 'token');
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

/** Each sequence's real tokens, of `width` in all. `batch` is undefined for scores that have no batch axis. */
export function readPadding(caller: string, padding: Padding, batch: number | undefined, width: number): Kept[] {
  const { lengths, mask } = padding;
  const count = batch ?? 1;
  if (lengths !== undefined && mask !== undefined) throw new OptionError(`${caller}: give lengths or a mask, not both`);
  if (mask !== undefined) {
    const rows = Array.isArray(mask) && typeof mask[0] === 'object' ? count : batch;
    return Array.from(readRows(`${caller}: mask`, mask, rows), (row, index) => {
      const positions = keptPositions(`${caller}: mask${rows === undefined ? '' : `[${index}]`}`, row, width);
      return { length: positions.length, positions };
    });
  }
  if (lengths === undefined) return new Array(count).fill({ length: width });
  const list = count === 1 && typeof lengths !== 'object' ? [lengths] : lengths;
  return Array.from(readList(`${caller}: lengths`, list, count, 'sequence'), (length, row) => {
    if (typeof length === 'number' && Number.isInteger(length) && length >= 0 && length <= width) return { length };
    throw new ToxspanError(
      `${caller}: lengths[${row}] must be a whole number from 0 to ${width}, but is ${quote(length)}`,
    );
  });
}
