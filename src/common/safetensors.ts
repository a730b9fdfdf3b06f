// Reads and writes the safetensors format: an 8-byte header length, a JSON header, then little-endian data.
import * as v from 'valibot';
import { ToxspanError } from './errors.js';
import { count } from './schema.js';

export interface Weights {
  data: Float32Array;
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

/** Copies out each F32, F16 or BF16 tensor as float32. Integer tensors, which are no weights, are left out. */
export function readSafetensors(bytes: Uint8Array): Map<string, Weights> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const body = bytes.length < 8 ? Infinity : 8 + Number(view.getBigUint64(0, true));
  if (body > bytes.length) throw new ToxspanError('not a safetensors file, or cut short');
  const header = v.safeParse(Header, new TextDecoder().decode(bytes.subarray(8, body)));
  if (!header.success) throw new ToxspanError('the safetensors header is damaged');
  const { __metadata__, ...entries } = header.output;
  const tensors = new Map<string, Weights>();
  for (const [
    name,
    {
      dtype,
      shape,
      data_offsets: [start, end],
    },
  ] of Object.entries(entries)) {
    if (/^(I|U|BOOL)/.test(dtype)) continue;
    const type = FLOATS[dtype];
    if (!type) throw new ToxspanError(`tensor ${name} is ${dtype}; only F32, F16 and BF16 can be read`);
    if (body + end > bytes.length || end - start !== shape.reduce((a, b) => a * b, type.bytes)) {
      throw new ToxspanError(`tensor ${name} is cut short or damaged`);
    }
    tensors.set(name, { data: type.read(new Uint8Array(bytes.subarray(body + start, body + end)).buffer), shape });
  }
  return tensors;
}

export function writeSafetensors(tensors: ReadonlyMap<string, Weights>, metadata?: Record<string, string>): Uint8Array {
  const header: Record<string, unknown> = { __metadata__: metadata };
  let size = 0;
  for (const [name, { data, shape }] of tensors) {
    header[name] = { dtype: 'F32', shape, data_offsets: [size, size + data.byteLength] };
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
