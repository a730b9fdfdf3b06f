import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readDataset } from '../../../src/datasets/index.js';
import { pairedBootstrap, scoreSpans } from '../../../src/metrics/index.js';
import { override } from '../../../src/pipeline/config.js';
import { preset } from '../../../src/pipeline/presets.js';
import { buildModel, trainInFolder } from '../../../src/storage/training-folder.js';
import { toxspan } from '../../cli/run.js';
import { root, scratchFolder } from '../../support/environment.js';

const comments = join(root, 'examples/comments.csv');

test('a file is compared with a model, whose curve and log go in the report', async () => {
  const cwd = scratchFolder();
  const gold = await readDataset(comments);
  const model = await buildModel(override(preset('linear'), { training: { epochs: 2 } }));
  await trainInFolder(model, gold, join(cwd, 'run'), { dev: gold });
  const [nothing, found] = [gold.map(() => []), await model.predict(gold)];
  const args = ['evaluate', comments, '--predictions', '-', '--against', 'run', '--report', 'report.html', '--json'];
  const { stdout, stderr } = await toxspan(args, { cwd, input: gold.map((_, row) => `${row}\t[]\n`).join('') });
  expect(stderr).toBe('Wrote the report to report.html\n');
  expect(JSON.parse(stdout)).toEqual({
    ...scoreSpans(gold, nothing),
    against: scoreSpans(gold, found),
    bootstrap: { metric: 'f1', ...pairedBootstrap(gold, nothing, found) },
  });
  const page = readFileSync(join(cwd, 'report.html'), 'utf8');
  for (const part of ['the file predicts no spans', 'Scores by threshold', 'Training loss', 'Kept: epoch']) {
    expect(page).toContain(part);
  }
});

test('a skipped gold row takes its prediction with it, and later rows keep their numbers', async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'gold.csv'), 'spans,text\n[99],bad\n[0],good\n');
  const args = ['evaluate', 'gold.csv', '--predictions', '-', '--skip-invalid', '--report', 'report.html', '--json'];
  const { stdout } = await toxspan(args, { cwd, input: '0\t[]\n1\t[0]\n' });
  expect(JSON.parse(stdout)).toMatchObject({ posts: 1, f1: 1 });
  const page = readFileSync(join(cwd, 'report.html'), 'utf8');
  expect(page).toContain('[{"index":1,"text":"good"');
  expect(page).toMatch(/1 row skipped as invalid.*<li>gold\.csv, line 2: /s);
});

test("a site's rules are named by their files, and --id-column gives a row's id", async () => {
  const cwd = scratchFolder();
  const files = { 'gold.csv': 'ref,spans,text\nc17,[],hello\n', 'site.json': '{"threat": 0.3}', 'bad.txt': 'kettle' };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const args = 'evaluate gold.csv --policy site.json --block bad.txt --username --id-column ref --report report.html';
  await toxspan(args.split(' '), { cwd });
  const page = readFileSync(join(cwd, 'report.html'), 'utf8');
  expect(page).toContain('<strong>the embedded model, policy site.json, block bad.txt, username</strong>');
  expect(page).toContain('"ids":[["ref","c17"]]');
});

test('a comparison prints both systems and the bootstrap', async () => {
  const { stdout } = await toxspan(['evaluate', comments, '--against', comments, '--threshold', '1']);
  expect(stdout).toMatch(/^A: the embedded model, threshold 1\nB: .*comments\.csv\n.*SemEval F1 +0\.\d{4} +1\.0000\n/s);
  expect(stdout).toMatch(/A less B +-0\.\d{4}\n.*\nB is ahead/s);
});

test('labelled spans are compared by entity F1, unless --metric says otherwise', async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'gold.conll'), 'Ada B-PER\n');
  writeFileSync(join(cwd, 'other.conll'), 'Ada B-LOC\n');
  const args = 'evaluate gold.conll --predictions gold.conll --against other.conll'.split(' ');
  const { stdout } = await toxspan([...args, '--report', 'report.html'], { cwd });
  expect(stdout).toMatch(/Posts.*\nEntity F1.*Entity F1, A less B +\+1\.0000/s);
  expect(readFileSync(join(cwd, 'report.html'), 'utf8')).toMatch(/<\/b> Entity F1.*Entity F1, A less B/s);
  const asked = await toxspan([...args, '--metric', 'F1', '--json'], { cwd });
  expect(JSON.parse(asked.stdout).bootstrap).toMatchObject({ metric: 'f1', difference: 0 });
});

test.for([
  [2, ['--report', './gold.csv'], 'would overwrite ./gold.csv'],
  [2, ['--log', 'log.jsonl'], '--log needs --report'],
  [1, ['--report', 'nowhere/report.html'], 'nowhere/report.html: no such file'],
  [1, ['--report', 'old.html', '--against', 'empty'], 'empty is not a model folder'],
])('exit %i for %j, with nothing overwritten', async ([code, args, message]) => {
  const cwd = scratchFolder();
  const files = { 'gold.csv': 'spans,text\n[],hello\n', 'old.html': 'old' };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  mkdirSync(join(cwd, 'empty'));
  const result = await toxspan(['evaluate', 'gold.csv', ...args], { cwd });
  expect(result).toEqual({ code, stdout: '', stderr: expect.stringContaining(message) });
  expect(readdirSync(cwd).sort()).toEqual(['empty', ...Object.keys(files)]);
  for (const [name, text] of Object.entries(files)) expect(readFileSync(join(cwd, name), 'utf8')).toBe(text);
});
