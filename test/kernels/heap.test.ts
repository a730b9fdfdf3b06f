import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { heapFor } from '../../src/kernels/heap.js';
import { binary } from '../../src/kernels/matmul.generated.js';
import { matrixHeap } from '../../src/kernels/matrix-heap.js';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');
const collected = (check) => vi.waitFor(() => collect() ?? check(), 10_000);

test('blocks keep their values while others come and go and the memory grows, and freed room is used again', () => {
  const steps = fc.array(fc.oneof(fc.record({ size: fc.nat(100_000) }), fc.record({ free: fc.nat() })), {
    size: 'medium',
  });
  fc.assert(
    fc.property(steps, (list) => {
      const heap = heapFor(binary)();
      const first = heap.allocate(1);
      heap.free(first);
      const live = [];
      for (const [mark, { size, free }] of list.entries()) {
        if (size === undefined) for (const [block] of live.splice(free % (live.length || 1), 1)) heap.free(block);
        else heap.view(live[live.push([heap.allocate(size), mark]) - 1][0]).fill(mark);
      }
      for (const [block, mark] of live) expect(heap.view(block).every((value) => value === mark)).toBe(true);
      for (const [block] of live) heap.free(block);
      expect(heap.allocate(2_000_000).at).toBe(first.at);
    }),
    { numRuns: 20 },
  );
});

test('a block that is too large for WebAssembly works with those that are inside it', () => {
  const heap = matrixHeap();
  const [large, small] = [heap.allocate(2 ** 27 + 1), heap.allocate(2)];
  expect([Boolean(large.own), Boolean(small.own)]).toEqual([true, false]);
  heap.view(large).set([4, 16]);
  heap.call('rsqrt', [small, large], 2);
  expect([...heap.view(small)]).toEqual([0.5, 0.25]);
});

test('weights are copied in once, and their room is freed when they are collected', async () => {
  const heap = heapFor(binary)();
  const at = (() => {
    const weights = Int8Array.of(1, -2, 3);
    const first = heap.keep(weights);
    heap.view(heap.allocate(1e6)).fill(7);
    expect([heap.keep(weights), ...new Int8Array(heap.f32.buffer, first, 3)]).toEqual([first, 1, -2, 3]);
    return first;
  })();
  await collected(() => expect(heap.borrow(3)).toEqual([at]));
});

test('the memory of a large job is let go, but not that of large weights', async () => {
  const [worked, weighted] = [heapFor(binary), heapFor(binary)];
  const weights = new Int8Array(1e8);
  worked().borrow(1e8);
  weighted().keep(weights);
  await collected(() => expect(worked().f32.byteLength).toBe(0));
  expect(weighted().f32.byteLength).toBeGreaterThan(weights.length);
  expect(worked().borrow(2 ** 32)).toBeUndefined();
});
