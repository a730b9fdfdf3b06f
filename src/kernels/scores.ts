// Score arrays, and the forms in which callers may pass them.
import { quote, ToxspanError } from '../common/errors.js';

/** Row-major float32 values in ordinary memory. */
export interface Floats {
  data: Float32Array;
  shape: number[];
}

/** The result of a loop on typed arrays that brings its own gradient. */
export interface Fused extends Floats {
  /** From the gradient by this result, which it must use at once, the gradient by each input. */
  backward(gradient: Float32Array): Float32Array[];
}

/** @inline */
export type FloatArray = Float32Array | Float64Array;

/** Row-major scores. */
export interface Scores {
  data: FloatArray;
  shape: number[];
}

/** @inline */
type Flat = FloatArray | readonly number[];
type Nested = Flat | readonly Nested[];

/** Nested arrays, or row-major `data` with a `shape`, or with `dims` as ONNX Runtime's tensors have. */
export type ScoresInput = Nested | { data: Flat; shape: readonly number[] } | { data: Flat; dims: readonly number[] };

// By tag and not `instanceof`, which fails for arrays from another realm, as under Jest.
function isFloatArray(value: unknown): value is FloatArray {
  const tag = (value as FloatArray | undefined)?.[Symbol.toStringTag];
  return tag === 'Float32Array' || tag === 'Float64Array';
}

function isList(value: unknown): value is Nested {
  return Array.isArray(value) || isFloatArray(value);
}

function flatten(what: string, input: Nested): Scores {
  const shape: number[] = [];
  for (let part: unknown = input; isList(part) && shape.length < 8; part = part[0]) shape.push(part.length);
  const data: number[] = [];
  const place: number[] = [];
  const refuse = (index: number, problem: string): never => {
    throw new ToxspanError(`${what}[${[...place, index].join('][')}] ${problem}`);
  };
  const visit = (list: Nested): void => {
    const width = shape[place.length + 1];
    for (let index = 0; index < list.length; index++) {
      const item: unknown = list[index];
      if (width === undefined) {
        data.push(typeof item === 'number' ? item : refuse(index, `must be a number, but is ${quote(item)}`));
      } else if (isList(item) && item.length === width) {
        place.push(index);
        visit(item);
        place.pop();
      } else {
        const actual = isList(item) ? `has ${item.length}` : `is ${quote(item)}`;
        refuse(index, `must have ${width} entries, as the first does, but ${actual}`);
      }
    }
  };
  visit(input);
  return { data: new Float64Array(data), shape };
}

function unwrap(what: string, input: unknown): Scores {
  const { data, dims, shape = dims } = (input ?? {}) as { data?: unknown; dims?: unknown; shape?: unknown };
  if (!isList(data) || !Array.isArray(shape)) {
    throw new ToxspanError(
      `${what} must be nested arrays, or { data, shape } with a Float32Array or Float64Array, but is ${quote(input)}`,
    );
  }
  const values = isFloatArray(data) ? data : flatten(`${what}.data`, data).data;
  if (!shape.every((n) => Number.isInteger(n) && n >= 0) || shape.reduce((a, b) => a * b, 1) !== values.length) {
    throw new ToxspanError(
      `${what} has ${values.length} values, which do not fill the shape [${shape.map(quote).join(', ')}]`,
    );
  }
  return { data: values, shape: [...shape] };
}

/**
 * Checks the form of scores, but not their values. Typed data is not copied.
 *
 * @param what Reads like `Crf.viterbi: emissions`.
 * @param layouts The names of the axes, for each rank that is allowed, lowest first.
 */
export function readScores(what: string, input: ScoresInput, ...layouts: (readonly string[])[]): Scores {
  const scores = isList(input) ? flatten(what, input) : unwrap(what, input);
  const { shape } = scores;
  if (isList(input) && shape.at(-1) === 0) {
    // An empty array cannot show the axes inside it.
    const rank = layouts.find((axes) => axes.length > shape.length)?.length ?? 0;
    while (shape.length < rank) shape.push(0);
  }
  if (layouts.some((axes) => axes.length === shape.length)) return scores;
  const expected = layouts.map((axes) => `[${axes.join(', ')}]`).join(' or ');
  throw new ToxspanError(`${what} must have the shape ${expected}, but has [${shape.join(', ')}]`);
}

/** The error for NaN or +Infinity. -Infinity is a score: it rules a choice out. */
export function badScore(what: string, place: readonly number[], value: number): ToxspanError {
  return new ToxspanError(`${what}[${place.join('][')}] is ${value}; a score must be finite or -Infinity`);
}

/** Refuses a flat array of the wrong size, which a kernel would read past or cut short. */
export function checkSize(what: string, { length }: FloatArray, rows: number, columns: number): void {
  if (length !== rows * columns)
    throw new ToxspanError(`${what} must have ${rows} x ${columns} values, but has ${length}`);
}

/** The arrays one after another. */
export function joinFloats(parts: readonly Float32Array[]): Float32Array {
  if (parts.length === 1) return parts[0];
  const all = new Float32Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    all.set(part, at);
    at += part.length;
  }
  return all;
}

export function allFinite(values: Float32Array): boolean {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return Number.isFinite(sum);
}
