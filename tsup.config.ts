import { rmSync } from 'node:fs';
import { defineConfig, type Options } from 'tsup';

const libraries = ['index', 'detect', 'node', 'subwords', 'tfjs'].map((name) => `src/${name}.ts`);

const tfjs = /^@tensorflow\/tfjs$/;

const shared: Options = {
  target: 'es2022',
  platform: 'node',
  removeNodeProtocol: false,
  // Gives all entry points of one format the same classes, and keeps optional peers behind their import().
  splitting: true,
  // package.json maps #tfjs to src/tfjs-peer.cjs under Node, and to TensorFlow.js itself elsewhere.
  esbuildPlugins: [
    {
      name: 'tfjs-peer',
      setup: (build) => build.onResolve({ filter: tfjs }, () => ({ path: '#tfjs', external: true })),
    },
  ],
  noExternal: [tfjs],
};

// The two builds run side by side, so neither can clean the folder.
rmSync('dist', { recursive: true, force: true });

export default defineConfig([
  { ...shared, entry: [...libraries, 'src/cli.ts'], format: 'esm', dts: { entry: libraries } },
  { ...shared, entry: libraries, format: 'cjs', dts: true, shims: true },
]);
