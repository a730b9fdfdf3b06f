// A model's weights as a safetensors file: as floats or as bytes, and without the rows that are all zeros.
import { ToxspanError } from '../common/errors.js';
import { readSafetensors, type Tensor, tensorBytes, writeSafetensors } from '../common/safetensors.js';
import { type Quantized, quantize, restore } from '../kernels/quantize.js';
import type { Floats } from '../kernels/scores.js';
import type { Parameter } from '../steps/parameter.js';

export const PRECISIONS = ['float32', 'int8'] as const;
/** @useDeclaredType */
export type Precision = (typeof PRECISIONS)[number];

export interface SavedWeights {
  data: Float32Array | Quantized;
  shape: number[];
}

/** Beside a tensor of bytes: what a step is worth in each row. */
const SCALES = '#scales';
/** Beside a tensor that has only some of its rows: a bit for each row, lowest first, and then a last bit that is set. */
const ROWS = '#rows';

/** In place of a tensor of bytes whose values lie from -7 to 7: two values a byte, the first in the low bits. */
const HALVES = '#halves';

/** Smaller or narrower weights stay floats, since their scales would eat the gain. */
const FEWEST = { values: 256, width: 8 };

function usedRows(data: Float32Array, width: number): number[] {
  const used: number[] = [];
  for (let at = 0; at < data.length; at++) {
    if (data[at] === 0) continue;
    used.push(Math.floor(at / width));
    at = used[used.length - 1] * width + width - 1;
  }
  return used;
}

/** The weights in four bits each, if that loses nothing. It is so for a table that was rounded and then frozen. */
function inHalves(data: Float32Array, width: number): Quantized | undefined {
  const { values, scales } = quantize(data, width, 7);
  const isExact = (value: number, at: number): boolean =>
    Math.abs(value - values[at] * scales[Math.floor(at / width)]) <= 1e-4 * scales[Math.floor(at / width)];
  if (width % 2 > 0 || !data.every(isExact)) return undefined;
  return {
    scales,
    values: new Int8Array(data.length / 2).map((_, i) => (values[2 * i] & 15) | (values[2 * i + 1] << 4)),
  };
}

/** A caller may use its file's bytes again, so they are copied, unless they are there for threads to share. */
function ownBytes({ buffer, byteOffset, length }: Uint8Array): Int8Array {
  const view = new Int8Array(buffer, byteOffset, length);
  return globalThis.SharedArrayBuffer && buffer instanceof SharedArrayBuffer ? view : view.slice();
}

function* tensorsOf(parameter: Parameter, precision: Precision): Generator<[string, Tensor]> {
  const { name, rowWidth: width } = parameter;
  let { data, shape } = parameter;
  const [rows, ...rest] = shape;
  const used = shape.length > 1 ? usedRows(data, width) : undefined;
  if (used && 4 * width * (rows - used.length) > rows / 8 + 256) {
    const bits = new Int8Array((rows >> 3) + 1);
    for (const row of [...used, rows]) bits[row >> 3] |= 1 << (row & 7);
    yield [name + ROWS, { data: bits, shape: [bits.length] }];
    const all = data;
    [data, shape] = [new Float32Array(used.length * width), [used.length, ...rest]];
    for (const [i, row] of used.entries()) data.set(all.subarray(row * width, (row + 1) * width), i * width);
  }
  if (precision === 'int8' && data.length >= FEWEST.values && width >= FEWEST.width) {
    const halves = parameter.trainable || shape.length > 2 ? undefined : inHalves(data, width);
    const { values, scales } = halves ?? quantize(data, width);
    yield [name + SCALES, { data: scales, shape: [scales.length] }];
    yield halves ? [name + HALVES, { data: values, shape: [shape[0], width / 2] }] : [name, { data: values, shape }];
  } else yield [name, { data, shape }];
}

export function writeWeights(parameters: readonly Parameter[], precision: Precision): Uint8Array {
  const tensors = parameters.flatMap((parameter) => [...tensorsOf(parameter, precision)]);
  // Floats come first, so that each starts at a multiple of four bytes.
  return writeSafetensors(new Map(tensors.sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT)));
}

export const asFloats = ({ data, shape }: SavedWeights): Floats => ({
  data: 'scales' in data ? restore(data) : data,
  shape,
});

function withAllRows(name: string, some: Floats, bits: Uint8Array): Floats {
  const used: number[] = [];
  for (let row = 0; row < 8 * bits.length; row++) if ((bits[row >> 3] >> (row & 7)) & 1) used.push(row);
  const [rows, [count, ...rest]] = [used.pop() ?? 0, some.shape];
  if (used.length !== count) throw new ToxspanError(`tensor ${name} is cut short or damaged`);
  const width = rest.reduce((a, b) => a * b, 1);
  const data = new Float32Array(rows * width);
  for (const [i, row] of used.entries())
    for (let k = 0; k < width; k++) data[row * width + k] = some.data[i * width + k];
  return { data, shape: [rows, ...rest] };
}

export function readWeights(file: Uint8Array): Map<string, SavedWeights> {
  const [floats, all] = [readSafetensors(file), tensorBytes(file)];
  const weights = new Map<string, SavedWeights>();
  for (const [key, tensor] of all) {
    if (key.endsWith(SCALES) || key.endsWith(ROWS)) continue;
    const halved = key.endsWith(HALVES);
    const name = halved ? key.slice(0, -HALVES.length) : key;
    const shape = halved ? [tensor.shape[0], 2 * tensor.shape[1]] : tensor.shape;
    const scales = floats.get(name + SCALES)?.data;
    const whole = scales?.length === shape[0] && tensor.bytes.length === tensor.shape.reduce((a, b) => a * b, 1);
    const saved = whole ? { data: { values: ownBytes(tensor.bytes), scales, halved }, shape } : floats.get(name);
    if (!saved) throw new ToxspanError(`tensor ${name} is cut short or damaged`);
    const bits = all.get(name + ROWS)?.bytes;
    weights.set(name, bits ? withAllRows(name, asFloats(saved), bits) : saved);
  }
  return weights;
}
