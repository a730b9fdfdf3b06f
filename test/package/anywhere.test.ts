// Checks the packed tarball with linters, bundlers and other runtimes, all in one installed project.

import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { createServer as createListener } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../support/browser.js';
import { need, root, scratchFolder } from '../support/environment.js';
import { env, install, needPackage } from './project.js';

const tarball = process.env.TOXSPAN_TARBALL;
const tools = join(root, 'test/package/node_modules');
const tool = (name) => createRequire(import.meta.url)(name);

let cwd: string;
let run: ReturnType<typeof install>['run'];
/** What the probe finds under Node. */
let results: Record<string, never>;
/** What the accurate detector's probe finds there. */
let accurate: Record<string, never>;

beforeEach((context) => {
  needPackage(context);
  need(context, 'package', existsSync(join(tools, 'workerd')), 'run npm ci --prefix test/package --ignore-scripts');
  if (results) return;
  cwd ??= mkdtempSync(join(tmpdir(), 'toxspan-'));
  ({ run } = install(cwd, tarball));
  cpSync(join(root, 'test/package/app'), cwd, { recursive: true });
  // Turns each import into a require, and leaves the package alone.
  const options = { absWorkingDir: cwd, bundle: true, format: 'cjs', packages: 'external' };
  for (const name of ['print', 'accurate-print']) {
    tool('esbuild').buildSync({ ...options, entryPoints: [`${name}.mjs`], outfile: `${name}.cjs` });
  }
  accurate = JSON.parse(run('node', 'accurate-print.mjs'));
  ({ results } = JSON.parse(run('node', 'print.mjs')));
}, 300_000);
afterAll(() => cwd && rmSync(cwd, { recursive: true, force: true }));

const filesUnder = (folder) =>
  readdirSync(join(cwd, folder), { recursive: true })
    .map((name) => join(cwd, folder, name))
    .filter((path) => lstatSync(path).isFile());

async function bundleWithVite(entry) {
  const { build } = await import(join(tools, 'vite/dist/node/index.js'));
  const options = { write: false, rolldownOptions: { input: join(cwd, entry) } };
  return (await build({ root: cwd, logLevel: 'warn', build: options })).output[0].code;
}

async function bundleWithEsbuild(entry) {
  const options = { entryPoints: [entry], absWorkingDir: cwd, bundle: true, minify: true, format: 'esm', write: false };
  const { outputFiles, warnings } = await tool('esbuild').build(options);
  expect(warnings).toEqual([]);
  return outputFiles[0].text;
}

async function bundleWithWebpack(entry) {
  const output = { path: join(cwd, 'out'), filename: 'webpack.js' };
  const options = { mode: 'production', context: cwd, entry: `./${entry}`, output, performance: false };
  const stats = await promisify(tool('webpack'))(options);
  expect([...stats.compilation.errors, ...stats.compilation.warnings]).toEqual([]);
  return readFileSync(join(output.path, output.filename), 'utf8');
}

test('the probe finds something to compare', () => {
  expect(results.toxic).toMatchObject([{ text: expect.stringContaining('idiot') }]);
  expect(new Set(results.best.path).size).toBe(3);
  expect(results.spans.length).toBeGreaterThan(10);
  expect(accurate).toMatchObject({ flagged: true, spans: [{ end: 31 }] });
});

test('a plain install is under 70 MB', async ({ annotate }) => {
  const bytes = filesUnder('node_modules').reduce((sum, path) => sum + lstatSync(path).size, 0);
  await annotate(`${bytes} bytes`);
  expect(bytes).toBeLessThan(70e6);
});

test.each(['weights.cjs', 'accurate-weights.cjs'])('what %s holds is in the package once', (name) => {
  const path = join(cwd, 'node_modules/toxspan/dist', name);
  const weights = readFileSync(path, 'utf8');
  const samples = [0.3, 0.5, 0.7].map((share) => weights.slice(share * weights.length).slice(0, 2000));
  const holdsWeights = (text) => samples.every((sample) => text.includes(sample));
  expect(filesUnder('node_modules/toxspan').filter((file) => holdsWeights(readFileSync(file, 'utf8')))).toEqual([path]);
});

test("nothing else loads the accurate detector's weights, and a bundle may leave them out", async () => {
  const path = join(cwd, 'node_modules/toxspan/dist/accurate-weights.cjs');
  renameSync(path, `${path}.away`);
  onTestFinished(() => renameSync(`${path}.away`, path));
  const names = ['toxspan', ...['detect', 'neural', 'node', 'subwords'].map((name) => `toxspan/${name}`)];
  for (const [file, load] of [
    ['others.mjs', 'await import'],
    ['others.cjs', 'require'],
  ]) {
    writeFileSync(join(cwd, file), `globalThis.kept = [${names.map((name) => `${load}('${name}')`)}];`);
    run('node', file);
    const options = { entryPoints: [file], absWorkingDir: cwd, bundle: true, write: false, logLevel: 'silent' };
    await tool('esbuild').build({ ...options, platform: 'node', format: 'esm', external: ['*/accurate-weights.cjs'] });
  }
  const toxspan = (...args) => run('node', 'node_modules/.bin/toxspan', ...args);
  expect(toxspan('detect', '--workers', '2', 'you idiot')).toContain('[idiot]');
  expect(toxspan('detect', '--model', join(root, 'models/embedded'), 'you idiot')).toContain('[idiot]');
  expect(() => toxspan('detect', '--accurate', 'you idiot')).toThrow('accurate-weights.cjs');
});

test('publint has no complaint', () => {
  expect(run(join(tools, '.bin/publint'), 'run', '--strict', tarball)).not.toMatch(/Errors|Warnings/);
});

test('are-the-types-wrong finds no problem', () => {
  expect(run(join(tools, '.bin/attw'), tarball)).toContain('No problems found');
});

test('the types hold without the optional peers, and without skipLibCheck', () => {
  const program = `
    import * as core from 'toxspan';
    import { type Detector, loadAccurate } from 'toxspan/accurate';
    import * as detector from 'toxspan/detect';
    import * as neural from 'toxspan/neural';
    import * as node from 'toxspan/node';
    import * as subwords from 'toxspan/subwords';
    export const all = [core, neural, node, subwords];
    export const either: Promise<Detector>[] = [loadAccurate(), Promise.resolve(detector)];
    // @ts-expect-error: spans are not strings
    export const words: string[] = detector.detect('fool');`;
  for (const name of ['use.mts', 'use.cts']) writeFileSync(join(cwd, name), program);
  const options = ['--noEmit', '--strict', '--skipDefaultLibCheck', '--module', 'node16', 'use.mts', 'use.cts'];
  expect(run(join(root, 'node_modules/.bin/tsc'), ...options)).toBe('');
});

describe.each([
  ['Vite', bundleWithVite],
  ['esbuild', bundleWithEsbuild],
  ['webpack', bundleWithWebpack],
])('%s', (_, bundle) => {
  test.for([
    ['BiaffineSpanDecoder', 10_000],
    ['Crf', 25_000],
  ])('bundles %s alone to under %i bytes gzipped', async ([name, limit], { annotate }) => {
    writeFileSync(join(cwd, 'alone.mjs'), `import { ${name} } from 'toxspan'; globalThis.kept = ${name};`);
    const code = await bundle('alone.mjs');
    const bytes = gzipSync(code).length;
    await annotate(`${bytes} bytes`);
    expect(code).toContain(name);
    expect(bytes).toBeLessThan(limit);
  });

  test('bundles the detector for a browser, weights and all', async () => {
    writeFileSync(join(cwd, 'bundle.mjs'), await bundle('print.mjs'));
    expect(JSON.parse(run('node', 'bundle.mjs')).results).toEqual(results);
  });
});

test('every entry point works in one CommonJS bundle for Node, away from node_modules, pools and weights included', async () => {
  const outfile = join(scratchFolder(), 'lambda.cjs');
  const options = { entryPoints: ['lambda.mjs'], absWorkingDir: cwd, bundle: true, platform: 'node', outfile };
  expect((await tool('esbuild').build(options)).warnings).toEqual([]);
  const { status, stdout, stderr } = spawnSync(process.execPath, [outfile], {
    env,
    encoding: 'utf8',
    timeout: 200_000,
  });
  expect([status, stderr]).toEqual([0, '']);
  const pools = Array(2).fill('You are an *****.');
  expect(JSON.parse(stdout)).toEqual({ results, accurate, pools, encoder: ['transformer', true] });
});

test('the CommonJS files bundle for a browser too', async () => {
  writeFileSync(join(cwd, 'bundle.mjs'), await bundleWithEsbuild('print.cjs'));
  expect(JSON.parse(run('node', 'bundle.mjs')).results).toEqual(results);
});

describe('a Vite app in Chromium', () => {
  async function open(browser, server, name = '') {
    onTestFinished(() => server.close());
    const page = await browser.newPage();
    const failure = new Promise((_, reject) => page.on('pageerror', reject));
    await page.goto(server.resolvedUrls.local[0] + name, { waitUntil: 'commit' });
    const read = async (id) => JSON.parse(await page.textContent(id, { timeout: 90_000 }));
    return Promise.race([failure, Promise.all([read('#page'), read('#worker')])]);
  }

  test.for([
    ["default-src 'self' 'wasm-unsafe-eval'", true],
    ["default-src 'self'", false],
  ])('gives the same results in the page and in a worker under %s', async ([policy, webAssembly], context) => {
    const browser = await launchBrowser(context);
    const { build, preview } = await import(join(tools, 'vite/dist/node/index.js'));
    const options = { root: cwd, logLevel: 'error' };
    if (!existsSync(join(cwd, 'dist'))) await build(options);
    const headers = { 'Content-Security-Policy': policy };
    const server = await preview({ ...options, preview: { host: '127.0.0.1', port: 0, headers } });
    expect(await open(browser, server)).toEqual(Array(2).fill({ webAssembly, results }));
  });

  test('runs the accurate detector in the page and in a worker', async (context) => {
    const browser = await launchBrowser(context);
    const { build, preview } = await import(join(tools, 'vite/dist/node/index.js'));
    const rolldownOptions = { input: join(cwd, 'accurate.html') };
    const options = { root: cwd, logLevel: 'error', build: { outDir: 'dist-accurate', rolldownOptions } };
    await build(options);
    const headers = { 'Content-Security-Policy': "default-src 'self' 'wasm-unsafe-eval'" };
    const server = await preview({ ...options, preview: { host: '127.0.0.1', port: 0, headers } });
    expect(await open(browser, server, 'accurate.html')).toEqual([accurate, accurate]);
  });

  test('works on the development server', { timeout: 300_000 }, async (context) => {
    const browser = await launchBrowser(context);
    const { createServer } = await import(join(tools, 'vite/dist/node/index.js'));
    const optimizeDeps = { entries: ['index.html', 'accurate.html'] };
    const server = await createServer({
      root: cwd,
      logLevel: 'error',
      optimizeDeps,
      server: { host: '127.0.0.1', port: 0 },
    });
    expect(await open(browser, await server.listen())).toEqual(Array(2).fill({ webAssembly: true, results }));
    expect(await open(browser, server, 'accurate.html')).toEqual([accurate, accurate]);
  });
});

test('workerd gives the same results', async () => {
  // As Wrangler bundles.
  const conditions = ['workerd', 'worker', 'browser'];
  const options = { entryPoints: ['edge.mjs'], absWorkingDir: cwd, outdir: 'out', bundle: true, format: 'esm' };
  await tool('esbuild').build({ ...options, conditions });
  const printed = run(join(tools, '.bin/workerd'), 'test', 'workerd.capnp');
  expect(JSON.parse(printed.match(/^{.*}$/m)[0])).toEqual({ webAssembly: false, results });
});

test.for([
  ['this Node', process.execPath],
  ['a current Node', join(root, 'test/native/.cache/node/bin/node')],
])('%s gives the same results from ESM and CommonJS, and runs the command', ([, node], context) => {
  need(context, 'native', existsSync(node), 'run test/native/install.sh');
  for (const file of ['print.mjs', 'print.cjs']) {
    expect(JSON.parse(run(node, file))).toEqual({ webAssembly: true, results });
  }
  expect(JSON.parse(run(node, 'accurate-print.cjs'))).toEqual(accurate);
  expect(run(node, 'node_modules/.bin/toxspan', 'detect', 'you are an idiot')).toContain('[idiot]');
});

describe('the command', () => {
  const comments = join(root, 'examples/comments.csv');
  const toxspan = (...args) => run('node', 'node_modules/.bin/toxspan', ...args);

  test('with the accurate detector, marks insults in other languages, and a threat beside an insult', () => {
    const texts = [
      'Eres un idiota',
      'Ты идиот',
      'Thanks, great article! You idiot, I will kill you. Have a lovely day.',
    ];
    const rows = run('npx', 'toxspan', 'detect', '--accurate', '--format', 'jsonl', ...texts)
      .trim()
      .split('\n');
    const found = rows
      .map(JSON.parse)
      .map(({ text, spans }) => spans.map(({ start, end, label }) => `${label} ${text.slice(start, end)}`));
    expect(found).toEqual([
      ['insult idiota'],
      ['insult идиот'],
      ['insult idiot', expect.stringMatching(/^threat .*kill/)],
    ]);
  });

  test('fine-tunes a transformer with no peer, and its int8 copy runs here and in a browser', async (context) => {
    const encoder = join(root, 'test/steps/encoders/transformer/fixtures/bert');
    const settings = ['--preset', 'tagger', '--encoder', encoder, '--backend', 'plain', '--epochs', '1'];
    toxspan('train', ...settings, '--train', comments, '--out', 'tagger');
    toxspan('export', '--model', 'tagger', '--to', 'toxspan', '--precision', 'int8', '--out', 'int8');
    // So small a model finds nothing by itself, and this way every text has a span with its score.
    const printed = toxspan('detect', '--model', 'int8', '--threshold', '0', '--input', comments, '--format', 'jsonl');
    const rows = printed.split('\n').map((line) => JSON.parse(line));
    expect(rows.flatMap(({ spans }) => spans)).not.toEqual([]);

    const page = await (await launchBrowser(context)).newPage();
    await page.addScriptTag({ content: await bundleWithEsbuild('tagger.mjs') });
    const files = readdirSync(join(cwd, 'int8')).map((name) => [
      name,
      new Uint8Array(readFileSync(join(cwd, 'int8', name))),
    ]);
    const found = await page.evaluate(
      (call) => globalThis.tag(...call),
      [Object.fromEntries(files), rows.map(({ text }) => text)],
    );
    const edges = (spans) => spans.map(({ start, end, score }) => [start, end, score.toFixed(3)]);
    expect(found.map(edges)).toEqual(rows.map(({ spans }) => edges(spans)));
  });

  test('finds the script of its worker threads', () => {
    const args = ['detect', '--input', comments, '--format', 'jsonl'];
    expect(toxspan(...args, '--workers', '2')).toBe(toxspan(...args));
  });

  test("gives the install command for the queue's peers", async () => {
    const server = createListener((socket) => socket.destroy()).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const url = `redis://127.0.0.1:${server.address().port}`;
    expect(() => toxspan('worker', '--redis', url)).toThrow('npm install bullmq ioredis');
  });

  test('writes a report', () => {
    toxspan('evaluate', comments, '--report', 'report.html');
    expect(readFileSync(join(cwd, 'report.html'), 'utf8')).toContain('You are an idiot and everyone knows it.');
  });

  test('writes the playground, with one copy of the weights', () => {
    toxspan('playground', '--out', 'site');
    const size = (path) => lstatSync(join(cwd, path)).size;
    expect(size('site/weights.js') / size('node_modules/toxspan/dist/weights.cjs')).toBeCloseTo(1, 1);
    expect(size('site/accurate.js') / size('node_modules/toxspan/dist/accurate-weights.cjs')).toBeCloseTo(1, 1);
    expect(readFileSync(join(cwd, 'site/index.html'), 'utf8')).toContain('playground.js');
  });
});
