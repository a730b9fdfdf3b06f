// The back end that needs no package: arrays in ordinary memory, and a tape for their gradients.
import { matmul } from '../kernels/matmul.js';
import type { Backend, Floats } from './backend.js';

interface PlainValue extends Floats {
  /** Takes this value's gradient, or one share of it if the value is used twice. Absent for a constant. */
  backward?: (gradient: Float32Array) => void;
}

function copyColumns(rows: number, width: number, from: Strided, to: Strided): void {
  for (let row = 0; row < rows; row++) {
    const start = row * from.stride + from.column;
    to.data.set(from.data.subarray(start, start + width), row * to.stride + to.column);
  }
}

interface Strided {
  data: Float32Array;
  stride: number;
  column: number;
}

function concat(values: PlainValue[]): PlainValue {
  const rows = values[0].shape[0];
  const columns = [0];
  for (const { shape } of values) columns.push(columns[columns.length - 1] + shape[1]);
  const stride = columns[values.length];
  const data = new Float32Array(rows * stride);
  values.forEach(({ data: part, shape: [, width] }, i) => {
    copyColumns(rows, width, { data: part, stride: width, column: 0 }, { data, stride, column: columns[i] });
  });
  const backward = (gradient: Float32Array): void =>
    values.forEach(({ backward, shape: [, width] }, i) => {
      if (!backward) return;
      const part = new Float32Array(rows * width);
      copyColumns(
        rows,
        width,
        { data: gradient, stride, column: columns[i] },
        { data: part, stride: width, column: 0 },
      );
      backward(part);
    });
  return { data, shape: [rows, stride], backward };
}

function linear(x: PlainValue, weight: PlainValue, bias: PlainValue): PlainValue {
  const rows = x.shape[0];
  const [inputs, outputs] = weight.shape;
  const data = matmul(x.data, weight.data, { rows, inner: inputs, columns: outputs });
  for (let i = 0; i < data.length; i++) data[i] += bias.data[i % outputs];
  const backward = (gradient: Float32Array): void => {
    const sums = new Float32Array(outputs);
    for (let i = 0; i < gradient.length; i++) sums[i % outputs] += gradient[i];
    bias.backward?.(sums);
    weight.backward?.(matmul(x.data, gradient, { rows: inputs, inner: rows, columns: outputs, transposeA: true }));
    x.backward?.(matmul(gradient, weight.data, { rows, inner: outputs, columns: inputs, transposeB: true }));
  };
  return { data, shape: [rows, outputs], backward };
}

function scale(x: PlainValue, factors: Float32Array): PlainValue {
  const times = (values: Float32Array): Float32Array => values.map((value, i) => value * factors[i]);
  return { data: times(x.data), shape: x.shape, backward: (gradient) => x.backward?.(times(gradient)) };
}

/** The default back end. It runs every step that does not ask for TensorFlow.js or ONNX Runtime. */
export function plainBackend(): Backend {
  const backend: Backend<PlainValue> = {
    name: 'plain',
    provides: [],
    run(forward, backward) {
      const value = forward();
      const result = { data: value.data.slice(), shape: value.shape };
      const gradient = backward?.(result);
      if (gradient) value.backward?.(gradient);
      return result;
    },
    input: ({ data, shape }, onGradient) => ({ data, shape, backward: onGradient }),
    concat,
    linear,
    scale,
  };
  return backend;
}
