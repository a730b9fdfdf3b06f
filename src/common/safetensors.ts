// Reads and writes the safetensors format: an 8-byte header length, a JSON header, then little-endian data.
import * as v from 'valibot';
import { ToxspanError } from './errors.js';
import { count } from './schema.js';

export interface Weights {
  data: Float32Array;
  shape: number[];
}

export interface Tensor {
  data: Float32Array | Int8Array;
  shape: number[];
}

const Entry = v.object({ dtype: v.string(), shape: v.array(count), data_offsets: v.tuple([count, count]) });
const Header = v.pipe(v.string(), v.parseJson(), v.objectWithRest({ __metadata__: v.optional(v.unknown()) }, Entry));

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

const FLOATS: Record<string, { bytes: number; read(buffer: ArrayBuffer): Float32Array }> = {
  F32: { bytes: 4, read: (buffer) => new Float32Array(buffer) },
  F16: { bytes: 2, read: (buffer) => Float32Array.from(new Uint16Array(buffer), fromHalf) },
  BF16: {
    bytes: 2,
    read: (buffer) => new Float32Array(Uint32Array.from(new Uint16Array(buffer), (x) => x << 16).buffer),
  },
};

/** Each tensor's bytes, as a view of the file's. */
export function tensorBytes(bytes: Uint8Array): Map<string, { dtype: string; shape: number[]; bytes: Uint8Array }> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const body = bytes.length < 8 ? Infinity : 8 + Number(view.getBigUint64(0, true));
  if (body > bytes.length) throw new ToxspanError('not a safetensors file, or cut short');
  const header = v.safeParse(Header, new TextDecoder().decode(bytes.subarray(8, body)));
  if (!header.success) throw new ToxspanError('the safetensors header is damaged');
  const { __metadata__, ...entries } = header.output;
  return new Map(
    Object.entries(entries).map(([name, { dtype, shape, data_offsets: offsets }]) => {
      if (body + offsets[1] > bytes.length) throw new ToxspanError(`tensor ${name} is cut short or damaged`);
      return [name, { dtype, shape, bytes: bytes.subarray(body + offsets[0], body + offsets[1]) }];
    }),
  );
}

/** Copies out each F32, F16 or BF16 tensor as float32. Integer tensors, which are no weights, are left out. */
export function readSafetensors(file: Uint8Array): Map<string, Weights> {
  const tensors = new Map<string, Weights>();
  for (const [name, { dtype, shape, bytes }] of tensorBytes(file)) {
    if (/^(I|U|BOOL)/.test(dtype)) continue;
    const type = FLOATS[dtype];
    if (!type) throw new ToxspanError(`tensor ${name} is ${dtype}; only F32, F16 and BF16 can be read`);
    if (bytes.length !== shape.reduce((a, b) => a * b, type.bytes)) {
      throw new ToxspanError(`tensor ${name} is cut short or damaged`);
    }
    tensors.set(name, { data: type.read(new Uint8Array(bytes).buffer), shape });
  }
  return tensors;
}

export function writeSafetensors(tensors: ReadonlyMap<string, Tensor>, metadata?: Record<string, string>): Uint8Array {
  const header: Record<string, unknown> = { __metadata__: metadata };
  let size = 0;
  for (const [name, { data, shape }] of tensors) {
    header[name] = {
      dtype: data instanceof Int8Array ? 'I8' : 'F32',
      shape,
      data_offsets: [size, size + data.byteLength],
    };
    size += data.byteLength;
  }
  const json = new TextEncoder().encode(JSON.stringify(header));
  // Spaces pad the header, so that the data is aligned for readers that map the file.
  let position = 8 + Math.ceil(json.length / 8) * 8;
  const bytes = new Uint8Array(position + size).fill(32, 8, position);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(position - 8), true);
  bytes.set(json, 8);
  for (const { data } of tensors.values()) {
    bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), position);
    position += data.byteLength;
  }
  return bytes;
}
