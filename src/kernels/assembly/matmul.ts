// The product of two float32 matrices.
import { addProduct, pack, paddedRow, transpose } from './shared/gemm';

/** `out` has room for padded rows, but ends up without padding. `b` is overwritten, and has room for `a` too. */
export function matmul(
  out: usize,
  a: usize,
  b: usize,
  packed: usize,
  rows: usize,
  inner: usize,
  columns: usize,
  transposeA: bool,
  transposeB: bool,
): void {
  const step = paddedRow(columns);
  pack(packed, b, inner, columns, transposeB);
  if (transposeA) transpose(b, inner * 4, a, rows * 4, inner, rows);
  memory.fill(out, 0, rows * step);
  addProduct(out, transposeA ? b : a, packed, rows, inner, columns);
  for (let i: usize = 1; step > columns * 4 && i < rows; i++)
    memory.copy(out + i * columns * 4, out + i * step, columns * 4);
}
