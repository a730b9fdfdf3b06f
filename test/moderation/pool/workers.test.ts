import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { loadModel } from '../../../src/node.js';
import { start, toxspan } from '../../cli/run.js';
import { scratchFolder } from '../../support/environment.js';
import { LINEAR, makePosts, marked, toLines } from './posts.js';

describe('detect --workers', () => {
  test('gives the same rows in the same order, from gzip to gzip', async () => {
    const posts = makePosts(3000);
    const [input, output] = ['in.jsonl.gz', 'out.jsonl.gz'].map((name) => join(scratchFolder(), name));
    writeFileSync(input, gzipSync(toLines(posts)));
    const ended = await toxspan([
      'detect',
      '--input',
      input,
      '--workers',
      '2',
      '--format',
      'jsonl',
      '--output',
      output,
    ]);
    expect(ended).toEqual({ code: 0, stdout: '', stderr: '' });
    expect(gunzipSync(readFileSync(output)).toString()).toBe(marked(posts));
  });

  test('runs a saved model, and prints the rows before a bad one', async () => {
    const posts = makePosts(300);
    const args = ['detect', '--model', LINEAR, '--workers', '2', '--format', 'jsonl'];
    const { code, stdout, stderr } = await toxspan(args, { input: `${toLines(posts)}{"text": 7}\n${toLines(posts)}` });
    expect([code, stderr]).toEqual([1, 'error: input, line 301: the text must be a string, but is 7\n']);
    expect(stdout).toBe(marked(posts, await (await loadModel(LINEAR)).predict(posts)));
  });

  test('reads no further than its output is taken, and is quiet when its reader leaves', async () => {
    const { child, ended } = start(['detect', '--workers', '2', '--format', 'jsonl']);
    child.stdin.write(toLines(makePosts(40_000, 10)));
    await Promise.race([once(child.stdout, 'data'), ended]);
    expect(child.stdin.writableLength).toBeGreaterThan(0);
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 0, stderr: '' });
  });

  test.each([
    [2, ['--workers', '2', '--backend', 'plain'], '--backend needs --model'],
    [1, ['--workers', '2', '--model', 'examples'], 'examples is not a model folder'],
  ])('exits %i for %j', async (code, args, message) => {
    expect(await toxspan(['detect', ...args])).toEqual({ code, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('detect --skip-invalid', () => {
  test("reports each bad row, and keeps the input's row numbers", async () => {
    const input = '{"text": "hello"}\n{"text": \n{"text": null}\n{"text": "you idiot"}\n';
    const { code, stdout, stderr } = await toxspan(['detect', '--skip-invalid', '--format', 'semeval'], { input });
    expect([code, stdout]).toEqual([0, '0\t[]\n3\t[4, 5, 6, 7, 8]\n']);
    expect(stderr).toMatch(
      /^warning: skipped input, line 2: .+\nwarning: skipped input, line 3: .+\nwarning: skipped 2 of 4 rows\n/,
    );
  });

  test('writes no file when no row is good', async () => {
    const folder = scratchFolder();
    const args = ['detect', '--skip-invalid', '--from', 'jsonl', '--output', join(folder, 'out.txt.gz')];
    const { code, stderr } = await toxspan(args, { input: '{"text": 1}\n{"text": 2}\n' });
    expect([code, readdirSync(folder)]).toEqual([1, []]);
    expect(stderr).toContain('error: every row was skipped');
  });
});
