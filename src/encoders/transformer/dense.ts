// The steps of a transformer that treat each subword alone: look-up, projection and layer normalisation.
import type { Parameter } from '../../steps/parameter.js';
import { addInto, passBack, type Rows, type Run, record } from './tape.js';

export interface Dense {
  /** [outputs, inputs], as PyTorch has it, or [inputs, outputs] with `inputsFirst`. Later axes count as one. */
  weight: Parameter;
  bias?: Parameter;
  inputsFirst?: boolean;
}

export interface Norm {
  weight: Parameter;
  bias: Parameter;
  epsilon: number;
}

/** Sums one row of each table for each subword. Only the rows that were read get a gradient. */
export function embed(run: Run, lookUps: [table: Parameter, ids: Int32Array][]): Rows {
  const width = lookUps[0][0].rowWidth;
  const data = new Float32Array(lookUps[0][1].length * width);
  for (const [{ data: table }, ids] of lookUps) {
    for (let row = 0; row < ids.length; row++) {
      for (let i = 0, from = ids[row] * width; i < width; i++) data[row * width + i] += table[from + i];
    }
  }
  return record(run, data, width, (gradient) => {
    for (const [table, ids] of lookUps) {
      for (let row = 0; row < ids.length; row++) table.addRowGradient(ids[row], gradient, row * width);
    }
  });
}

function addToRows(data: Float32Array, row: Float32Array): Float32Array {
  for (let at = 0; at < data.length; at += row.length) for (let i = 0; i < row.length; i++) data[at + i] += row[i];
  return data;
}

function sumRows(data: Float32Array, width: number): Float32Array {
  const sum = new Float32Array(width);
  for (let at = 0; at < data.length; at += width) for (let i = 0; i < width; i++) sum[i] += data[at + i];
  return sum;
}

export function addBias(run: Run, x: Rows, bias: Parameter): Rows {
  return record(run, addToRows(x.data.slice(), bias.data), x.width, (gradient) => {
    bias.addGradient(sumRows(gradient, x.width));
    passBack(x, gradient);
  });
}

export function dense(run: Run, x: Rows, { weight, bias, inputsFirst = false }: Dense): Rows {
  const { multiply } = run;
  const inputs = x.width;
  const outputs = weight.data.length / inputs;
  const rows = x.data.length / inputs;
  const data = multiply(x.data, weight.data, { rows, inner: inputs, columns: outputs, transposeB: !inputsFirst });
  if (bias) addToRows(data, bias.data);
  return record(run, data, outputs, (gradient) => {
    bias?.addGradient(sumRows(gradient, outputs));
    weight.addGradient(
      inputsFirst
        ? multiply(x.data, gradient, { rows: inputs, inner: rows, columns: outputs, transposeA: true })
        : multiply(gradient, x.data, { rows: outputs, inner: rows, columns: inputs, transposeA: true }),
    );
    if (!x.tracked) return;
    passBack(x, multiply(gradient, weight.data, { rows, inner: outputs, columns: inputs, transposeB: inputsFirst }));
  });
}

/** The layer normalisation of `x` plus `residual`. Overwrites `x`. */
export function normalize(run: Run, x: Rows, { weight, bias, epsilon }: Norm, residual?: Rows): Rows {
  const { data: unit, width } = x;
  const [gain, shift] = [weight.data, bias.data];
  if (residual) addInto(unit, residual.data);
  const data = run.tape ? new Float32Array(unit.length) : unit;
  const scales = new Float64Array(unit.length / width);
  for (let row = 0, at = 0; row < scales.length; row++, at += width) {
    let sum = 0;
    let squares = 0;
    for (let i = at; i < at + width; i++) {
      sum += unit[i];
      squares += unit[i] * unit[i];
    }
    const mean = sum / width;
    const scale = 1 / Math.sqrt(Math.max(0, squares / width - mean * mean) + epsilon);
    scales[row] = scale;
    for (let i = 0; i < width; i++) {
      const value = (unit[at + i] - mean) * scale;
      unit[at + i] = value;
      data[at + i] = value * gain[i] + shift[i];
    }
  }
  return record(run, data, width, (gradient) => {
    bias.addGradient(sumRows(gradient, width));
    weight.addGradient(normalizeBackward(gradient, unit, gain, scales));
    if (residual?.tracked) passBack(residual, gradient.slice());
    passBack(x, gradient);
  });
}

/** Turns `gradient` into that of the input, and returns that of the gain. */
function normalizeBackward(
  gradient: Float32Array,
  unit: Float32Array,
  gain: Float32Array,
  scales: Float64Array,
): Float32Array {
  const width = gain.length;
  const byGain = new Float32Array(width);
  for (let row = 0, at = 0; row < scales.length; row++, at += width) {
    let mean = 0;
    let along = 0;
    for (let i = 0; i < width; i++) {
      const product = gradient[at + i] * unit[at + i];
      byGain[i] += product;
      mean += gradient[at + i] * gain[i];
      along += product * gain[i];
    }
    mean /= width;
    along /= width;
    const scale = scales[row];
    for (let i = 0; i < width; i++)
      gradient[at + i] = scale * (gradient[at + i] * gain[i] - mean - unit[at + i] * along);
  }
  return byGain;
}
