// libtensorflow reads its switch once in a process, so this test has a file to itself.
import * as tf from '@tensorflow/tfjs';
import { expect, test, vi } from 'vitest';
import { compute, runPass } from '../../src/backends/backend.js';
import { loadBackend } from '../../src/backends/load.js';
import { linear } from '../../src/backends/ops.js';
import { needNode } from './each-backend.js';

vi.stubEnv('TF_SET_ONEDNN_FPMATH_MODE', 'BF16');

/** Small whole numbers, which bfloat16 holds exactly. */
const whole = (shape) => ({ data: new Float32Array(shape[0] * shape[1]).map((_, i) => ((i * i) % 13) - 6), shape });

async function layer(backend, transposed) {
  const inputs = [whole([40, 48]), whole(transposed ? [56, 48] : [48, 56]), whole([1, 56])];
  const gradients = inputs.map(() => []);
  const forward = () => {
    const values = inputs.map((input, i) => backend.input(input, (slope) => void gradients.splice(i, 1, [...slope])));
    return compute(backend, values, (_, [x, weights, bias]) => linear(x, weights, bias, transposed));
  };
  const { data } = await runPass(backend, forward, () => whole([40, 56]).data);
  return { values: [...data], gradients };
}

test('with bfloat16 asked for, a layer takes the product that heeds it', async (context) => {
  needNode(context);
  const node = await loadBackend('node');
  const { binding } = tf.backend();
  const executed = vi.fn(binding.executeOp);
  tf.backend().binding = Object.create(binding, { executeOp: { value: executed } });
  const plain = await loadBackend('plain');
  for (const transposed of [false, true]) expect(await layer(node, transposed)).toEqual(await layer(plain, transposed));
  const products = executed.mock.calls.map(([name]) => name).filter((name) => name.includes('MatMul'));
  expect(products).toEqual(Array(6).fill('BatchMatMulV2'));
});
