// An Adam update and a gradient's squared norm, on a SIMD kernel or its plain twin.
import { binary } from './adam.generated.js';
import { heapFor } from './heap.js';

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

const openHeap = /* @__PURE__ */ heapFor<'adam' | 'sumOfSquares'>(binary);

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
  const heap = openHeap();
  const [room] = (count >= FEWEST && heap.borrow(16 * CHUNK)) || [];
  const vectored = room ? count - (count % 4) : 0;
  const { weights, means, squares, scale, penalty, shrink, stride, epsilon } = step;
  for (let done = 0; done < vectored; done += CHUNK) {
    const { exports, f32 } = heap;
    const size = Math.min(CHUNK, vectored - done);
    const placeOf = (index: number): number => room / 4 + (index + 1) * size;
    const parts = [weights, means, squares].map((values) => values.subarray(at + done, at + done + size));
    f32.set(gradient.subarray(from + done, from + done + size), room / 4);
    for (const [index, part] of parts.entries()) f32.set(part, placeOf(index));
    exports?.adam(
      4 * size,
      room,
      4 * placeOf(0),
      4 * placeOf(1),
      4 * placeOf(2),
      scale,
      penalty,
      shrink,
      stride,
      epsilon,
    );
    for (const [index, part] of parts.entries()) part.set(f32.subarray(placeOf(index), placeOf(index + 1)));
  }
  plainAdam(step, at + vectored, gradient, from + vectored, count - vectored);
}

export function sumOfSquares(values: Float32Array): number {
  const heap = openHeap();
  const [room] = (values.length >= FEWEST && heap.borrow(4 * CHUNK)) || [];
  const vectored = room ? values.length - (values.length % 4) : 0;
  let sum = 0;
  for (let done = 0; heap.exports && done < vectored; done += CHUNK) {
    const part = values.subarray(done, Math.min(done + CHUNK, vectored));
    heap.f32.set(part, room / 4);
    sum += heap.exports.sumOfSquares(part.byteLength, room);
  }
  for (let i = vectored; i < values.length; i++) sum += values[i] * values[i];
  return sum;
}
