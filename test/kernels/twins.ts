// Runs a group of tests once on the WebAssembly kernels and once on their plain twins.
import { afterAll, beforeAll, describe } from 'vitest';
import { setWebAssembly } from '../../src/kernels/heap.js';

export function describeTwins(name: string, tests: () => void) {
  describe.each(['WebAssembly', 'plain'])(`${name}, %s`, (path) => {
    beforeAll(() => setWebAssembly(path === 'WebAssembly'));
    afterAll(() => setWebAssembly(true));
    tests();
  });
}
