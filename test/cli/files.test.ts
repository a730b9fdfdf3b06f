import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, cpSync, openSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { refuseOverwriting } from '../../src/cli/overwriting.js';
import { file, rows } from '../datasets/files.js';
import { root, scratchFolder } from '../support/environment.js';
import { sourceCommand, toxspan } from './run.js';

const good = '{"text": "you fool", "spans": [[4, 8]]}\n';
const spoilt = `${good}{"text": "a", "spans": [[0, 9]]}\n{"text": "hello", "spans": []}\n`;

function copyOf(fixture) {
  const folder = join(scratchFolder(), 'model');
  cpSync(join(root, 'test/storage', fixture), folder, { recursive: true });
  return folder;
}

describe('--skip-invalid', () => {
  test('convert reports each row that it cannot read or write once, though it reads twice', async () => {
    const input = file('a.jsonl', `${spoilt}{"text": "a", "spans": [[0, 1, "x\\ny"]]}`);
    const { code, stdout, stderr } = await toxspan(['convert', input, '--to', 'conll', '--skip-invalid']);
    expect([code, stdout]).toEqual([0, 'you\tO\nfool\tB\n\nhello\tO\n\n']);
    expect(stderr).toMatch(/^.*skipped .*line 2: .*\n.*skipped .*line 4: .*\n.*skipped 2 of 4 rows\n$/);
  });

  test('convert keeps the old output if no row is left', async () => {
    const output = file('out.csv', 'old');
    const { code } = await toxspan(['convert', file('a.jsonl', '7'), '--output', output, '--skip-invalid']);
    expect([code, readFileSync(output, 'utf8')]).toEqual([1, 'old']);
  });

  test('evaluate pairs the other rows with their own predictions', async () => {
    const args = ['evaluate', file('a.jsonl', spoilt), '--predictions', '-', '--skip-invalid', '--json'];
    const { stdout } = await toxspan(args, { input: '0\t[4, 5, 6, 7]\n1\t[0]\n2\t[]\n' });
    expect(JSON.parse(stdout)).toMatchObject({ posts: 2, f1: 1 });
  });

  test('train skips in its training and development files', async () => {
    const data = file('a.jsonl', spoilt);
    const args = ['--train', data, '--dev', data, '--out', scratchFolder(), '--epochs', '1', '--skip-invalid'];
    const { code, stderr } = await toxspan(['train', ...args]);
    expect([code, stderr.match(/skipped 1 of 3 rows/g).length]).toEqual([0, 2]);
  });
});

describe('overwriting', () => {
  test.each([
    'fixtures/format-1/linear',
    'fixtures/format-1/tagger',
    'fixtures/detector-1',
    'huggingface/fixtures/classifier',
  ])('no file of %s can be an output, even through a link', (fixture) => {
    const model = copyOf(fixture);
    const links = scratchFolder();
    writeFileSync(join(model, 'report.html'), '');
    for (const [index, name] of readdirSync(model, { recursive: true, encoding: 'utf8' }).entries()) {
      symlinkSync(join(model, name), join(links, `${index}`));
      const check = () => refuseOverwriting('--output', join(links, `${index}`), { models: [model] });
      if (/^(report|expected)\./.test(name)) check();
      else expect(check, name).toThrow('belongs to the model');
    }
    expect(() => refuseOverwriting('--output', join(model, 'detector.json'), { models: [model] })).toThrow(/--output/);
  });

  test.each([
    'detect a --model M --output M/weights.safetensors',
    'evaluate DATA --against M --report M/checkpoint-4/checkpoint.json',
    'train --train DATA --teacher M --out M --overwrite',
    'detect --input DATA --format semeval --output DATA',
    'convert DATA --skip-invalid --output DATA',
  ])('%s is refused', async (call) => {
    const [model, data] = [copyOf('fixtures/format-1/linear'), file('a.jsonl', good)];
    const { code, stderr } = await toxspan(
      call.split(' ').map((word) => word.replace(/^M|^DATA/, (name) => (name === 'M' ? model : data))),
    );
    expect([code, stderr]).toEqual([2, expect.stringContaining('would overwrite')]);
  });

  test.each([
    ['convert', 'a.conll', 'Ada NNP B-PER\n', 'other fields'],
    ['convert', 'a.conll', '-DOCSTART- O\n\nAda B-PER\n', '-DOCSTART-'],
    ['convert', 'a.json', '[{"data": {"text": "a"}, "annotations": []}]', "the annotation tool's"],
    ['detect --input', 'a.jsonl', '{"text": "ab", "goldSpans": [], "spans": [[0, 1]]}', 'line 1, which has goldSpans'],
  ])('%s does not write over %s at the cost of %j', async (command, name, content, loss) => {
    const path = file(name, content);
    const { stderr } = await toxspan([...command.split(' '), path, '--output', path]);
    expect([stderr, readFileSync(path, 'utf8')]).toEqual([expect.stringContaining(loss), content]);
  });

  test("marking again keeps people's spans, and takes none of the detector's for theirs", async () => {
    const path = file('a.jsonl', '{"text": "You are an idiot."}\n{"text": "a", "spans": [[0, 1]], "by": 7}\n');
    const mark = async (input, output) => {
      await toxspan(['detect', '--input', input, '--output', output]);
      return readFileSync(output, 'utf8');
    };
    expect(await mark(path, path)).toBe(await mark(path, path));
    const table = await mark(path, `${path}.csv`);
    expect(await mark(`${path}.csv`, `${path}.2.csv`)).toHaveLength(table.length);
    expect(await rows(`${path}.2.csv`)).toMatchObject([
      { fields: { by: '', goldSpans: '' } },
      { fields: { by: '7' }, goldSpans: [{ start: 0, end: 1 }] },
    ]);
  });

  test('a folder converted into itself gives the same file again, and loses none of its own', async () => {
    const first = file('a.csv', 'spans,text\n[],a\n');
    const [folder, all] = [dirname(first), join(dirname(first), 'all.csv')];
    writeFileSync(join(folder, 'b.jsonl'), '{"text": "b", "spans": []}');
    for (const _ of ['first', 'again']) expect((await toxspan(['convert', folder, '--output', all])).code).toBe(0);
    expect(readFileSync(all, 'utf8')).toBe('spans,text\n[],a\n[],b\n');
    rmSync(all);
    expect((await toxspan(['convert', folder, '--output', first])).stderr).toMatch(
      /rows that the other files .*"\[\],a"/,
    );
  });

  test('a file can be converted onto itself', async () => {
    const path = file('a.jsonl', good);
    expect((await toxspan(['convert', path, '--output', path])).code).toBe(0);
    expect(JSON.parse(readFileSync(path, 'utf8')).spans).toEqual([{ start: 4, end: 8 }]);
  });
});

describe.skipIf(process.platform !== 'linux')('an open file as --output', () => {
  const convert = (text, output) => [
    ...sourceCommand,
    ...['convert', file('a.jsonl', JSON.stringify({ text, spans: [] })), '--to', 'csv', '--output', output],
  ];

  test.each([
    ['/dev/stdout', 1],
    ['/proc/self/fd/2', 2],
    ['/dev/fd/3', 3],
  ])('%s keeps what a redirected file holds', (output, descriptor) => {
    const log = file('log', 'old\n');
    const opened = openSync(log, 'a');
    spawnSync(process.execPath, convert('a', output), { stdio: Array(4).fill('ignore').with(descriptor, opened) });
    closeSync(opened);
    expect(readFileSync(log, 'utf8')).toBe('old\nspans,text\n[],a\n');
  });

  test.for(['/dev/stdout', '/dev/tty'])('%s sends no control character to a terminal', (output, { skip }) => {
    skip(spawnSync('script', ['--version']).status !== 0, 'script, which lends a terminal, is not installed');
    const command = [process.execPath, ...convert('a\x1b]0;x\x07', output)].map((word) => `'${word}'`).join(' ');
    expect(`${execFileSync('script', ['-qec', command, '/dev/null'])}`).toContain('a\\u001b]0;x\\u0007');
  });
});

test.each([
  ['marked.HTML.gz', [], /^<!doctype html>/],
  ['marked.csv', [], /^spans,text,attributes,flagged,reasons,unscored\n"\[4, /],
  ['marked.html', ['--format', 'jsonl'], /^\{"text"/],
])('detect takes the format from %s, given %j', async (name, flags, expected) => {
  const output = join(scratchFolder(), name);
  await toxspan(['detect', 'you idiot', '--output', output, ...flags]);
  const bytes = readFileSync(output);
  expect(`${name.endsWith('.gz') ? gunzipSync(bytes) : bytes}`).toMatch(expected);
});
