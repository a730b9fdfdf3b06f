import { modelFromFiles, pipeline, softmaxHead } from 'toxspan';
import { neuralSteps, transformer } from 'toxspan/neural';
import { loadBackend } from 'toxspan/node';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { matrixHeap } from '../../src/kernels/matrix-heap.js';
import { joinFiles, shareFiles } from '../../src/kernels/shared-files.js';
import { examples, largerBert } from '../backends/models.js';

afterEach(() => vi.unstubAllGlobals());

const chancesOf = (own) => modelFromFiles(own, { steps: neuralSteps }).probabilities(examples);
const saved = {};

async function savedModel() {
  const trained = await pipeline()
    .embed(transformer(largerBert(8, 1)))
    .head(softmaxHead())
    .backend(await loadBackend('plain'))
    .build();
  await trained.train(examples, { epochs: 1 });
  const files = trained.save({ precision: 'int8' });
  return { files, expected: await chancesOf(files) };
}

beforeEach(async () => {
  if (!saved.files) Object.assign(saved, await savedModel());
});

test('a model does not depend on the bytes that it was opened from', async () => {
  const { files, expected } = saved;
  const own = structuredClone(files);
  const model = modelFromFiles(own, { steps: neuralSteps });
  own['weights.safetensors'].fill(0);
  expect(await model.probabilities(examples)).toEqual(expected);
});

test('a thread past the last seat, or without a shared WebAssembly memory, keeps its own heap', async () => {
  const { files, expected } = saved;
  const heap = matrixHeap();
  expect(await chancesOf(joinFiles(shareFiles(files, 100), 99))).toEqual(expected);
  vi.stubGlobal('WebAssembly', undefined);
  const shared = shareFiles(files, 1);
  vi.unstubAllGlobals();
  expect(await chancesOf(joinFiles(shared, 0))).toEqual(expected);
  expect(matrixHeap()).toBe(heap);
});

test('a thread reads the weights where they lie, and writes only in its seat', async () => {
  const { files, expected } = saved;
  const shared = shareFiles(files, 2);
  const { buffer } = shared.memory;
  const bytes = (from, length) => Buffer.from(new Uint8Array(buffer, from, length));
  const before = bytes(0, shared.end + 2 ** 20);
  const own = joinFiles(structuredClone(shared), 1);
  const keep = vi.spyOn(matrixHeap(), 'keep');
  expect(await chancesOf(own)).toEqual(expected);
  expect(new Set(keep.mock.results.map(({ value }) => value < shared.end))).toEqual(new Set([true]));
  expect(bytes(0, before.length).equals(before)).toBe(true);
  expect(await chancesOf(joinFiles(shareFiles(files, 100), 30))).toEqual(expected);
});
