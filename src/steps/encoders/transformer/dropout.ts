// Dropout for the millions of values that one step of a transformer has.
import * as tf from '@tensorflow/tfjs';
import { type Node, type Run, record } from './tape.js';

/** 1 to keep and 0 to drop. An inlined xorshift gives two draws a round. */
function drawKept(size: number, threshold: number, seed: number): Float32Array {
  const kept = new Float32Array(size + 1);
  let state = seed | 1;
  for (let i = 0; i < size; i += 2) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    kept[i] = (threshold - 1 - (state & 65535)) >>> 31;
    kept[i + 1] = (threshold - 1 - (state >>> 16)) >>> 31;
  }
  return kept.subarray(0, size);
}

export function dropout(run: Run, x: Node, rate: number): Node {
  const { random } = run;
  if (!random || rate === 0) return x;
  const threshold = Math.min(Math.round(rate * 65536), 65535);
  return record(run, [x], () => {
    const kept = tf.tensor(drawKept(x.value.size, threshold, random() * 2 ** 32), x.value.shape);
    const factors = tf.mul(kept, 65536 / (65536 - threshold));
    return { value: tf.mul(x.value, factors), saved: [factors], backward: (gradient) => [tf.mul(gradient, factors)] };
  });
}
