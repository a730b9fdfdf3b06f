import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/order.js';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

// The native peers are installed apart, in test/native. The test processes inherit these.
process.env.NODE_PATH = here('test/native/node_modules');
const cppLibrary = here('test/native/.cache/tensorflow/lib/libstdc++.so.6');
if (existsSync(cppLibrary)) process.env.LD_PRELOAD = cppLibrary;
// WebGPU runs on Chromium's software renderer, unless the machine names a driver.
const swiftShader = '/usr/lib/chromium/vk_swiftshader_icd.json';
if (existsSync(swiftShader)) process.env.VK_ICD_FILENAMES ??= swiftShader;

export default defineConfig({
  resolve: {
    alias: [
      { find: /^onnxruntime-node$/, replacement: here('test/native/node_modules/onnxruntime-node') },
      { find: /^toxspan$/, replacement: here('src/index.ts') },
      { find: /^toxspan\/(\w+)$/, replacement: here('src/$1.ts') },
    ],
  },
  test: {
    // Several tests make millions of small objects.
    execArgv: ['--max-semi-space-size=64'],
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/package/pack.ts', 'test/support/command.ts'],
    setupFiles: ['test/support/setup.ts'],
    server: { deps: { external: [/\.generated\.cjs$/] } },
    sequence: { sequencer: LongestFirst },
    // One more than the cores, since some tests mostly wait: for a download, a lease or a browser.
    maxWorkers: availableParallelism() + 1,
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 90_000 } },
  },
});
