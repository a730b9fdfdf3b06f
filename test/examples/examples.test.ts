// Runs each script in examples/ against the source, unless the package test runs them against the tarball.
import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { root, scratchFolder } from '../support/environment.js';
import { examples, promisedOutput } from './outputs.js';

const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;
const env = { ...process.env, TSX_TSCONFIG_PATH: join(root, 'test/examples/tsconfig.json') };

test.skipIf(process.env.TOXSPAN_TARBALL).each(examples)('%s prints what it says', async (name) => {
  const args = ['--import', tsx, join(root, 'examples', name)];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: scratchFolder(), env });
  expect(stdout.trim()).toMatch(promisedOutput(name));
});
