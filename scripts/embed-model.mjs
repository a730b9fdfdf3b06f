// Turns the model in models/embedded into a module, so that it loads without a file system.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';

const files = ['detector.json', 'words.txt', 'weights.safetensors'].map((name) => [
  name,
  readFileSync(new URL(`../models/embedded/${name}`, import.meta.url), 'base64'),
]);
const [draft, module] = ['draft', 'model'].map(
  (name) => new URL(`../src/detector/${name}.generated.ts`, import.meta.url),
);
writeFileSync(
  draft,
  `export const MODEL_FILES: Record<string, string> = ${JSON.stringify(Object.fromEntries(files))};\n`,
);
// The package test builds while other tests import this module.
renameSync(draft, module);
