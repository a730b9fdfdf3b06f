// Threads for the plain back end. ops.test.ts compares each op.
import { crfHead, modelFromFiles, pipeline } from 'toxspan';
import { biLstm, neuralSteps, transformer } from 'toxspan/neural';
import { loadBackend } from 'toxspan/node';
import { expect, test, vi } from 'vitest';
import { sharedHeap } from '../../src/kernels/team.js';
import { weightsOf } from '../pipeline/toy.js';
import { examples, largerBert } from './models.js';

test('any number of threads trains the same model, and predicts the same with it as bytes', async () => {
  const { team } = await sharedHeap(2);
  const run = vi.spyOn(team, 'run');
  const [folder, many] = [largerBert(8, 1), Array(4).fill(examples).flat()];
  const results = [];
  for (const threads of [1, 2, 5]) {
    const backend = await loadBackend('plain', { threads });
    const model = await pipeline()
      .embed(transformer(folder))
      .encode(biLstm({ hidden: 40 }))
      .head(crfHead())
      .backend(backend)
      .build();
    await model.train(many, { epochs: 2, batchSize: many.length });
    const bytes = modelFromFiles(model.save({ precision: 'int8' }), { backend, steps: neuralSteps });
    results.push([weightsOf(model).toString('base64'), await bytes.probabilities(many)]);
  }
  expect(results.slice(1)).toEqual([results[0], results[0]]);
  const shared = new Set(run.mock.calls.map(([kernel]) => kernel));
  for (const kernel of ['product', 'quantizedProduct', 'lstmForward', 'lstmBackward']) expect(shared).toContain(kernel);
});

test('a pass leaves the shared memory as it found it, even when it fails', async () => {
  const [backend, heap] = [await loadBackend('plain', { threads: 4 }), await sharedHeap(4)];
  const first = heap.allocate(1);
  heap.free(first);
  const x = () => backend.input({ data: new Float32Array(4), shape: [2, 2] }, () => {});
  const forward = () => backend.concat([x(), x()]);
  backend.run(forward);
  expect(() => backend.run(forward, () => expect.fail('no loss'))).toThrow('no loss');
  expect(heap.allocate(100_000).at).toBe(first.at);
});

test.for([0, 1.5, '2', 257])('%j threads are refused', async (threads) => {
  await expect(loadBackend('plain', { threads })).rejects.toThrow(/The plain back end: threads must/);
});
