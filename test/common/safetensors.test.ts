import { expect, test } from 'vitest';
import { readSafetensors, writeSafetensors } from '../../src/common/safetensors.js';

function file(dtype, count, bytes) {
  const header = Buffer.from(JSON.stringify({ x: { dtype, shape: [count], data_offsets: [0, bytes.length] } }));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(header.length));
  return Buffer.concat([length, header, Buffer.from(bytes)]);
}

test('what is written reads back', () => {
  const tensors = new Map([
    ['a', { data: Float32Array.of(0, 1, -2.5, 3).subarray(1), shape: [3, 1] }],
    ['é', { data: new Float32Array(0), shape: [0] }],
  ]);
  expect(readSafetensors(writeSafetensors(tensors, { format: 'pt' }))).toEqual(tensors);
});

test('half-precision weights are widened, and integer tensors left out', () => {
  const values = (dtype, ...bits) => [
    ...readSafetensors(file(dtype, bits.length, new Uint8Array(Uint16Array.from(bits).buffer))).get('x').data,
  ];
  expect(values('F16', 0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00)).toEqual([1, -2.5, 2 ** -24, 65504, -Infinity]);
  expect(values('BF16', 0x3f80, 0xc020)).toEqual([1, -2.5]);
  expect(readSafetensors(file('I64', 1, new Uint8Array(8))).size).toBe(0);
});

test.each([
  [new Uint8Array(3), /not a safetensors file/],
  [Buffer.from('version https://git-lfs'), /not a safetensors file/],
  [file('F32', 2, new Uint8Array(8)).subarray(0, -1), /cut short/],
  [file('F32', 3, new Uint8Array(8)), /damaged/],
  [file('F64', 1, new Uint8Array(8)), /only F32, F16 and BF16/],
])('refuses a damaged file: %#', (bytes, message) => {
  expect(() => readSafetensors(bytes)).toThrow(message);
});
