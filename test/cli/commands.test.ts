import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { version } from '../../package.json';
import { file } from '../datasets/files.js';
import { scratchFolder } from '../support/environment.js';
import { start, toxspan } from './run.js';

const records = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('detect', () => {
  test('marks each argument, and lets no escape sequence through', async () => {
    const { code, stdout, stderr } = await toxspan(['detect', 'you are an idiot', 'hello \x1b]0;x\x07']);
    expect([code, stderr]).toEqual([0, '']);
    expect(stdout).toMatch(
      /^you are an \[idiot\]\n {2}11-16 "idiot".*\n {2}flagged: insult.*\nhello \\u001b\]0;x\\u0007\n/,
    );
  });

  test('keeps the index of a blank line on standard input', async () => {
    const { stdout } = await toxspan(['detect', '--format', 'semeval'], { input: '\n🙂 you idiot\n' });
    expect(stdout).toBe('0\t[]\n1\t[6, 7, 8, 9, 10]\n');
  });

  test('keeps other fields, moves spans to goldSpans, and records the unit', async () => {
    const input = file('a.csv', 'id;body;spans\n7;🙂 you idiot;[2, 3, 4]\n');
    const args = ['--input', input, '--text-column', 'body', '--format', 'jsonl', '--offsets', 'codepoints'];
    expect(records((await toxspan(['detect', ...args])).stdout)).toEqual([
      {
        id: '7',
        text: '🙂 you idiot',
        spans: [expect.objectContaining({ start: 6, end: 11 })],
        goldSpans: [{ start: 2, end: 5 }],
        offsets: 'codepoints',
        attributes: expect.any(Object),
        flagged: true,
        reasons: expect.arrayContaining([{ by: 'insult', score: expect.any(Number) }]),
        unscored: [],
      },
    ]);
  });

  test('answers a line before the input ends, and is quiet when its reader leaves', async () => {
    const { child, ended } = start(['detect']);
    child.stdin.write('you idiot\n');
    expect(await Promise.race([once(child.stdout, 'data'), ended])).toEqual([expect.stringContaining('[idiot]')]);
    child.stdout.destroy();
    child.stdin.write('more\n'.repeat(1000));
    expect(await ended).toMatchObject({ code: 0, stderr: '' });
  });
});

describe('evaluate', () => {
  test("gives the same scores for the model and for the model's predictions", async () => {
    const gold = 'examples/comments.csv';
    const direct = await toxspan(['evaluate', gold, '--assume-toxic', '--json']);
    const { stdout: input } = await toxspan(['detect', '--input', gold, '--assume-toxic', '--format', 'semeval']);
    const { f1, posts } = JSON.parse(direct.stdout);
    expect(posts).toBe(40);
    const { stdout } = await toxspan(['evaluate', gold, '--predictions', '-'], { input });
    expect(stdout).toMatch(new RegExp(`SemEval F1 +${f1.toFixed(4)}\n.*\n +predicting nothing +0.5000`));
  });

  test('scores converted CoNLL as right, label by label', async () => {
    const gold = 'examples/entities.conll';
    const { stdout: input } = await toxspan(['convert', gold, '--to', 'conll', '--scheme', 'bilou']);
    expect(input).toMatch(/^Ada\tB-PER\nLovelace\tL-PER\n/);
    const { stdout } = await toxspan(['evaluate', gold, '--predictions', '-', '--json'], { input });
    expect(JSON.parse(stdout)).toMatchObject({
      posts: 16,
      f1: 1,
      entityF1: 1,
      entities: { labels: { PER: { gold: 8 } } },
    });
  });

  test('--match gives quotations partial credit, alone and in a comparison', async () => {
    const gold = file('gold.jsonl', '{"text": "Ada Lovelace", "spans": [[0, 12, "PER"]]}');
    const call = ['evaluate', gold, '--predictions', file('p.jsonl', '{"spans": ["ada"]}'), '--match', 'partial'];
    expect((await toxspan(call)).stdout).toMatch(/Entity F1 \(half for an overlap, any label\) +0.5000/);
    const { stdout } = await toxspan([...call, '--against', gold, '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ match: 'partial', entityF1: 0.5, bootstrap: { difference: -0.5 } });
  });
});

describe('output files', () => {
  test('bad input late in a file leaves the old output as it was', async () => {
    const output = file('out.csv', 'old');
    const input = `${'{"text": "a", "spans": []}\n'.repeat(20_000)}\x1b[2J\n`;
    const { code, stderr } = await toxspan(['convert', '-', '--to', 'csv', '--output', output], { input });
    expect([code, readFileSync(output, 'utf8')]).toEqual([1, 'old']);
    expect(stderr).toMatch(/^error: .*line 20001: [^\n]*\n$/);
    expect(stderr).not.toContain('\x1b');
  });

  test('Ctrl-C leaves nothing behind', async () => {
    const folder = scratchFolder();
    const { child, ended } = start(['convert', '-', '--to', 'jsonl', '--output', join(folder, 'out.jsonl')]);
    await vi.waitUntil(() => readdirSync(folder).length > 0, { timeout: 100_000 });
    child.kill('SIGINT');
    expect((await ended).code).toBe(130);
    expect(readdirSync(folder)).toEqual([]);
  });

  test('input is not read while nobody takes the output', async () => {
    const { child, ended } = start(['convert', '-', '--to', 'jsonl']);
    const line = `${JSON.stringify({ text: 'a'.repeat(10_000), spans: [] })}\n`;
    child.stdin.write(line.repeat(500));
    await Promise.race([once(child.stdout, 'data'), ended]);
    child.stdout.pause();
    await setTimeout(1000);
    expect(child.stdin.writableLength).toBeGreaterThan(0);
  });
});

test('--version', async () =>
  expect(await toxspan(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' }));

test.each([
  [2, [], 'Usage: toxspan'],
  [2, ['detect', 'a', '--format', 'xml'], 'The choices are pretty, jsonl, semeval, html'],
  [2, ['detect', 'a', '--input', 'b'], 'not both'],
  [2, ['evaluate', 'a', '--model', 'b', '--predictions', 'c'], 'cannot be used with'],
  [1, ['evaluate', 'nowhere.csv'], 'nowhere.csv: there is no such file'],
  [1, ['detect', 'a', '--model', 'examples'], 'not a model folder'],
  [1, ['evaluate', 'examples/comments.csv', '--predictions', 'examples/comments.jsonl'], 'line 1: the text is'],
])('exits %i for %j, with no stack trace', async (expected, args, message) => {
  const { code, stdout, stderr } = await toxspan(args);
  expect([code, stdout]).toEqual([expected, '']);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});
