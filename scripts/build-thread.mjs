// Bundles the program of createDetectorPool's threads into a string. A user's bundler would leave a file behind.
import { renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const source = (name) => fileURLToPath(new URL(`../src/moderation/pool/${name}`, import.meta.url));

const { outputFiles } = await build({
  entryPoints: [source('detector-program.ts')],
  bundle: true,
  minify: true,
  write: false,
  platform: 'node',
  // A thread runs it as a script, whose top-level names would be slow globals.
  format: 'iife',
  target: 'es2022',
});
writeFileSync(
  source('draft.generated.txt'),
  `export const PROGRAM: string = ${JSON.stringify(outputFiles[0].text)};\n`,
);
// The package test builds while other tests import this module.
renameSync(source('draft.generated.txt'), source('program.generated.ts'));
