import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadBackend } from '../../src/backends/load.js';
import { hasPeer } from '../../src/common/peers.js';
import { need, root, scratchFolder } from '../support/environment.js';
import { needNode } from './each-backend.js';

/** Runs code in a fresh process, with `loadBackend` and `require` in scope. */
function run(code, { node = process.execPath, ...env } = {}) {
  const script = `const { loadBackend } = require('./src/backends/load.ts');
    (async () => { ${code} })().catch((error) => console.log(error.name, error.message));`;
  const options = { cwd: root, encoding: 'utf8', env: { ...process.env, ...env } };
  return spawnSync(node, ['--import', 'tsx', '--eval', script], options).stdout.trim();
}

const ONE_PASS = `
  const backend = await loadBackend();
  let gradient;
  const one = (shape, onGradient) => backend.input({ data: Float32Array.of(3), shape }, onGradient);
  const forward = () => backend.linear(one([1, 1], ([value]) => { gradient = value; }), one([1, 1]), one([1]));
  console.log(backend.name, backend.run(forward, () => Float32Array.of(2)).data[0], gradient);`;

test('an unknown name or option is an error', async () => {
  await expect(loadBackend('gpu')).rejects.toThrow(
    'must be one of auto, plain, cpu, wasm, node, node-gpu, webgpu, onnx',
  );
  await expect(loadBackend('wasm', { threads: 2 })).rejects.toThrow('only plain and onnx take options');
});

test('plain loads no TensorFlow.js', () => {
  const code = `await loadBackend('plain');
    console.log(Object.keys(require.cache).filter((path) => path.includes('@tensorflow')).length);`;
  expect(run(code)).toBe('0');
});

test('without tfjs-node, auto takes wasm, and asking for node gives the install command', () => {
  expect(run(`${ONE_PASS} await loadBackend('node');`, { NODE_PATH: '' }).split('\n')).toEqual([
    'wasm 12 6',
    'ToxspanError The node back end needs @tensorflow/tfjs-node. Run: npm install @tensorflow/tfjs-node',
  ]);
});

test('a broken install is an error, even under auto', () => {
  const modules = scratchFolder();
  mkdirSync(join(modules, '@tensorflow/tfjs-node'), { recursive: true });
  writeFileSync(join(modules, '@tensorflow/tfjs-node/index.js'), 'throw new Error("no binding")');
  expect(run('await loadBackend();', { NODE_PATH: modules })).toMatch(
    /The node back end did not load: no binding\nRun: npm rebuild @tensorflow\/tfjs-node/,
  );
});

test.skipIf(hasPeer('@tensorflow/tfjs-node-gpu')).for([
  ['this Node', process.execPath],
  ['a current Node', join(root, 'test/native/.cache/node/bin/node')],
])('auto takes tfjs-node on %s, which prints nothing to standard output', ([, node], context) => {
  needNode(context);
  need(context, 'native', existsSync(node), 'needs a current Node; run test/native/install.sh');
  expect(run(ONE_PASS, { node })).toBe('node 12 6');
});

test('node turns oneDNN on, unless the user has turned it off', (context) => {
  needNode(context);
  context.skip(process.platform !== 'linux' || process.arch !== 'x64', 'only on Linux for x86-64');
  const code = "await loadBackend('node'); console.log(process.env.TF_ENABLE_ONEDNN_OPTS);";
  expect([undefined, '0'].map((given) => run(code, { TF_ENABLE_ONEDNN_OPTS: given }))).toEqual(['1', '0']);
});
