import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadDetector } from '../../src/storage/detector-folder.js';
import { checkDetectorFolder } from '../../src/storage/detector-run.js';
import { scratchFolder } from '../support/environment.js';
import { toxspan } from './run.js';

function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const init = (cwd, ...more) =>
  toxspan(['train-detector', '--init', 'fast', '--train', 'site', '--data-dir', 'none', '--out', 'w', ...more], {
    cwd,
  });

test("--init learns the review page's file, keeps what it knew, and measures on comments that it did not learn", async () => {
  const texts = ['you are a _', 'what a _', 'go away _', '_ again', 'such a _'].flatMap((frame) =>
    ['', ' today', ' now', ' then', ' here', ' there', ' too', ' still'].map((end) => frame + end),
  );
  const rows = texts.flatMap((text) => [
    { text: text.replace('_', 'bl<b>orp</b>'), decision: 'removed' },
    { text: text.replace('_', 'wibble'), decision: 'kept' },
  ]);
  const cwd = folderWith({ site: [...rows, ...rows].map((row, id) => JSON.stringify({ id, ...row })).join('\n') });
  const { stdout, stderr } = await init(cwd, '--markup', 'html');
  expect(stderr).toContain('Read 80 kept and 80 removed comments from the column "decision"');
  expect(stdout).toMatch(
    /Before +After\nCaught, of 6 removed .* 100.0% \S+ to \S+\nFalse alarms, of 6 kept .* 0.0% \S+ to \S+\n/,
  );
  const { analyze } = await loadDetector(join(cwd, 'w'));
  const flags = ['hey blorp', 'hey wibble', 'You are an idiot.', 'Thanks for the edit.'].map(
    (text) => analyze(text).flagged,
  );
  expect(flags).toEqual([true, false, true, false]);
});

test.each([
  ['text,toxic\nHello,no\nThanks,no', 'there are 2 kept and 0 removed'],
  ['text,status\nThanks,1\nYou are an idiot.,0', 'looks inverted'],
])('--init refuses %j', async (site, message) => {
  const cwd = folderWith({ site });
  expect([await init(cwd), existsSync(join(cwd, 'w'))]).toMatchObject([
    { code: 1, stderr: expect.stringContaining(message) },
    false,
  ]);
});

test("a user's file in --out is not lost by a slip", async () => {
  const cwd = folderWith({ 'w/words.txt': 'mine' });
  expect(await init(cwd)).toMatchObject({ code: 2, stderr: expect.stringMatching(/w holds a words.txt.*--overwrite/) });
  expect(readFileSync(join(cwd, 'w/words.txt'), 'utf8')).toBe('mine');
});

test.each([
  [['notes.txt', '.outputs/a', '.checkpoints/compact/a'], undefined],
  [['.checkpoints/compact/a', 'fast/detector.json', 'fast/words.txt'], undefined],
  [['.checkpoints/compact/a', 'fast/words.txt'], 'fast holds a words.txt'],
  [['fast/detector.json'], 'fast holds a detector'],
  [['model.weights.safetensors'], 'holds a model.weights.safetensors'],
  [['toxspan.json'], "holds a pipeline's model"],
])('a run may start, or go on, in a folder with %j: %s', (names, refusal) => {
  const check = () =>
    checkDetectorFolder(folderWith(Object.fromEntries(names.map((name) => [name, '']))), { both: true });
  if (refusal) expect(check).toThrow(refusal);
  else expect(check).not.toThrow();
});
