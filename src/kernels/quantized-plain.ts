// The plain twin of assembly/shared/quantized.ts. It rounds as the kernels do, so it gives their very bits.

const { fround } = Math;
/** Adding this in float32 rounds to the nearest whole number, and a half to the even one. */
const ROUND = 12582912;

/** The weights are [outputs, inner]. `factors` has one for each input, and `scales` and `bias` one for each output. */
export function plainQuantizedProduct(
  out: Float32Array,
  x: Float32Array,
  weights: Int8Array,
  inner: number,
  { factors, scales, bias }: Record<'factors' | 'scales' | 'bias', Float32Array | undefined>,
): void {
  const columns = weights.length / inner;
  const steps = Math.min(8191, Math.floor(0x7f000000 / (128 * inner)));
  for (let row = 0; row < x.length / inner; row++) {
    const inputs = x.subarray(row * inner, (row + 1) * inner).map((value, k) => value * (factors?.[k] ?? 1));
    const step = fround(inputs.reduce((most, value) => Math.max(most, Math.abs(value)), fround(1e-30)) / steps);
    const rounded = inputs.map((value) => fround(fround(value * fround(1 / step)) + ROUND) - ROUND);
    for (let j = 0; j < columns; j++) {
      let sum = 0;
      for (let k = 0, at = j * inner; k < inner; k++) sum += rounded[k] * weights[at + k];
      out[row * columns + j] = fround(fround(fround(sum) * step) * (scales?.[j] ?? 1)) + (bias?.[j] ?? 0);
    }
  }
}
