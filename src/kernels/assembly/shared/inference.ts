// A transformer's ops, each in one call, for passes that need no gradient.
import { addProduct, packSome, paddedRow } from './gemm';
import { horner, loadUntil, rowSum, softmaxRow, total } from './math';

/** It adds in the order of the op's steps, so it gives their very bits. */
export function normalize(
  out: usize,
  x: usize,
  gain: usize,
  bias: usize,
  rows: usize,
  width: usize,
  epsilon: f32,
): void {
  const bytes = width * 4;
  const share = <f32>(1 / <f64>width);
  for (let row: usize = 0; row < rows; row++, out += bytes, x += bytes) {
    const mean = f32x4.splat(rowSum(x, x + bytes) * share);
    let squares = f32x4.splat(0);
    let at: usize = 0;
    for (; at + 16 <= bytes; at += 16) {
      const centred = f32x4.sub(v128.load(x + at), mean);
      squares = f32x4.add(squares, f32x4.mul(centred, centred));
    }
    const rest = f32x4.sub(loadUntil(x + at, x + bytes, f32x4.extract_lane(mean, 0)), mean);
    const factor = f32x4.splat(1 / sqrt<f32>(total(f32x4.add(squares, f32x4.mul(rest, rest))) * share + epsilon));
    for (at = 0; at < bytes; at += 16) {
      const scaled = f32x4.mul(f32x4.mul(f32x4.sub(v128.load(x + at), mean), factor), v128.load(gain + at));
      v128.store(out + at, bias ? f32x4.add(scaled, v128.load(bias + at)) : scaled);
    }
  }
}

/** By formula 26.2.19 of Abramowitz and Stegun, which needs no exponential. */
export function gelu(out: usize, x: usize, size: usize): void {
  for (let at: usize = 0; at < 4 * size; at += 16) {
    const value = v128.load(x + at);
    const t = f32x4.pmin(f32x4.abs(value), f32x4.splat(10));
    const square = f32x4.mul(t, t);
    const high = f32x4.add(
      horner(f32x4.splat(0.0000488906), t, 0.0000380036),
      f32x4.mul(square, f32x4.splat(0.000005383)),
    );
    const middle = f32x4.add(horner(f32x4.splat(0.0032776263), t, 0.0211410061), f32x4.mul(square, high));
    let power = f32x4.add(horner(f32x4.splat(0.049867347), t, 1), f32x4.mul(square, middle));
    power = f32x4.mul(power, power);
    power = f32x4.mul(power, power);
    power = f32x4.mul(power, power);
    const tail = f32x4.div(f32x4.mul(t, f32x4.splat(0.5)), f32x4.mul(power, power));
    v128.store(out + at, f32x4.sub(f32x4.pmax(value, f32x4.splat(0)), tail));
  }
}

/** Queries that are scored at a time. */
const QUERIES: usize = 16;

/**
 * Some heads of one window, each `size` wide, in matrices that are `width` wide. `work` has room for twice
 * (`length` + 16) by (`size` + 16) values, both padded.
 */
export function attention(
  out: usize,
  queries: usize,
  keys: usize,
  values: usize,
  work: usize,
  length: usize,
  width: usize,
  size: usize,
  heads: usize,
): void {
  const step = width * 4;
  const scoreStep = paddedRow(length);
  const sumStep = paddedRow(size);
  const packedValues = work + size * scoreStep;
  const scores = packedValues + length * sumStep;
  const sums = scores + QUERIES * scoreStep;
  const factor = <f32>(1 / sqrt(<f64>size));
  for (let head: usize = 0; head < 4 * heads * size; head += 4 * size) {
    packSome(work, keys + head, size, length, true, 0, length, step);
    packSome(packedValues, values + head, length, size, false, 0, size, step);
    for (let top: usize = 0; top < length; top += QUERIES) {
      const rows = min(QUERIES, length - top);
      memory.fill(scores, 0, QUERIES * (scoreStep + sumStep));
      addProduct(scores, queries + head + top * step, work, rows, size, length, step);
      for (let row = scores; row < scores + rows * scoreStep; row += scoreStep)
        softmaxRow(row, row, 4 * length, factor);
      addProduct(sums, scores, packedValues, rows, length, size, scoreStep);
      for (let row: usize = 0; row < rows; row++) {
        const to = out + head + (top + row) * step;
        let at: usize = 0;
        for (; at + 16 <= 4 * size; at += 16) v128.store(to + at, v128.load(sums + row * sumStep + at));
        for (; at < 4 * size; at += 4) store<f32>(to + at, load<f32>(sums + row * sumStep + at));
      }
    }
  }
}
