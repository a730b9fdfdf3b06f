// The inner loops of an Adam update. `bytes` is a multiple of 16.

/** Updates the weights and their two running averages in place. */
export function adam(
  bytes: usize,
  gradient: usize,
  weights: usize,
  means: usize,
  squares: usize,
  scale: f32,
  penalty: f32,
  shrink: f32,
  stride: f32,
  epsilon: f32,
): void {
  for (let at: usize = 0; at < bytes; at += 16) {
    const weight = v128.load(weights + at);
    const slope = blend(scale, v128.load(gradient + at), penalty, weight);
    const mean = blend(0.9, v128.load(means + at), 0.1, slope);
    const square = blend(0.999, v128.load(squares + at), 0.001, f32x4.mul(slope, slope));
    v128.store(means + at, mean);
    v128.store(squares + at, square);
    const step = f32x4.div(mean, f32x4.add(f32x4.sqrt(square), f32x4.splat(epsilon)));
    v128.store(weights + at, blend(shrink, weight, -stride, step));
  }
}

function blend(a: f32, x: v128, b: f32, y: v128): v128 {
  return f32x4.add(f32x4.mul(f32x4.splat(a), x), f32x4.mul(f32x4.splat(b), y));
}

/** In float64, so that a large gradient is clipped and does not overflow. */
export function sumOfSquares(bytes: usize, values: usize): f64 {
  let lows = f64x2.splat(0);
  let highs = f64x2.splat(0);
  for (let at: usize = 0; at < bytes; at += 16) {
    const low = f64x2.promote_low_f32x4(v128.load64_zero(values + at));
    const high = f64x2.promote_low_f32x4(v128.load64_zero(values + at, 8));
    lows = f64x2.add(lows, f64x2.mul(low, low));
    highs = f64x2.add(highs, f64x2.mul(high, high));
  }
  const sums = f64x2.add(lows, highs);
  return f64x2.extract_lane(sums, 0) + f64x2.extract_lane(sums, 1);
}
