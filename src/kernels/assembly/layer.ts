// One layer of a small network whose weights stay packed in memory.
import { addProduct, paddedRow } from './shared/gemm';

export { pack } from './shared/gemm';

export function repeat(out: usize, row: usize, rows: usize, bytes: usize): void {
  for (const end = out + rows * bytes; out < end; out += bytes)
    for (let at: usize = 0; at < bytes; at += 16) v128.store(out + at, v128.load(row + at));
}

/** out = max(floor, out + x × weights), in padded rows. A row of x starts every `step` bytes, so rows may overlap. */
export function layer(
  out: usize,
  x: usize,
  step: usize,
  packed: usize,
  rows: usize,
  inner: usize,
  columns: usize,
  floor: f32,
): void {
  addProduct(out, x, packed, rows, inner, columns, step);
  if (floor === -Infinity) return;
  const end = out + rows * paddedRow(columns);
  for (let at = out; at < end; at += 16) v128.store(at, f32x4.pmax(v128.load(at), f32x4.splat(floor)));
}

/** The highest value of each column. `columns` is a multiple of 4. */
export function highest(out: usize, x: usize, step: usize, rows: usize, columns: usize): void {
  for (let at: usize = 0; at < 4 * columns; at += 16) {
    let most = v128.load(x + at);
    for (let row: usize = 1; row < rows; row++) most = f32x4.pmax(most, v128.load(x + row * step + at));
    v128.store(out + at, most);
  }
}
