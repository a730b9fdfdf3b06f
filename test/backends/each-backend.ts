// Runs one suite on each TensorFlow.js back end.
import { beforeEach, describe } from 'vitest';
import { loadBackend } from '../../src/backends/load.js';
import { hasPeer } from '../../src/common/peers.js';
import { need } from '../support/environment.js';

export function needNode(context) {
  need(context, 'native', hasPeer('@tensorflow/tfjs-node'), 'needs tfjs-node; run test/native/install.sh');
}

export function needWebGpu(context) {
  const present = hasPeer('webgpu') && process.env.VK_ICD_FILENAMES !== undefined;
  need(context, 'native', present, "needs test/native/install.sh, and Chromium's or another Vulkan driver");
}

/**
 * `current.backend` is loaded, and active in TensorFlow.js, before each test. Our ops take the same kernels on cpu and
 * wasm, so a suite that uses little else names one of those as `portable`.
 */
export function onEachBackend(title, suite, portable = ['cpu', 'wasm']) {
  const names = [...portable, hasPeer('@tensorflow/tfjs-node-gpu') ? 'node-gpu' : 'node'];
  describe.each(names)(`${title} on %s`, (name) => {
    const current = { name, backend: undefined };
    beforeEach(async (context) => {
      if (name === 'node') needNode(context);
      current.backend = await loadBackend(name);
    });
    suite(current);
  });
}
