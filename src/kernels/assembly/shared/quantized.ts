// The product of float32 rows and 8-bit weights. Each row is rounded to 14-bit integers on a scale of its own, which is
// too fine to matter. The sums are exact, so both builds give the same bits on every processor, and a row never depends
// on the other rows. The usual build multiplies 16-bit values. The relaxed one multiplies bytes, and since one side must
// fit in seven bits, it takes the high and the low half of each value in turn.
//
// Rounded rows lie in groups of four: what a step of each is worth, and then, for every four inputs, 8 bytes a row.
// The weights are read as they are saved. Eight outputs at a time are turned into a panel in the first-level cache.
import { highest, loadUntil } from './math';

const RELAXED = ASC_FEATURE_RELAXED_SIMD;
/** Added to each value for the relaxed build, so that its halves are positive. */
const OFFSET = 8192;
/** A panel starts with eight scales, eight biases and eight starts of sums. */
const HEAD: usize = 96;

function groupBytes(inner: usize): usize {
  return 16 + 8 * ((inner + 15) & ~15);
}

function scaled(row: usize, factors: usize, k: usize): v128 {
  return factors ? f32x4.mul(v128.load(row + k), v128.load(factors + k)) : v128.load(row + k);
}

function storeRounded(out: usize, values: v128): void {
  // Adding this leaves the nearest whole number in the low bits.
  const whole = f32x4.add(values, f32x4.splat(12582912 + <f32>(RELAXED ? OFFSET : 0)));
  if (RELAXED) {
    const halves = i8x16.shuffle(i32x4.shr_u(whole, 7), whole, 0, 4, 8, 12, 16, 20, 24, 28, 0, 0, 0, 0, 0, 0, 0, 0);
    v128.store64_lane(out, v128.and(halves, i8x16.splat(127)), 0);
  } else v128.store64_lane(out, i16x8.shuffle(whole, whole, 0, 2, 4, 6, 0, 2, 4, 6), 0);
}

/** Returns what one step is worth. */
function roundRow(out: usize, row: usize, factors: usize, inner: usize): f32 {
  const end = (inner & ~3) * 4;
  let rest = loadUntil(row + end, row + inner * 4, 0);
  if (factors) rest = f32x4.mul(rest, loadUntil(factors + end, factors + inner * 4, 0));
  let most = f32x4.pmax(f32x4.splat(1e-30), f32x4.abs(rest));
  for (let k: usize = 0; k < end; k += 16) most = f32x4.pmax(most, f32x4.abs(inline.always(scaled(row, factors, k))));
  // The sum of a whole row's products must fit 32 bits.
  const step = highest(most) / <f32>min<usize>(OFFSET - 1, 0x7f000000 / (128 * inner));
  const factor = f32x4.splat(1 / step);
  for (let k: usize = 0; k < end; k += 16)
    inline.always(storeRounded(out + 2 * k, f32x4.mul(inline.always(scaled(row, factors, k)), factor)));
  for (let k = end; k < 4 * ((inner + 15) & ~15); k += 16)
    storeRounded(out + 2 * k, k === end ? f32x4.mul(rest, factor) : f32x4.splat(0));
  return step;
}

/** `factors`, if given, has one for each input. */
export function roundRows(out: usize, x: usize, factors: usize, rows: usize, inner: usize): void {
  for (let i: usize = 0; i < rows; i++) {
    const group = out + (i >> 2) * groupBytes(inner);
    store<f32>(group + 4 * (i & 3), roundRow(group + 16 + 8 * (i & 3), x + i * inner * 4, factors, inner));
  }
}

function dot(sum: v128, weights: v128, x: v128): v128 {
  return RELAXED ? i32x4.relaxed_dot_i8x16_i7x16_add_s(weights, x, sum) : i32x4.add(sum, i32x4.dot_i16x8_s(weights, x));
}

/** Writes four outputs' weights for four inputs, and gives `sums` their totals if those are needed. */
function place(to: usize, bytes: v128, sums: v128): v128 {
  if (RELAXED) {
    v128.store(to, bytes);
    return dot(sums, bytes, i8x16.splat(1));
  }
  v128.store(to, i16x8.extend_low_i8x16_s(bytes));
  v128.store(to, i16x8.extend_high_i8x16_s(bytes), 32);
  return sums;
}

/** The bytes of a panel for four inputs. */
const STEP: usize = RELAXED ? 32 : 64;

function weave(a: v128, b: v128, high: bool): v128 {
  if (RELAXED) return high ? i32x4.shuffle(a, b, 2, 6, 3, 7) : i32x4.shuffle(a, b, 0, 4, 1, 5);
  return high ? i16x8.shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15) : i16x8.shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
}

function join(a: v128, b: v128, high: bool): v128 {
  if (RELAXED) return high ? i64x2.shuffle(a, b, 1, 3) : i64x2.shuffle(a, b, 0, 2);
  return high ? i32x4.shuffle(a, b, 2, 6, 3, 7) : i32x4.shuffle(a, b, 0, 4, 1, 5);
}

/** Fills half of a panel from four rows of weights, each of which gives one lane. */
function turn(half: usize, end: usize, first: usize, second: usize, third: usize, fourth: usize): void {
  let sums = i32x4.splat(0);
  for (let to = half + HEAD, k: usize = 0; to < end; to += 4 * STEP, k += 16) {
    const a = v128.load(first + k);
    const b = v128.load(second + k);
    const c = v128.load(third + k);
    const d = v128.load(fourth + k);
    const lowAB = inline.always(weave(a, b, false));
    const lowCD = inline.always(weave(c, d, false));
    const highAB = inline.always(weave(a, b, true));
    const highCD = inline.always(weave(c, d, true));
    sums = inline.always(place(to, join(lowAB, lowCD, false), sums));
    sums = inline.always(place(to + STEP, join(lowAB, lowCD, true), sums));
    sums = inline.always(place(to + 2 * STEP, join(highAB, highCD, false), sums));
    sums = inline.always(place(to + 3 * STEP, join(highAB, highCD, true), sums));
  }
  // This takes the offset out again, once the high halves' sums have been shifted.
  if (RELAXED) v128.store(half, i32x4.mul(sums, i32x4.splat(-OFFSET >> 7)), 64);
}

function finish(out: usize, low: v128, high: v128, step: usize, panel: usize): void {
  const worth = v128.load32_splat(step);
  const left = f32x4.mul(f32x4.mul(f32x4.convert_i32x4_s(low), worth), v128.load(panel));
  v128.store(out, f32x4.add(left, v128.load(panel, 32)));
  const right = f32x4.mul(f32x4.mul(f32x4.convert_i32x4_s(high), worth), v128.load(panel, 16));
  v128.store(out, f32x4.add(right, v128.load(panel, 48)), 16);
}

/** Four rows by eight outputs. Its eight sums and six factors just fit x86's registers, so larger tiles are slower. */
function tile(out: usize, outStep: usize, group: usize, panel: usize, end: usize): void {
  let a = RELAXED ? v128.load(panel, 64) : i32x4.splat(0);
  let b = RELAXED ? v128.load(panel, 80) : a;
  let c = a;
  let d = b;
  let e = a;
  let f = b;
  let g = a;
  let h = b;
  let half: usize = 0;
  do {
    if (RELAXED && half) {
      a = i32x4.shl(a, 7);
      b = i32x4.shl(b, 7);
      c = i32x4.shl(c, 7);
      d = i32x4.shl(d, 7);
      e = i32x4.shl(e, 7);
      f = i32x4.shl(f, 7);
      g = i32x4.shl(g, 7);
      h = i32x4.shl(h, 7);
    }
    let x = group + 16 + 4 * half;
    let weights = panel + HEAD;
    do {
      let p = v128.load(weights);
      let q = v128.load(weights, 16);
      let r = v128.load32_splat(x);
      let s = v128.load32_splat(x, 8);
      let t = v128.load32_splat(x, 16);
      let u = v128.load32_splat(x, 24);
      a = dot(a, p, r);
      b = dot(b, q, r);
      c = dot(c, p, s);
      d = dot(d, q, s);
      e = dot(e, p, t);
      f = dot(f, q, t);
      g = dot(g, p, u);
      h = dot(h, q, u);
      // Never true. Without a branch here, V8 starts with all twelve loads, and runs out of registers.
      if (weights === end) break;
      p = v128.load(weights, 32);
      q = v128.load(weights, 48);
      r = v128.load32_splat(x, RELAXED ? 32 : 4);
      s = v128.load32_splat(x, RELAXED ? 40 : 12);
      t = v128.load32_splat(x, RELAXED ? 48 : 20);
      u = v128.load32_splat(x, RELAXED ? 56 : 28);
      a = dot(a, p, r);
      b = dot(b, q, r);
      c = dot(c, p, s);
      d = dot(d, q, s);
      e = dot(e, p, t);
      f = dot(f, q, t);
      g = dot(g, p, u);
      h = dot(h, q, u);
      x += RELAXED ? 64 : 32;
      weights += 64;
    } while (weights !== end);
  } while (RELAXED && ++half < 2);
  inline.always(finish(out, a, b, group, panel));
  inline.always(finish(out + outStep, c, d, group + 4, panel));
  inline.always(finish(out + 2 * outStep, e, f, group + 8, panel));
  inline.always(finish(out + 3 * outStep, g, h, group + 12, panel));
}

/** One row of a tile, for a last group that has only one or two. */
function oneRow(out: usize, group: usize, row: usize, panel: usize, end: usize): void {
  let a = i32x4.splat(0);
  let b = a;
  for (let x = group + 16 + 8 * row, weights = panel + HEAD; weights !== end; x += 32, weights += 64) {
    const r = v128.load32_splat(x);
    const s = v128.load32_splat(x, 4);
    a = dot(dot(a, v128.load(weights), r), v128.load(weights, 32), s);
    b = dot(dot(b, v128.load(weights, 16), r), v128.load(weights, 48), s);
  }
  inline.always(finish(out, a, b, group + 4 * row, panel));
}

/**
 * Writes the outputs from `first`, a multiple of 8, up to `last`. weights: [columns, inner] bytes. `scales` and `bias`,
 * if given, have one for each output. `work` has room for 256 bytes, and 16 for each input, padded to sixteens.
 */
export function quantizedProduct(
  out: usize,
  rounded: usize,
  scales: usize,
  bias: usize,
  work: usize,
  weights: usize,
  rows: usize,
  inner: usize,
  columns: usize,
  first: usize,
  last: usize,
): void {
  const panel = work + 160;
  const end = panel + HEAD + (STEP >> 2) * ((inner + 15) & ~15);
  const outStep = columns * 4;
  const lastRow = weights + (last - 1) * inner;
  const share = (inner * 32) / (rows + 1);
  let touched = 0;
  for (let j = first; j < last; j += 8) {
    for (let side: usize = 0; side < 2; side++) {
      const half = panel + 16 * side;
      const column = j + 4 * side;
      v128.store(half, scales ? v128.load(scales + 4 * column) : f32x4.splat(1));
      v128.store(half, bias ? v128.load(bias + 4 * column) : f32x4.splat(0), 32);
      const row = weights + column * inner;
      turn(
        half,
        end,
        min(row, lastRow),
        min(row + inner, lastRow),
        min(row + 2 * inner, lastRow),
        min(row + 3 * inner, lastRow),
      );
    }
    const bytes = min<usize>(8, last - j) * 4;
    let ahead = weights + (j + 8) * inner;
    for (let i: usize = 0, group = rounded; i < rows; i += 4, group += groupBytes(inner)) {
      // WebAssembly has no prefetch, so each tile reads some of the next panel's weights into the cache.
      for (const until = min(ahead + share, lastRow); ahead < until; ahead += 64) touched |= load<u8>(ahead);
      const to = out + i * outStep + 4 * j;
      if (i + 4 <= rows && bytes === 32) {
        tile(to, outStep, group, panel, end);
        continue;
      }
      if (RELAXED || i + 2 < rows) tile(work, 32, group, panel, end);
      else for (let row: usize = 0; i + row < rows; row++) oneRow(work + 32 * row, group, row, panel, end);
      for (let row: usize = 0; row < min(4, rows - i); row++)
        for (let at: usize = 0; at < bytes; at += 4)
          store<f32>(to + row * outStep + at, load<f32>(work + 32 * row + at));
    }
  }
  store<i32>(work, touched);
}
