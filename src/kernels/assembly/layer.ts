// One layer of a small network whose weights stay packed in memory.
import { addProduct, paddedRow } from './shared/gemm';

export { pack } from './shared/gemm';

/** out = max(floor, x × weights + bias), in padded rows. A row of x starts every `step` bytes, so rows may overlap. */
export function layer(
  out: usize,
  x: usize,
  step: usize,
  packed: usize,
  bias: usize,
  rows: usize,
  inner: usize,
  columns: usize,
  floor: f32,
): void {
  const bytes = paddedRow(columns);
  for (let row: usize = 0; row < rows; row++)
    for (let at: usize = 0; at < bytes; at += 16) v128.store(out + row * bytes + at, v128.load(bias + at));
  addProduct(out, x, packed, rows, inner, columns, step);
  for (let at = out; at < out + rows * bytes; at += 16) v128.store(at, f32x4.pmax(v128.load(at), f32x4.splat(floor)));
}

/** The highest value of each column. `columns` is a multiple of 4. */
export function highest(out: usize, x: usize, step: usize, rows: usize, columns: usize): void {
  for (let at: usize = 0; at < 4 * columns; at += 16) {
    let most = v128.load(x + at);
    for (let row: usize = 1; row < rows; row++) most = f32x4.pmax(most, v128.load(x + row * step + at));
    v128.store(out + at, most);
  }
}
