// --markup and --username.
import { expect, test } from 'vitest';
import { openSystem } from '../../src/storage/open.js';
import { file } from '../datasets/files.js';
import { toxspan } from './run.js';

test('--username reads a handle', async () => {
  const { stdout } = await toxspan(['detect', '--username', '--format', 'jsonl', 'xXidiotXx']);
  expect(JSON.parse(stdout).spans).toMatchObject([{ start: 2, end: 7 }]);
});

test('--markup gives the offsets of the source, and names the line that is past a limit', async () => {
  const input = file('deep.txt', `you id**io**t\n${'>'.repeat(200)} deep\n`);
  const { code, stdout, stderr } = await toxspan([
    'detect',
    '--markup',
    'markdown',
    '--format',
    'jsonl',
    '--input',
    input,
  ]);
  expect(JSON.parse(stdout).spans).toMatchObject([{ start: 4, end: 13 }]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/deep\.txt, line 2: .*100 levels/)]);
});

test('they need one detector', async () => {
  await expect(openSystem({ username: true, gate: 0.5 })).rejects.toThrow('--username needs one detector');
});
