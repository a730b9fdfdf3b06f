// Bundles the browser code of the pages into modules of strings, which the command line writes out.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const source = (path) => fileURLToPath(new URL(`../src/${path}`, import.meta.url));

// The page gets the weights from a script of their own, which src/moderation/playground/files.ts makes from the library's copy.
const weightsFromGlobal = {
  name: 'weights',
  setup(bundler) {
    bundler.onResolve({ filter: /\/(model|accurate)\.generated\.c?js$/ }, () => ({
      path: 'weights',
      namespace: 'global',
    }));
    bundler.onLoad({ filter: /./, namespace: 'global' }, () => ({
      contents: 'module.exports = globalThis.toxspanWeights;',
    }));
  },
};

// Classic scripts, unlike modules, also load in a page that is opened from a disk.
async function bundle(path) {
  const options = { bundle: true, minify: true, write: false, format: 'iife', target: 'es2022' };
  const { outputFiles } = await build({ ...options, entryPoints: [source(path)], plugins: [weightsFromGlobal] });
  return outputFiles[0].text;
}

function writeAssets(folder, lines) {
  const [draft, module] = ['draft.generated.txt', 'assets.generated.ts'].map((name) => source(`${folder}/${name}`));
  writeFileSync(draft, lines.map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};\n`).join(''));
  // The package test builds while other tests import this module.
  renameSync(draft, module);
}

writeAssets('research/report', [
  ['REPORT_SCRIPT: string', await bundle('research/report/browser/main.ts')],
  ['REPORT_STYLE: string', await bundle('research/report/browser/report.css')],
]);
writeAssets('moderation/review', [
  ['REVIEW_SCRIPT: string', await bundle('moderation/review/browser/main.ts')],
  ['REVIEW_STYLE: string', await bundle('moderation/review/browser/review.css')],
]);

const files = {
  'playground.css': await bundle('moderation/playground/browser/playground.css'),
  'playground.js': await bundle('moderation/playground/browser/main.ts'),
  'index.html': readFileSync(source('moderation/playground/browser/index.html'), 'utf8'),
  // The folder is published apart from the package, so it needs the licences and the models' credits itself.
  'toxspan-notices.txt': ['LICENSE', 'NOTICES.md', 'docs/model-card.md']
    .map((name) => `======== ${name} ========\n\n${readFileSync(source(`../${name}`), 'utf8')}`)
    .join('\n'),
};
writeAssets('moderation/playground', [
  ['PLAYGROUND_FILES: Record<string, string>', files],
  ['WORKER_SCRIPT: string', await bundle('moderation/playground/browser/worker.ts')],
]);
