import { cpSync, rmSync } from 'node:fs';
import type { Plugin } from 'esbuild';
import { defineConfig, type Options } from 'tsup';

const libraries = Object.fromEntries(
  ['index', 'accurate', 'detect', 'neural', 'node', 'subwords', 'tfjs'].map((name) => [name, `src/${name}.ts`]),
);

// Nothing imports these entries. Each puts its folder in a chunk of its own, which a user's bundler can drop whole.
const parts = Object.fromEntries(
  ['biaffine', 'crf', 'metrics', 'pipeline', 'preprocess', 'spans', 'tagging'].map((name) => [
    `part-${name}`,
    `src/${name}/index.ts`,
  ]),
);

const tfjs = /^@tensorflow\/tfjs$/;

function importInstead(filter: RegExp, path: string): Plugin {
  return { name: path, setup: (build) => build.onResolve({ filter }, () => ({ path, external: true })) };
}

// What src imports from devDependencies is bundled. Some libraries are there to keep the install under 70 MB.
const shared: Options = {
  target: 'es2022',
  platform: 'node',
  removeNodeProtocol: false,
  // Gives all entry points of one format the same classes, and keeps optional peers behind their import().
  splitting: true,
  esbuildPlugins: [
    // package.json maps #tfjs to src/tfjs-peer.cjs under Node, and to TensorFlow.js itself elsewhere.
    importInstead(tfjs, '#tfjs'),
    // Both formats can import CommonJS, so each model is stored once.
    importInstead(/\/model\.generated\.js$/, './weights.cjs'),
    importInstead(/\/accurate\.generated\.cjs$/, './accurate-weights.cjs'),
  ],
  noExternal: [tfjs],
};

// The two builds run side by side, so neither can clean the folder.
rmSync('dist', { recursive: true, force: true });
cpSync('src/detector/accurate.generated.cjs', 'dist/accurate-weights.cjs');

export default defineConfig([
  {
    ...shared,
    entry: {
      ...libraries,
      ...parts,
      cli: 'src/cli.ts',
      'shard-thread': 'src/moderation/pool/shard-program.ts',
      'server-thread': 'src/moderation/server/program.ts',
    },
    format: 'esm',
    // scripts/copy-types.mjs makes those of CommonJS from these. `npm run typecheck` checks the types.
    dts: { entry: libraries, resolve: ['valibot'], compilerOptions: { noCheck: true } },
  },
  {
    ...shared,
    entry: { ...libraries, weights: 'src/detector/model.generated.ts' },
    format: 'cjs',
    // Enough for createRequire. tsup's own shim runs in every entry point, and throws in a browser.
    define: { 'import.meta.url': '__filename' },
  },
]);
