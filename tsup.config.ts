import { defineConfig, type Options } from 'tsup';

const libraries = ['index', 'detect', 'node', 'subwords', 'tfjs'].map((name) => `src/${name}.ts`);

const shared: Options = {
  target: 'es2022',
  platform: 'node',
  removeNodeProtocol: false,
  // Gives all entry points of one format the same classes, and keeps optional peers behind their import().
  splitting: true,
  // package.json maps this name to src/tfjs-peer.cjs under Node, and to TensorFlow.js itself elsewhere.
  external: ['#tfjs'],
  esbuildOptions(options) {
    options.alias = { '@tensorflow/tfjs': '#tfjs' };
  },
  noExternal: [/^@tensorflow\/tfjs$/],
};

export default defineConfig([
  { ...shared, entry: [...libraries, 'src/cli.ts'], format: 'esm', dts: { entry: libraries } },
  { ...shared, entry: libraries, format: 'cjs', dts: true, shims: true },
]);
