// Bundles the command from source before the tests, so that no process that they start has to compile it.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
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

/** Returns the path of the program. `outdir` must be in .cache, where the bundle finds the packages. */
export async function bundleCommand(root, outdir, plugins = []) {
  await build({
    absWorkingDir: root,
    entryPoints: {
      cli: 'src/cli.ts',
      'shard-thread': 'src/moderation/pool/shard-program.ts',
      'server-thread': 'src/moderation/server/program.ts',
    },
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'es2022',
    external: Object.keys({ ...dependencies, ...peerDependencies }),
    plugins: [weightsInPlace, ...plugins],
    logLevel: 'error',
  });
  return join(outdir, 'cli.js');
}

export function commandFolder(root) {
  mkdirSync(join(root, '.cache'), { recursive: true });
  return mkdtempSync(join(root, '.cache/command-'));
}

export async function setup(project) {
  const { root } = project.config;
  const outdir = commandFolder(root);
  process.env.TOXSPAN_COMMAND = await bundleCommand(root, outdir);
  project.onTestsRerun(async () => void (await bundleCommand(root, outdir)));
  return () => rmSync(outdir, { recursive: true, force: true });
}
