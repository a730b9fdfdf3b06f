// The gradient of the detector's network.
import { type Activations, type Layers, LOCAL, OUTPUTS, REACH, SUMMARY, TOP, WIDTH } from '../network.js';

/** Undoes one layer for one word: adds to the gradients of its matrix, its bias and its input. */
function undo(
  matrix: Float32Array,
  sums: { matrix: Float32Array; bias: Float32Array },
  x: Float32Array,
  dx: Float32Array,
  from: number,
  dy: Float32Array,
  to: number,
): void {
  const { matrix: dMatrix, bias: dBias } = sums;
  const inputs = (matrix.length / dBias.length) | 0;
  for (let unit = 0; unit < dBias.length; unit++) {
    const slope = dy[to + unit];
    if (slope === 0) continue;
    dBias[unit] += slope;
    for (let i = 0, at = unit * inputs; i < inputs; i++, at++) {
      dMatrix[at] += slope * x[from + i];
      dx[from + i] += slope * matrix[at];
    }
  }
}

/** From `slopes.outputs`, fills in `slopes.vectors` and adds to `sums`. `values` is as `forward` left it. */
export function backward(layers: Layers, sums: Layers, values: Activations, slopes: Activations, words: number): void {
  slopes.top.fill(0, 0, words * TOP);
  slopes.local.fill(0, 0, words * LOCAL);
  slopes.vectors.fill(0, 0, (words + 2 * REACH) * WIDTH);
  slopes.topBias.fill(0);
  slopes.summary.fill(0);
  const output = { matrix: sums.output, bias: sums.outputBias };
  const top = { matrix: sums.top, bias: slopes.topBias };
  for (let word = 0; word < words; word++) {
    undo(layers.output, output, values.top, slopes.top, word * TOP, slopes.outputs, word * OUTPUTS);
    for (let i = word * TOP; i < (word + 1) * TOP; i++) if (values.top[i] === 0) slopes.top[i] = 0;
    undo(layers.top, top, values.local, slopes.local, word * LOCAL, slopes.top, word * TOP);
  }
  undo(
    layers.summary,
    { matrix: sums.summary, bias: sums.topBias },
    values.summary,
    slopes.summary,
    0,
    slopes.topBias,
    0,
  );
  const local = { matrix: sums.local, bias: sums.localBias };
  for (let word = 0; word < words; word++) {
    for (let i = 0, at = word * LOCAL; i < LOCAL; i++, at++) {
      if (values.local[at] === values.summary[i]) {
        slopes.local[at] += slopes.summary[i];
        slopes.summary[i] = 0;
      }
      if (values.local[at] === 0) slopes.local[at] = 0;
    }
    undo(layers.local, local, values.vectors, slopes.vectors, word * WIDTH, slopes.local, word * LOCAL);
    for (let i = LOCAL; i < SUMMARY - 1; i++)
      slopes.vectors[(word + REACH) * WIDTH + i - LOCAL] += slopes.summary[i] / words;
  }
}
