// Weights as bytes: each row of a matrix is whole multiples, from -127 to 127, of a scale of its own.

export interface Quantized {
  /** [rows, width] */
  values: Int8Array;
  /** [rows] */
  scales: Float32Array;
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
export function restoreRow({ values, scales }: Quantized, row: number, target: Float32Array, to: number): void {
  const width = values.length / scales.length;
  for (let i = 0, from = row * width; i < width; i++) target[to + i] = values[from + i] * scales[row];
}

export function restore(weights: Quantized): Float32Array {
  const { length } = weights.values;
  const data = new Float32Array(length);
  const rows = weights.scales.length;
  for (let row = 0; row < rows; row++) restoreRow(weights, row, data, (row * length) / rows);
  return data;
}
