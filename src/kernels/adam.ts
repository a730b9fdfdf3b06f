// An Adam update and a gradient's squared norm, on a SIMD kernel or its plain twin.
import { binary } from './adam.generated.js';
import { lazyKernel } from './wasm.js';

/** slope = scale × gradient + penalty × weight; weight = shrink × weight − stride × mean / (√square + epsilon). */
export interface AdamStep {
  weights: Float32Array;
  means: Float32Array;
  squares: Float32Array;
  scale: number;
  penalty: number;
  shrink: number;
  stride: number;
  epsilon: number;
}

/** Values that are copied to the kernel at a time. Four such arrays stay in the processor's cache. */
const CHUNK = 4096;
/** For fewer values, the copies cost more than the kernel saves. */
const FEWEST = 64;

const kernel = /* @__PURE__ */ lazyKernel<'adam' | 'sumOfSquares'>(binary);

function plainAdam(step: AdamStep, at: number, gradient: Float32Array, from: number, count: number): void {
  const { weights, means, squares, scale, penalty, shrink, stride, epsilon } = step;
  for (let i = at, source = from; i < at + count; i++) {
    const slope = scale * gradient[source++] + penalty * weights[i];
    const mean = 0.9 * means[i] + 0.1 * slope;
    const square = 0.999 * squares[i] + 0.001 * slope * slope;
    means[i] = mean;
    squares[i] = square;
    weights[i] = shrink * weights[i] - (stride * mean) / (Math.sqrt(square) + epsilon);
  }
}

/** Updates `count` weights from `at` on, by the gradient from `from` on. */
export function adamUpdate(step: AdamStep, at: number, gradient: Float32Array, from: number, count: number): void {
  const instance = count < FEWEST ? undefined : kernel(16 * CHUNK);
  const vectored = instance ? count - (count % 4) : 0;
  const { weights, means, squares, scale, penalty, shrink, stride, epsilon } = step;
  for (let done = 0; instance && done < vectored; done += CHUNK) {
    const { exports, f32 } = instance;
    const size = Math.min(CHUNK, vectored - done);
    const parts = [weights, means, squares].map((values) => values.subarray(at + done, at + done + size));
    f32.set(gradient.subarray(from + done, from + done + size));
    for (const [index, part] of parts.entries()) f32.set(part, (index + 1) * size);
    exports.adam(4 * size, 0, 4 * size, 8 * size, 12 * size, scale, penalty, shrink, stride, epsilon);
    for (const [index, part] of parts.entries()) part.set(f32.subarray((index + 1) * size, (index + 2) * size));
  }
  plainAdam(step, at + vectored, gradient, from + vectored, count - vectored);
}

export function sumOfSquares(values: Float32Array): number {
  const instance = values.length < FEWEST ? undefined : kernel(16 * CHUNK);
  const vectored = instance ? values.length - (values.length % 4) : 0;
  let sum = 0;
  for (let done = 0; instance && done < vectored; done += CHUNK) {
    const part = values.subarray(done, Math.min(done + CHUNK, vectored));
    instance.f32.set(part);
    sum += instance.exports.sumOfSquares(part.byteLength, 0);
  }
  for (let i = vectored; i < values.length; i++) sum += values[i] * values[i];
  return sum;
}
