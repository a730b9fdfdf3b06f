// Installs the package as users do, into empty folders.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { expected } from '../pipeline/own-steps.mjs';
import { need, root, scratchFolder } from '../support/environment.js';

const { NODE_PATH, LD_PRELOAD, ...env } = process.env;
const options = { timeout: 600_000 };

function install(context, source) {
  const wanted = process.env.TOXSPAN_REQUIRE?.includes('package') ?? false;
  need(context, 'package', wanted, 'builds the package and needs the npm registry; set TOXSPAN_REQUIRE=package');
  const cwd = scratchFolder();
  const run = (command, ...args) => execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  writeFileSync(join(cwd, 'package.json'), '{}');
  run('npm', 'install', '--prefer-offline', source(run));
  const evaluate = (type, code) => run('node', `--input-type=${type}`, '--eval', code);

  expect(run('npx', 'toxspan', 'detect', 'you are an idiot')).toContain('you are an [idiot]');
  const use = `console.log(new BiaffineSpanDecoder().decode([[[0, 1]]])[0].endToken + ' ' + detect('you idiot')[0].start)`;
  expect(
    evaluate(
      'module',
      `import { BiaffineSpanDecoder } from 'toxspan'; import { detect } from 'toxspan/detect'; ${use}`,
    ),
  ).toBe('1 4');
  expect(
    evaluate(
      'commonjs',
      `const { BiaffineSpanDecoder } = require('toxspan'), { detect } = require('toxspan/detect'); ${use}`,
    ),
  ).toBe('1 4');
  return { cwd, run, evaluate };
}

test('from a git URL', options, (context) => {
  install(context, () => `git+${pathToFileURL(root)}`);
});

test('from npm pack', options, (context) => {
  const { cwd, run, evaluate } = install(
    context,
    (run) => `./${run('npm', 'pack', '--silent', root).split('\n').at(-1)}`,
  );
  expect(existsSync(join(cwd, 'node_modules/@tensorflow'))).toBe(false);

  copyFileSync(join(root, 'test/pipeline/own-steps.mjs'), join(cwd, 'own-steps.mjs'));
  const own = evaluate(
    'module',
    `import { roundTrip } from './own-steps.mjs'; console.log(JSON.stringify(await roundTrip('own')))`,
  );
  expect(JSON.parse(own)).toEqual(expected);

  const train = [
    'toxspan',
    'train',
    '--train',
    join(root, 'examples/comments.csv'),
    '--epochs',
    '1',
    '--preset',
    'bilstm-crf',
    '--out',
    'run',
  ];
  expect(spawnSync('npx', train, { cwd, env, encoding: 'utf8' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('npm install @tensorflow/tfjs'),
  });
  expect(() => evaluate('module', `import { biLstm } from 'toxspan/tfjs'`)).toThrow(
    'Run: npm install @tensorflow/tfjs',
  );

  // Adds the peers, without downloading them again.
  mkdirSync(join(cwd, 'node_modules/@tensorflow'));
  for (const name of ['@tensorflow/tfjs', '@tensorflow/tfjs-backend-wasm'])
    symlinkSync(join(root, 'node_modules', name), join(cwd, 'node_modules', name));
  run('npx', ...train);
  expect(readFileSync(join(cwd, 'run/log.jsonl'), 'utf8')).toContain('"backend":"wasm"');
  const load = `require('toxspan/node').loadModel('run').then((model) => model.predict([''])).then((spans) => console.log(JSON.stringify(spans)))`;
  expect(evaluate('commonjs', load)).toBe('[[]]');

  const program = `
    import { crfHead, hashedFeatures, pipeline, type Span, viterbiDecoder } from 'toxspan';
    import { loadBackend } from 'toxspan/node';
    import { biaffineHead, biLstm, charLstm, transformer } from 'toxspan/tfjs';
    export async function spans(): Promise<Span[][]> {
      const builder = pipeline().embed(hashedFeatures(), transformer('x'), charLstm()).encode(biLstm());
      // @ts-expect-error: this decoder reads tags
      builder.head(biaffineHead()).decode(viterbiDecoder());
      return (await builder.head(crfHead()).decode(viterbiDecoder()).backend(await loadBackend()).build()).predict(['a']);
    }`;
  for (const name of ['use.mts', 'use.cts']) writeFileSync(join(cwd, name), program);
  run(
    join(root, 'node_modules/.bin/tsc'),
    '--noEmit',
    '--strict',
    '--skipLibCheck',
    '--module',
    'node16',
    'use.mts',
    'use.cts',
  );
});

test.each(['.', 'test/native', 'bench/peers'])('the lock file in %s names no registry', (folder) => {
  expect(readFileSync(join(root, folder, 'package-lock.json'), 'utf8')).not.toMatch(/"resolved": "http/);
});
