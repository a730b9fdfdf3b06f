// Weights as bytes: each row of a matrix is whole multiples, from -127 to 127, of a scale of its own.

export interface Quantized {
  /** [rows, width] */
  values: Int8Array;
  /** [rows] */
  scales: Float32Array;
  /** Whether `values` has two in each byte, from -7 to 7, the first in the low bits. */
  halved?: boolean;
}

/** `steps` is the largest multiple, which is 7 for values that fit in four bits. */
export function quantize(data: Float32Array, width: number, steps = 127): Quantized {
  const values = new Int8Array(data.length);
  const scales = new Float32Array(data.length / width);
  for (let row = 0, start = 0; row < scales.length; row++, start += width) {
    let most = 0;
    for (let at = start; at < start + width; at++) most = Math.max(most, Math.abs(data[at]));
    scales[row] = most / steps;
    for (let at = start; most > 0 && at < start + width; at++) values[at] = Math.round((steps * data[at]) / most);
  }
  return { values, scales };
}

/** Writes one row's floats into `target` at `to`. */
export function restoreRow({ values, scales, halved }: Quantized, row: number, target: Float32Array, to: number): void {
  const [bytes, scale] = [values.length / scales.length, scales[row]];
  for (let from = row * bytes, end = from + bytes; from < end; from++) {
    if (halved) target[to++] = ((values[from] << 28) >> 28) * scale;
    target[to++] = (halved ? values[from] >> 4 : values[from]) * scale;
  }
}

export function restore(weights: Quantized): Float32Array {
  const data = new Float32Array(weights.values.length * (weights.halved ? 2 : 1));
  const rows = weights.scales.length;
  for (let row = 0; row < rows; row++) restoreRow(weights, row, data, (row * data.length) / rows);
  return data;
}
