// Installs the package as users do, into empty folders.
import { spawnSync } from 'node:child_process';
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { brokenLinks, pagesOf } from '../docs/pages.js';
import { examples, promisedOutput } from '../examples/outputs.js';
import { expected } from '../pipeline/own-steps.mjs';
import { root, scratchFolder } from '../support/environment.js';
import { env, install, needPackage } from './project.js';

const options = { timeout: 600_000 };

function installAndUse(context, source) {
  needPackage(context);
  const { cwd, run, evaluate } = install(scratchFolder(), source);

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
  installAndUse(context, `git+${pathToFileURL(root)}`);
});

test('from npm pack', options, (context) => {
  const { cwd, run, evaluate } = installAndUse(context, process.env.TOXSPAN_TARBALL);
  expect(existsSync(join(cwd, 'node_modules/@tensorflow'))).toBe(false);
  const installed = join(cwd, 'node_modules/toxspan');
  expect(pagesOf(installed)).toContain('docs/model-card.md');
  expect([...pagesOf(installed), 'NOTICES.md'].flatMap((page) => brokenLinks(installed, page))).toEqual([]);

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
  expect(spawnSync('npx', [...train, '--backend', 'wasm'], { cwd, env, encoding: 'utf8' })).toMatchObject({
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
  run('npx', ...train, '--backend', 'wasm');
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
  const tsc = [join(root, 'node_modules/.bin/tsc'), '--noEmit', '--strict', '--skipLibCheck', '--target', 'es2022'];
  run(...tsc, '--module', 'node16', 'use.mts', 'use.cts');
  run(...tsc, '--module', 'esnext', '--moduleResolution', 'bundler', 'use.mts');

  // With its peer, toxspan/tfjs bundles as CommonJS too.
  writeFileSync(join(cwd, 'step.mjs'), `import { biLstm } from 'toxspan/tfjs'; console.log(biLstm().name);`);
  const outfile = join(scratchFolder(), 'step.cjs');
  const { warnings } = buildSync({ entryPoints: [join(cwd, 'step.mjs')], bundle: true, platform: 'node', outfile });
  expect([warnings, run('node', outfile)]).toEqual([[], 'bilstm']);

  cpSync(join(installed, 'examples'), join(cwd, 'examples'), { recursive: true });
  // test/examples runs them all. One shows that they find the installed package.
  expect(run('node', `examples/${examples[0]}`)).toMatch(promisedOutput(examples[0]));
});

test.each(['.', 'test/native', 'test/package', 'bench/peers'])('the lock file in %s names no registry', (folder) => {
  expect(readFileSync(join(root, folder, 'package-lock.json'), 'utf8')).not.toMatch(/"resolved": "http/);
});
