// Bundles the command from source before the tests, so that no process that they start has to compile it.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { dependencies, peerDependencies } from '../../package.json';

// The accurate detector's weights are plain JavaScript already, and large.
const weightsInPlace = {
  name: 'weights',
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/accurate\.generated\.cjs$/ }, () => ({
      path: '../../src/detector/accurate.generated.cjs',
      external: true,
    })),
};

export async function setup(project) {
  const { root } = project.config;
  mkdirSync(join(root, '.cache'), { recursive: true });
  // Inside the repository, where it finds the packages.
  const outdir = mkdtempSync(join(root, '.cache/command-'));
  // `--encoder accurate` looks for the weights beside the bundle, as in dist.
  writeFileSync(
    join(outdir, 'accurate-weights.cjs'),
    "module.exports = require('../../src/detector/accurate.generated.cjs');",
  );
  const bundle = async () =>
    void (await build({
      absWorkingDir: root,
      entryPoints: { cli: 'src/cli.ts', thread: 'src/cli/batch/thread.ts' },
      outdir,
      bundle: true,
      splitting: true,
      format: 'esm',
      platform: 'node',
      target: 'es2022',
      external: Object.keys({ ...dependencies, ...peerDependencies }),
      plugins: [weightsInPlace],
      logLevel: 'error',
    }));
  await bundle();
  project.onTestsRerun(bundle);
  process.env.TOXSPAN_COMMAND = join(outdir, 'cli.js');
  return () => rmSync(outdir, { recursive: true, force: true });
}
