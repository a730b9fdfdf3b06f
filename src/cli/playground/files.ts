// The playground's static files, by name.
import * as weights from '../../detector/model.generated.js';
import { PLAYGROUND_FILES } from './assets.generated.js';

/** The weights are the library's own, so the package holds them once. scripts/build-pages.mjs reads the global. */
export function playgroundFiles(): Record<string, Uint8Array> {
  // In the built package the module is CommonJS, and other keys then hold all of it again.
  const named = Object.entries(weights).filter(([key]) => key !== 'default' && key !== 'module.exports');
  const script = `globalThis.toxspanWeights = ${JSON.stringify(Object.fromEntries(named))};\n`;
  const files = { 'weights.js': script, ...PLAYGROUND_FILES };
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]));
}
