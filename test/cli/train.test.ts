import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { root, scratchFolder } from '../support/environment.js';
import { start, toxspan } from './run.js';

const comments = join(root, 'examples/comments.csv');
const logOf = (out) => readFileSync(join(out, 'log.jsonl'), 'utf8').trim().split('\n').map(JSON.parse);

function configFile(content) {
  const path = join(scratchFolder(), 'config.json');
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

test('trains, logs, saves a model that evaluate opens, and keeps it from a second run', async () => {
  const out = join(scratchFolder(), 'run');
  const config = configFile('\ufeff{\r\n"training": { "epochs": 9, "batchSize": 4 }\r\n}');
  const call = [
    'train',
    '--preset',
    'linear',
    '--train',
    comments,
    '--dev',
    comments,
    '--out',
    out,
    '--config',
    config,
  ];
  const { code, stdout, stderr } = await toxspan([...call, '--epochs', '3', '--seed', '7']);
  expect([code, stdout]).toEqual([0, '']);
  expect(stderr).toMatch(/back end plain.*Epoch 3: loss .* dev F1/s);
  const [first, ...epochs] = logOf(out);
  expect(first).toMatchObject({ backend: 'plain', settings: { epochs: 3, batchSize: 4, seed: 7 } });
  const scores = JSON.parse((await toxspan(['evaluate', comments, '--model', out, '--json'])).stdout);
  expect(scores.f1).toBe(Math.max(...epochs.map(({ dev }) => dev.f1)));
  expect(await toxspan(call)).toMatchObject({ code: 2, stderr: expect.stringMatching(/--resume.*--overwrite/) });
  expect((await toxspan([...call, '--overwrite', '--epochs', '1'])).code).toBe(0);
  expect(logOf(out)).toHaveLength(2);
});

test('a killed BiLSTM run resumes to the same weights and log', async () => {
  const config = configFile({
    embed: { words: { width: 8 } },
    encode: { lstm: { hidden: 8 } },
    training: { batchSize: 2, epochs: 3 },
  });
  const [whole, broken] = [scratchFolder(), scratchFolder()];
  const call = (out) => [
    'train',
    '--preset',
    'bilstm-crf',
    '--backend',
    'wasm',
    '--config',
    config,
    '--train',
    comments,
    '--dev',
    comments,
    '--out',
    out,
    '--resume',
  ];
  const { child, ended } = start([...call(broken), '--checkpoint-every', '0']);
  await vi.waitUntil(() => readdirSync(broken).some((name) => /^checkpoint-\d\d/.test(name)), {
    timeout: 100_000,
    interval: 5,
  });
  child.kill('SIGKILL');
  await ended;
  expect((await toxspan(call(broken))).stderr).toMatch(/back end wasm, resumed at step/);
  await toxspan(call(whole));
  const result = (out) => [
    readFileSync(join(out, 'weights.safetensors'), 'hex'),
    logOf(out)
      .slice(1)
      .map(({ loss, dev }) => [loss, dev]),
  ];
  expect(result(broken)).toEqual(result(whole));
  expect(readdirSync(broken).filter((name) => name.includes('checkpoint'))).toHaveLength(1);
});

test.each([
  [{ training: { epoch: 1 } }, 2, /config.json: .*unknown option "epoch"/],
  [{ head: { schema: 'IO' } }, 2, /unknown option "schema"/],
  ['{\n"training": {,}}', 2, /config.json:2: not valid/],
  [{ training: { optimizer: 'sgd', learningRate: 1e39 } }, 1, /not finite/],
])('a bad config gives one clear line and no model: %j', async (content, code, message) => {
  const out = join(scratchFolder(), 'run');
  const result = await toxspan(['train', '--train', comments, '--out', out, '--config', configFile(content)]);
  expect(result).toMatchObject({ code, stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toMatch(/\n\s+at /);
  expect(existsSync(join(out, 'toxspan.json'))).toBe(false);
});

test('--encoder tunes the tagger, and is frozen under the biaffine head or ONNX Runtime', async () => {
  const encoder = async (...flags) =>
    JSON.parse((await toxspan(['train', '--encoder', 'x', '--print-config', ...flags])).stdout).embed.transformer;
  expect(await encoder('--preset', 'tagger')).toMatchObject({ step: 'transformer', model: 'x', combine: 'concat' });
  expect(await encoder('--preset', 'biaffine')).toMatchObject({ model: 'x', tune: 'frozen', combine: 'mix' });
  expect(await encoder('--preset', 'tagger', '--backend', 'onnx')).toEqual({ step: 'onnx-encoder', model: 'x' });
});
