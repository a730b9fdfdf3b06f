import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Heap } from '../../src/kernels/heap.js';

test('blocks keep their values while others come and go and the memory grows, and freed room is used again', () => {
  const steps = fc.array(fc.oneof(fc.record({ size: fc.nat(100_000) }), fc.record({ free: fc.nat() })), {
    size: 'medium',
  });
  fc.assert(
    fc.property(steps, (list) => {
      const heap = new Heap();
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
      heap.close();
    }),
    { numRuns: 20 },
  );
});

test('a block that is too large for WebAssembly works with those that are inside it', () => {
  const heap = new Heap();
  const [large, small] = [heap.allocate(2 ** 27 + 1), heap.allocate(2)];
  expect([Boolean(large.own), Boolean(small.own)]).toEqual([true, false]);
  heap.view(large).set([4, 16]);
  heap.call('rsqrt', [small, large], 2);
  expect([...heap.view(small)]).toEqual([0.5, 0.25]);
});
