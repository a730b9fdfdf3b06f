// Turns the model in models/embedded into a module, so that it loads without a file system.
import { readFileSync, writeFileSync } from 'node:fs';

const files = ['toxspan.json', 'weights.safetensors'].map((name) => [
  name,
  readFileSync(new URL(`../models/embedded/${name}`, import.meta.url), 'base64'),
]);
writeFileSync(
  new URL('../src/detect/model.generated.ts', import.meta.url),
  `export const MODEL_FILES: Record<string, string> = ${JSON.stringify(Object.fromEntries(files))};\n`,
);
