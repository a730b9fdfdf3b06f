// The product of two float32 matrices, on a SIMD kernel or its plain twin.

import { heapFor } from './heap.js';
import { binary } from './matmul.generated.js';
import { checkSize } from './scores.js';
import { padded } from './wasm.js';

export interface MatmulShape {
  rows: number;
  inner: number;
  columns: number;
  /** `a` is [inner, rows]. */
  transposeA?: boolean;
  /** `b` is [columns, inner]. */
  transposeB?: boolean;
}

const openHeap = /* @__PURE__ */ heapFor<'matmul'>(binary);

function plainMatmul(a: Float32Array, b: Float32Array, shape: MatmulShape): Float32Array {
  const { rows, inner, columns, transposeA, transposeB } = shape;
  const right = transposeB ? b.map((_, at) => b[(at % columns) * inner + Math.floor(at / columns)]) : b;
  const out = new Float32Array(rows * columns);
  const sums = new Float64Array(columns);
  for (let i = 0; i < rows; i++) {
    for (let k = 0; k < inner; k++) {
      const factor = a[transposeA ? k * rows + i : i * inner + k];
      for (let j = 0, at = k * columns; j < columns; j++) sums[j] += factor * right[at + j];
    }
    out.set(sums, i * columns);
    sums.fill(0);
  }
  return out;
}

/** a: [rows, inner]; b: [inner, columns]. Returns [rows, columns]. A row's result never depends on the other rows. */
export function matmul(a: Float32Array, b: Float32Array, shape: MatmulShape): Float32Array {
  const { rows, inner, columns, transposeA = false, transposeB = false } = shape;
  checkSize('matmul: a', a, rows, inner);
  checkSize('matmul: b', b, inner, columns);
  const heap = openHeap();
  const at = heap.borrow(
    4 * rows * padded(columns),
    a.byteLength,
    Math.max(b.byteLength, transposeA ? a.byteLength : 0),
    4 * inner * padded(columns),
  );
  if (!at) return plainMatmul(a, b, shape);
  const [out, left, right, packed] = at;
  heap.f32.set(a, left / 4);
  heap.f32.set(b, right / 4);
  heap.exports?.matmul(out, left, right, packed, rows, inner, columns, +transposeA, +transposeB);
  return heap.f32.slice(out / 4, out / 4 + rows * columns);
}
