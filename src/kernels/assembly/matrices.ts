// The plain back end's kernels, on row-major float32 matrices in one memory. matrices-plain.ts has their twins, and
// says what each does. Every matrix has room for two vectors past its end, and rows are written in order, so a row's
// last vector may spill into the next.
import { addProduct, pack, paddedRow, transpose } from './shared/gemm';
import { exponential, horner, rowSum, sigmoid, softmaxRow } from './shared/math';

export { packSome } from './shared/gemm';
export { attention, gelu, normalize } from './shared/inference';
export { lstmBackward, lstmForward } from './shared/lstm';
export { quantizedProduct, roundRows } from './shared/quantized';

/**
 * `packed` has room for one `b` with padded rows, and holds it already with `isPacked`. `work` has room for one `a` if it
 * is transposed, and for one result with padded rows if they need padding. A transposed `a` may be some columns of a
 * matrix that is `aWidth` wide.
 */
export function product(
  out: usize,
  a: usize,
  b: usize,
  bias: usize,
  packed: usize,
  work: usize,
  batches: usize,
  rows: usize,
  inner: usize,
  columns: usize,
  transposeA: bool,
  transposeB: bool,
  aWidth: usize,
  isPacked: bool,
): void {
  const step = paddedRow(columns);
  const padded = work + (transposeA ? 4 * inner * rows : 0);
  for (; batches > 0; batches--, out += 4 * rows * columns, a += 4 * rows * inner, b += 4 * inner * columns) {
    const sums = step > columns * 4 ? padded : out;
    if (!isPacked) pack(packed, b, inner, columns, transposeB);
    if (transposeA) transpose(work, inner * 4, a, aWidth * 4, inner, rows);
    if (bias) for (let i: usize = 0; i < rows; i++) memory.copy(sums + i * step, bias, columns * 4);
    else memory.fill(sums, 0, rows * step);
    addProduct(sums, transposeA ? work : a, packed, rows, inner, columns);
    for (let i: usize = 0; sums !== out && i < rows; i++)
      memory.copy(out + i * columns * 4, sums + i * step, columns * 4);
  }
}

function either(times: bool, x: v128, y: v128): v128 {
  return times ? f32x4.mul(x, y) : f32x4.add(x, y);
}

export function combine(out: usize, a: usize, b: usize, rows: usize, width: usize, column: bool, times: bool): void {
  const bytes = width * 4;
  for (let row: usize = 0; row < rows; row++, out += bytes, a += bytes) {
    if (column) {
      const y = v128.load32_splat(b + 4 * row);
      for (let at: usize = 0; at < bytes; at += 16) v128.store(out + at, either(times, v128.load(a + at), y));
    } else {
      for (let at: usize = 0; at < bytes; at += 16)
        v128.store(out + at, either(times, v128.load(a + at), v128.load(b + at)));
    }
  }
}

function addRow(to: usize, from: usize, bytes: usize): void {
  let at: usize = 0;
  for (; at + 16 <= bytes; at += 16) v128.store(to + at, f32x4.add(v128.load(to + at), v128.load(from + at)));
  for (; at < bytes; at += 4) store<f32>(to + at, load<f32>(to + at) + load<f32>(from + at));
}

export function sum(out: usize, x: usize, rows: usize, width: usize, axis: i32): void {
  const bytes = width * 4;
  if (!axis) memory.fill(out, 0, bytes);
  for (let row: usize = 0; row < rows; row++, x += bytes) {
    if (axis) store<f32>(out + 4 * row, rowSum(x, x + bytes));
    else addRow(out, x, bytes);
  }
}

export function exp(out: usize, x: usize, size: usize): void {
  for (let at: usize = 0; at < 4 * size; at += 16) v128.store(out + at, inline.always(exponential(v128.load(x + at))));
}

export function logistic(out: usize, x: usize, size: usize): void {
  for (let at: usize = 0; at < 4 * size; at += 16) v128.store(out + at, inline.always(sigmoid(v128.load(x + at))));
}

export function normalCdf(out: usize, x: usize, size: usize): void {
  const one = f32x4.splat(1);
  for (let at: usize = 0; at < 4 * size; at += 16) {
    const value = v128.load(x + at);
    const t = f32x4.div(one, horner(f32x4.abs(value), f32x4.splat(0.2316419), 1));
    const high = horner(horner(f32x4.splat(0.5307027145), t, -0.7265760135), t, 0.7107068705);
    const series = f32x4.mul(horner(horner(high, t, -0.142248368), t, 0.127414796), t);
    const tail = f32x4.mul(series, inline.always(exponential(f32x4.mul(f32x4.mul(value, value), f32x4.splat(-0.5)))));
    v128.store(out + at, v128.bitselect(tail, f32x4.sub(one, tail), f32x4.lt(value, f32x4.splat(0))));
  }
}

export function rsqrt(out: usize, x: usize, size: usize): void {
  for (let at: usize = 0; at < 4 * size; at += 16)
    v128.store(out + at, f32x4.div(f32x4.splat(1), f32x4.sqrt(v128.load(x + at))));
}

export function step(out: usize, x: usize, size: usize): void {
  for (let at: usize = 0; at < 4 * size; at += 16)
    v128.store(out + at, v128.and(f32x4.splat(1), f32x4.gt(v128.load(x + at), f32x4.splat(0))));
}

export function softmax(out: usize, x: usize, rows: usize, width: usize): void {
  const bytes = width * 4;
  for (let row: usize = 0; row < rows; row++) softmaxRow(out + row * bytes, x + row * bytes, bytes, 1);
}

export function gather(out: usize, x: usize, picks: usize, count: usize, width: usize): void {
  const bytes = width * 4;
  for (let i: usize = 0; i < count; i++, out += bytes) {
    const pick = load<i32>(picks + 4 * i);
    if (pick < 0) memory.fill(out, 0, bytes);
    else for (let at: usize = 0; at < bytes; at += 16) v128.store(out + at, v128.load(x + <usize>pick * bytes + at));
  }
}

export function scatter(out: usize, x: usize, picks: usize, count: usize, width: usize, rows: usize): void {
  const bytes = width * 4;
  memory.fill(out, 0, rows * bytes);
  for (let i: usize = 0; i < count; i++, x += bytes) {
    const pick = load<i32>(picks + 4 * i);
    if (pick >= 0) addRow(out + <usize>pick * bytes, x, bytes);
  }
}

export function copy(
  out: usize,
  x: usize,
  rows: usize,
  width: usize,
  to: usize,
  outWidth: usize,
  from: usize,
  xWidth: usize,
): void {
  for (let row: usize = 0; row < rows; row++)
    memory.copy(out + 4 * (to + row * outWidth), x + 4 * (from + row * xWidth), 4 * width);
}
