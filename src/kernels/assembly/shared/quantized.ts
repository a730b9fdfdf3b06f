// The product of float32 rows and 8-bit weights. Each row is rounded to 16-bit integers on a scale of its own, which
// is too fine to matter and lets one instruction do eight multiply-adds. A row never depends on the other rows.
import { highest, loadUntil } from './math';

/** So many rounded rows stay in the second-level cache. */
const BLOCK_ROWS: usize = 64;

function scaled(row: usize, factors: usize, k: usize, end: usize): v128 {
  const values = loadUntil(row + k, row + end, 0);
  return factors ? f32x4.mul(values, loadUntil(factors + k, factors + end, 0)) : values;
}

/** Writes eight values every 32 bytes, so that two rows interleave. Returns what one step is worth. */
function roundRow(out: usize, row: usize, factors: usize, inner: usize): f32 {
  const end = inner * 4;
  let most = f32x4.splat(1e-30);
  for (let k: usize = 0; k < end; k += 16)
    most = f32x4.pmax(most, f32x4.abs(inline.always(scaled(row, factors, k, end))));
  // The sum of a whole row's products must fit 32 bits.
  const step = highest(most) / <f32>min<usize>(32767, 0x7f000000 / (128 * inner));
  const factor = f32x4.splat(1 / step);
  // Adding this leaves the nearest whole number in the low bits.
  const round = f32x4.splat(12582912);
  for (let k: usize = 0; k < end; k += 32) {
    const low = f32x4.add(f32x4.mul(inline.always(scaled(row, factors, k, end)), factor), round);
    const high = f32x4.add(f32x4.mul(inline.always(scaled(row, factors, k + 16, end)), factor), round);
    v128.store(out + k, i16x8.narrow_i32x4_s(i32x4.sub(low, round), i32x4.sub(high, round)));
  }
  return step;
}

function dot(sum: v128, x: v128, y: v128): v128 {
  return i32x4.add(sum, i32x4.dot_i16x8_s(x, y));
}

/** The four sums of four vectors. */
function totals(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = i32x4.add(i32x4.shuffle(a, b, 0, 4, 1, 5), i32x4.shuffle(a, b, 2, 6, 3, 7));
  const cd = i32x4.add(i32x4.shuffle(c, d, 0, 4, 1, 5), i32x4.shuffle(c, d, 2, 6, 3, 7));
  return f32x4.convert_i32x4_s(i32x4.add(i64x2.shuffle(ab, cd, 0, 2), i64x2.shuffle(ab, cd, 1, 3)));
}

/** Two rows by four outputs. Leaves two vectors of sums at `out`. */
function tile(out: usize, pair: usize, panel: usize, end: usize): void {
  let a = i32x4.splat(0);
  let b = a;
  let c = a;
  let d = a;
  let e = a;
  let f = a;
  let g = a;
  let h = a;
  do {
    const x = v128.load(pair);
    const y = v128.load(pair, 16);
    const p = v128.load(panel);
    const q = v128.load(panel, 16);
    const r = v128.load(panel, 32);
    const s = v128.load(panel, 48);
    a = dot(a, x, p);
    e = dot(e, y, p);
    b = dot(b, x, q);
    f = dot(f, y, q);
    c = dot(c, x, r);
    g = dot(g, y, r);
    d = dot(d, x, s);
    h = dot(h, y, s);
    pair += 32;
    panel += 64;
  } while (panel !== end);
  v128.store(out, inline.always(totals(a, b, c, d)));
  v128.store(out, inline.always(totals(e, f, g, h)), 16);
}

/**
 * weights: [columns, inner] bytes, with room for four more rows. `scales` has one for each output, or with `byInput`
 * for each input. `work` has room for 72 rows of 16-bit values, padded to eights, and 512 bytes.
 */
export function quantizedProduct(
  out: usize,
  x: usize,
  weights: usize,
  scales: usize,
  bias: usize,
  work: usize,
  rows: usize,
  inner: usize,
  columns: usize,
  byInput: bool,
): void {
  const eights = (inner + 7) >> 3;
  const sums = work;
  const steps = work + 64;
  const panel = steps + 4 * BLOCK_ROWS;
  const rounded = panel + 64 * eights;
  for (let top: usize = 0; top < rows; top += BLOCK_ROWS) {
    const count = min(BLOCK_ROWS, rows - top);
    for (let i: usize = 0; i < count; i++) {
      const to = rounded + (i >> 1) * 32 * eights + (i & 1) * 16;
      store<f32>(steps + 4 * i, roundRow(to, x + (top + i) * inner * 4, byInput ? scales : 0, inner));
    }
    // From the last outputs to the first, so that what a vector spills into the next row is written over.
    for (let j = (columns + 3) & ~3; j > 0; ) {
      j -= 4;
      for (let from = weights + j * inner, to = panel; to < rounded; from += 8, to += 64) {
        v128.store(to, v128.load8x8_s(from));
        v128.store(to, v128.load8x8_s(from + inner), 16);
        v128.store(to, v128.load8x8_s(from + 2 * inner), 32);
        v128.store(to, v128.load8x8_s(from + 3 * inner), 48);
      }
      for (let i: usize = 0; i < count; i++) {
        if (!(i & 1)) tile(sums, rounded + i * 16 * eights, panel, rounded);
        let sum = f32x4.mul(v128.load(sums + (i & 1) * 16), v128.load32_splat(steps + 4 * i));
        if (!byInput) sum = f32x4.mul(sum, v128.load(scales + 4 * j));
        v128.store(out + ((top + i) * columns + j) * 4, bias ? f32x4.add(sum, v128.load(bias + 4 * j)) : sum);
      }
    }
  }
}
