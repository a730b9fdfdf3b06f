// The playground's static files, by name.
import { PACKED_FILES } from '../../detector/accurate.generated.cjs';
import { MODEL_FILES } from '../../detector/model.generated.js';
import { PLAYGROUND_FILES, WORKER_SCRIPT } from './assets.generated.js';

const setGlobal = (name: string, value: unknown): string => `globalThis.${name} = ${JSON.stringify(value)};\n`;

/** The weights are the library's own, so the package holds them once. scripts/build-pages.mjs reads the global. */
export function playgroundFiles(): Record<string, Uint8Array> {
  const accurate = setGlobal('toxspanWorker', setGlobal('toxspanWeights', { PACKED_FILES }) + WORKER_SCRIPT);
  const files = {
    'weights.js': setGlobal('toxspanWeights', { MODEL_FILES }),
    'accurate.js': accurate,
    ...PLAYGROUND_FILES,
    'index.html': PLAYGROUND_FILES['index.html'].replace('{size}', (accurate.length / 1e6).toFixed()),
  };
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]));
}
