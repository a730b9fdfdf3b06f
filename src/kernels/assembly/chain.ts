// Forward-backward in scaled probabilities, and Viterbi's forward pass, for one linear chain, in float64.
// Emissions and marginals have rows of `size` values; all other rows are padded to whole vectors, `stride` bytes.

// Each factor of a product is exactly 0 or above its floor, so no product underflows, and 0 always means
// "impossible". Otherwise a path could vanish early and dominate later. Below a floor the kernel declines.
const SCORE_FLOOR: f64 = -200;
const ALPHA_FLOOR: f64 = 1e-100;

function strideOf(size: usize): usize {
  return ((size + 1) & ~1) << 3;
}

function sumOfLanes(x: v128): f64 {
  return f64x2.extract_lane(x, 0) + f64x2.extract_lane(x, 1);
}

function horner(sum: v128, x: v128, coefficient: f64): v128 {
  return f64x2.add(f64x2.mul(sum, x), f64x2.splat(coefficient));
}

/** Replaces scores of at most 0 by their exponentials. False if one is NaN, or finite and below the floor. */
function exponentiate(start: usize, bytes: usize): bool {
  // Adding this rounds to a whole number, and leaves that number plus the exponent's bias in the low bits.
  const round = f64x2.splat(6755399441055744 + 1023);
  let usable = i64x2.splat(-1);
  for (let at = start; at < start + bytes; at += 16) {
    const score = v128.load(at);
    const inRange = f64x2.ge(score, f64x2.splat(SCORE_FLOOR));
    usable = v128.and(usable, v128.or(inRange, f64x2.eq(score, f64x2.splat(-Infinity))));
    const x = v128.and(score, inRange);
    const rounded = f64x2.add(f64x2.mul(x, f64x2.splat(Math.LOG2E)), round);
    const r = f64x2.sub(x, f64x2.mul(f64x2.sub(rounded, round), f64x2.splat(Math.LN2)));
    // Taylor's series to the 11th power, as two shorter chains: the even terms and the odd ones.
    const square = f64x2.mul(r, r);
    let even = horner(f64x2.splat(1.0 / 3628800), square, 1.0 / 40320);
    let odd = horner(f64x2.splat(1.0 / 39916800), square, 1.0 / 362880);
    even = horner(horner(horner(horner(even, square, 1.0 / 720), square, 1.0 / 24), square, 0.5), square, 1);
    odd = horner(horner(horner(horner(odd, square, 1.0 / 5040), square, 1.0 / 120), square, 1.0 / 6), square, 1);
    v128.store(at, v128.and(f64x2.mul(f64x2.add(even, f64x2.mul(odd, r)), i64x2.shl(rounded, 52)), inRange));
  }
  return i64x2.all_true(usable);
}

function largest(start: usize, count: usize): f64 {
  const last = start + (count << 3) - 8;
  let best = v128.load64_splat(last);
  for (let at = start; at < last; at += 16) best = f64x2.pmax(best, v128.load(at));
  return max(f64x2.extract_lane(best, 0), f64x2.extract_lane(best, 1));
}

function step(maxPlus: bool, total: v128, x: v128, y: v128): v128 {
  return maxPlus ? f64x2.pmax(total, f64x2.add(x, y)) : f64x2.add(total, f64x2.mul(x, y));
}

/** `vectors` vectors of `combine`, held in registers. The first two arguments are constants, which fold away once inlined. */
function block(
  maxPlus: bool,
  vectors: i32,
  out: usize,
  x: usize,
  xStep: usize,
  row: usize,
  rowStep: usize,
  rows: usize,
): void {
  let a = f64x2.splat(maxPlus ? -Infinity : 0);
  let b = a;
  let c = a;
  let d = a;
  let e = a;
  let f = a;
  let g = a;
  for (; rows; rows--, x += xStep, row += rowStep) {
    const value = v128.load64_splat(x);
    a = step(maxPlus, a, value, v128.load(row));
    if (vectors > 1) b = step(maxPlus, b, value, v128.load(row, 16));
    if (vectors > 2) c = step(maxPlus, c, value, v128.load(row, 32));
    if (vectors > 3) d = step(maxPlus, d, value, v128.load(row, 48));
    if (vectors > 4) e = step(maxPlus, e, value, v128.load(row, 64));
    if (vectors > 5) f = step(maxPlus, f, value, v128.load(row, 80));
    if (vectors > 6) g = step(maxPlus, g, value, v128.load(row, 96));
  }
  v128.store(out, a);
  if (vectors > 1) v128.store(out, b, 16);
  if (vectors > 2) v128.store(out, c, 32);
  if (vectors > 3) v128.store(out, d, 48);
  if (vectors > 4) v128.store(out, e, 64);
  if (vectors > 5) v128.store(out, f, 80);
  if (vectors > 6) v128.store(out, g, 96);
}

/** out[j] = the sum over i of x[i] * matrix[i][j], or with `maxPlus` the maximum of x[i] + matrix[i][j]. */
function combine(maxPlus: bool, out: usize, x: usize, xStep: usize, matrix: usize, stride: usize, rows: usize): void {
  // Seven vectors are the most that fit x86's registers, and fewer than six leave the adders waiting.
  let left = stride >> 4;
  for (; left > 7; left -= 6, out += 96, matrix += 96)
    inline.always(block(maxPlus, 6, out, x, xStep, matrix, stride, rows));
  if (left === 1) inline.always(block(maxPlus, 1, out, x, xStep, matrix, stride, rows));
  else if (left === 2) inline.always(block(maxPlus, 2, out, x, xStep, matrix, stride, rows));
  else if (left === 3) inline.always(block(maxPlus, 3, out, x, xStep, matrix, stride, rows));
  else if (left === 4) inline.always(block(maxPlus, 4, out, x, xStep, matrix, stride, rows));
  else if (left === 5) inline.always(block(maxPlus, 5, out, x, xStep, matrix, stride, rows));
  else if (left === 6) inline.always(block(maxPlus, 6, out, x, xStep, matrix, stride, rows));
  else inline.always(block(maxPlus, 7, out, x, xStep, matrix, stride, rows));
}

function multiply(out: usize, x: usize, xStep: usize, matrix: usize, stride: usize, rows: usize): void {
  inline.always(combine(false, out, x, xStep, matrix, stride, rows));
}

/** Copies a row less `shift`, and pads it with -Infinity. */
function copyShifted(out: usize, row: usize, size: usize, shift: f64): void {
  for (let j: usize = 0; j < size << 3; j += 16) v128.store(out + j, f64x2.sub(v128.load(row + j), f64x2.splat(shift)));
  if (size & 1) store<f64>(out + (size << 3), -Infinity);
}

/**
 * Lays the transitions out as `scores`, then their exponentials, then those transposed.
 * Returns what was subtracted before exponentiating, or NaN if they are too far apart for that.
 */
export function prepare(size: usize, transitions: usize, scores: usize): f64 {
  const stride = strideOf(size);
  const factors = scores + size * stride;
  const transposed = factors + size * stride;
  const shift = largest(transitions, size * size);
  for (let i: usize = 0; i < size; i++) {
    copyShifted(scores + i * stride, transitions + i * size * 8, size, 0);
    copyShifted(factors + i * stride, transitions + i * size * 8, size, shift);
  }
  const usable = exponentiate(factors, size * stride);
  memory.fill(transposed, 0, size * stride);
  for (let i: usize = 0; i < size; i++) {
    for (let j: usize = 0; j < size; j++)
      store<f64>(transposed + j * stride + i * 8, load<f64>(factors + i * stride + j * 8));
  }
  return usable ? shift : NaN;
}

/**
 * Fills `alphas` with each token's distribution given the tokens up to it, and `sums` with two values a token: what
 * its row was divided by, and what was subtracted from its emissions. False where log space has to take over.
 */
export function forward(
  length: usize,
  size: usize,
  scores: usize,
  emissions: usize,
  weights: usize,
  alphas: usize,
  sums: usize,
): bool {
  const stride = strideOf(size);
  for (let t: usize = 0; t < length; t++) {
    const row = emissions + t * size * 8;
    const shift = largest(row, size);
    store<f64>(sums + t * 16, shift, 8);
    copyShifted(weights + t * stride, row, size, shift);
  }
  if (!exponentiate(weights, length * stride)) return false;
  for (let t: usize = 0; t < length; t++) {
    const alpha = alphas + t * stride;
    const weight = weights + t * stride;
    if (t) multiply(alpha, alpha - stride, 8, scores + size * stride, stride, size);
    let total = f64x2.splat(0);
    for (let j: usize = 0; j < stride; j += 16) {
      const value = t ? f64x2.mul(v128.load(alpha + j), v128.load(weight + j)) : v128.load(weight + j);
      v128.store(alpha + j, value);
      total = f64x2.add(total, value);
    }
    const sum = sumOfLanes(total);
    if (sum === 0) return false;
    store<f64>(sums + t * 16, sum);
    const scale = f64x2.splat(1 / sum);
    let tiny = i64x2.splat(0);
    for (let j: usize = 0; j < stride; j += 16) {
      const value = f64x2.mul(v128.load(alpha + j), scale);
      const possible = f64x2.gt(value, f64x2.splat(0));
      tiny = v128.or(tiny, v128.and(possible, f64x2.lt(value, f64x2.splat(ALPHA_FLOOR))));
      v128.store(alpha + j, value);
      // A tag that no path reaches must not feed the backward pass, where nothing would bound it.
      v128.store(weight + j, v128.and(f64x2.mul(v128.load(weight + j), scale), possible));
    }
    if (v128.any_true(tiny)) return false;
  }
  return true;
}

/** After `forward`, fills `marginals`, and `pairs` with the expected count of each transition. `beta` is one row. */
export function backward(
  length: usize,
  size: usize,
  scores: usize,
  marginals: usize,
  weights: usize,
  alphas: usize,
  beta: usize,
  pairs: usize,
): void {
  const stride = strideOf(size);
  const factors = scores + size * stride;
  for (let j: usize = 0; j < stride; j += 16) v128.store(beta + j, f64x2.splat(1));
  for (let t = length; t--; ) {
    const weight = weights + t * stride;
    const row = marginals + t * size * 8;
    // An odd row's last vector reaches into the next row, which is already done.
    const next = load<f64>(row + size * 8);
    for (let j: usize = 0; j < stride; j += 16) {
      const after = v128.load(beta + j);
      v128.store(row + j, f64x2.mul(v128.load(alphas + t * stride + j), after));
      v128.store(weight + j, f64x2.mul(v128.load(weight + j), after));
    }
    store<f64>(row + size * 8, next);
    if (t) multiply(beta, weight, 8, factors + size * stride, stride, size);
  }
  memory.fill(pairs, 0, size * size * 8);
  // A few tokens at a time, so that their rows stay in the cache for all the tags.
  for (let first: usize = 1; first < length; first += 64) {
    const rows = min<usize>(64, length - first);
    for (let i: usize = 0; i < size; i++) {
      multiply(beta, alphas + (first - 1) * stride + i * 8, stride, weights + first * stride, stride, rows);
      for (let j: usize = 0; j < stride; j += 16) {
        const at = pairs + i * size * 8 + j;
        v128.store(at, f64x2.add(v128.load(at), f64x2.mul(v128.load(beta + j), v128.load(factors + i * stride + j))));
      }
    }
  }
}

/**
 * Turns `emissions` into the score of the best path to each tag, and writes the best path as one float64 a token.
 * Returns its score, or NaN if an emission is NaN or +Infinity. `incoming` is one row.
 */
export function viterbi(
  length: usize,
  size: usize,
  scores: usize,
  emissions: usize,
  incoming: usize,
  path: usize,
): f64 {
  const stride = strideOf(size);
  const width = size * 8;
  let usable = i64x2.splat(-1);
  store<f64>(emissions + length * width, 0);
  for (let at = emissions; at < emissions + length * width; at += 16) {
    usable = v128.and(usable, f64x2.lt(v128.load(at), f64x2.splat(Infinity)));
  }
  if (!i64x2.all_true(usable)) return NaN;
  for (let t: usize = 1; t < length; t++) {
    const row = emissions + t * width;
    inline.always(combine(true, incoming, row - width, 8, scores, stride, size));
    let j: usize = 0;
    for (; j + 8 < width; j += 16) v128.store(row + j, f64x2.add(v128.load(row + j), v128.load(incoming + j)));
    if (j < width) store<f64>(row + j, load<f64>(row + j) + load<f64>(incoming + j));
  }
  // Finding each step's best predecessor again is cheaper than recording one for every tag.
  let tag: usize = 0;
  for (let t = length; t--; ) {
    const column = scores + tag * 8;
    let best: f64 = -Infinity;
    tag = 0;
    for (let i: usize = 0; i < size; i++) {
      const score = load<f64>(emissions + t * width + i * 8) + (t + 1 < length ? load<f64>(column + i * stride) : 0);
      if (score > best) {
        best = score;
        tag = i;
      }
    }
    store<f64>(path + t * 8, <f64>tag);
  }
  return largest(emissions + (length - 1) * width, size);
}
