// Functions of four float32 values at a time.

export function horner(sum: v128, x: v128, coefficient: f32): v128 {
  return f32x4.add(f32x4.mul(sum, x), f32x4.splat(coefficient));
}

export function clamp(x: v128, bound: f32): v128 {
  return f32x4.pmin(f32x4.pmax(x, f32x4.splat(-bound)), f32x4.splat(bound));
}

/** For x between -87 and 87. */
export function boundedExp(x: v128): v128 {
  // Adding this rounds to a whole number, and leaves that number plus the exponent's bias in the low bits.
  const round = f32x4.splat(12582912 + 127);
  const rounded = f32x4.add(f32x4.mul(x, f32x4.splat(Mathf.LOG2E)), round);
  const r = f32x4.sub(x, f32x4.mul(f32x4.sub(rounded, round), f32x4.splat(Mathf.LN2)));
  const high = horner(horner(horner(f32x4.splat(1.0 / 720), r, 1.0 / 120), r, 1.0 / 24), r, 1.0 / 6);
  return f32x4.mul(horner(horner(horner(high, r, 0.5), r, 1), r, 1), i32x4.shl(rounded, 23));
}

export function sigmoid(x: v128): v128 {
  const one = f32x4.splat(1);
  return f32x4.div(one, f32x4.add(one, inline.always(boundedExp(clamp(f32x4.neg(x), 40)))));
}

export function total(x: v128): f32 {
  const pairs = f32x4.add(x, f32x4.shuffle(x, x, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

export function highest(x: v128): f32 {
  const pairs = f32x4.pmax(x, f32x4.shuffle(x, x, 2, 3, 0, 1));
  return max(f32x4.extract_lane(pairs, 0), f32x4.extract_lane(pairs, 1));
}

/** The vector at `at`, with `filler` in the lanes that lie at `end` or past it. */
export function loadUntil(at: usize, end: usize, filler: f32): v128 {
  const inside = i32x4.lt_s(i32x4(0, 4, 8, 12), i32x4.splat(<i32>(end - at)));
  return v128.bitselect(v128.load(at), f32x4.splat(filler), inside);
}

export function rowSum(row: usize, end: usize): f32 {
  let sums = f32x4.splat(0);
  for (; row + 16 <= end; row += 16) sums = f32x4.add(sums, v128.load(row));
  return total(f32x4.add(sums, loadUntil(row, end, 0)));
}

/** Tiny results become 0, since products with them would leave the range in which processors are quick. */
export function exponential(x: v128): v128 {
  return v128.andnot(inline.always(boundedExp(clamp(x, 87))), f32x4.lt(x, f32x4.splat(-40)));
}

/** The softmax of a row times a positive factor. */
export function softmaxRow(out: usize, x: usize, bytes: usize, factor: f32): void {
  let most = loadUntil(x + (bytes & ~15), x + bytes, -Infinity);
  for (let at = x; at + 16 <= x + bytes; at += 16) most = f32x4.pmax(most, v128.load(at));
  const top = f32x4.splat(highest(most) * factor);
  const factors = f32x4.splat(factor);
  for (let at: usize = 0; at < bytes; at += 16)
    v128.store(out + at, inline.always(exponential(f32x4.sub(f32x4.mul(v128.load(x + at), factors), top))));
  const share = f32x4.splat(1 / rowSum(out, out + bytes));
  for (let at = out; at < out + bytes; at += 16) v128.store(at, f32x4.mul(v128.load(at), share));
}
