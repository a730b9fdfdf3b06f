import { defineConfig } from 'tsup';

const libraries = ['index', 'detect', 'node', 'subwords', 'tfjs'].map((name) => `src/${name}.ts`);

// Splitting gives all entry points of one format the same classes, and keeps optional peers behind their import().
const shared = { target: 'es2022', platform: 'node', splitting: true, removeNodeProtocol: false } as const;

export default defineConfig([
  { ...shared, entry: [...libraries, 'src/cli.ts'], format: 'esm', dts: { entry: libraries } },
  { ...shared, entry: libraries, format: 'cjs', dts: true, shims: true },
]);
