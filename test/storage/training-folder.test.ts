// A run's folder under a second run, a kill, and --overwrite.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline, preset } from 'toxspan';
import { expect, onTestFinished, test } from 'vitest';
import { writeFileAtomic } from '../../src/common/atomic.js';
import { withFolderLock } from '../../src/common/lock.js';
import { ownerOf, ownerTag } from '../../src/common/owner.js';
import { trainInFolder } from '../../src/storage/training-folder.js';
import { labelled, small } from '../pipeline/toy.js';
import { root, scratchFolder } from '../support/environment.js';

const train = async (folder, options = {}, training = {}) =>
  trainInFolder(
    await pipeline(preset('linear', { ...small, training: { epochs: 2, ...training } })).build(),
    labelled,
    folder,
    options,
  );
const contents = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => [
    entry.name,
    entry.isFile() && readFileSync(join(entry.parentPath, entry.name), 'latin1'),
  ]);

/** Another process, which holds the folder's lock and is half way through writing a file. */
async function holder(folder) {
  const program = `
    import { writeFileAtomic } from './src/common/atomic.js';
    import { withFolderLock } from './src/common/lock.js';
    async function* stuck() { yield 'half'; console.log('ready'); await new Promise(() => setInterval(() => {}, 1000)); }
    await withFolderLock(process.argv[1], () => writeFileAtomic(process.argv[1] + '/big', stuck()));`;
  const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program, folder], {
    cwd: root,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

test("a live run's lock and partial file are respected, and a killed run's are cleared at once", async () => {
  const folder = scratchFolder();
  const child = await holder(folder);
  const hidden = () => readdirSync(folder).filter((name) => name.startsWith('.'));
  for (const existing of ['refuse', 'resume', 'overwrite']) {
    await expect(train(folder, { existing })).rejects.toThrow(`in use by another run (process ${child.pid})`);
  }
  await writeFileAtomic(join(folder, 'other'), '');
  expect(hidden()).toHaveLength(2);
  child.kill('SIGKILL');
  await once(child, 'close');
  await train(folder);
  expect(hidden()).toEqual([]);
});

test("a claim from another container holds while it is renewed, which a busy run's is", async () => {
  const folder = scratchFolder();
  const foreign = join(folder, '.toxspan-lock.00000000-7-1-00000000');
  writeFileSync(foreign, '');
  await expect(train(folder)).rejects.toThrow(/in another container; if it was killed, the folder is free in \d\d s/);
  expect(existsSync(foreign)).toBe(true);
  utimesSync(foreign, 0, Date.now() / 1000 - 61);
  await withFolderLock(folder, async () => {
    const [claim, ...others] = readdirSync(folder).map((name) => join(folder, name));
    utimesSync(claim, 0, 0);
    // The event loop does not run meanwhile.
    for (let i = 0; i < 200 && statSync(claim).mtimeMs === 0; i++)
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    expect([statSync(claim).mtimeMs > 0, others]).toEqual([true, []]);
  });
});

test.each([
  ['log.jsonl', 'holds a log.jsonl'],
  ['weights.safetensors', 'holds a weights.safetensors'],
  ['detector.json', 'holds a detector'],
])("a user's %s is not replaced", async (name, message) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, name), '{"type":"start"}');
  for (const existing of ['refuse', 'resume']) await expect(train(folder, { existing })).rejects.toThrow(message);
  expect(contents(folder)).toEqual([[name, '{"type":"start"}']]);
});

test('a run that was stopped before its first checkpoint starts again', async () => {
  const folder = scratchFolder();
  await expect(train(folder, { onProgress: ({ type }) => type === 'step' && JSON.parse('stop') })).rejects.toThrow(
    'stop',
  );
  expect(readdirSync(folder)).toEqual(['log.jsonl']);
  await train(folder);
  expect(readdirSync(folder)).toContain('toxspan.json');
});

test('of runs that start together, one trains', async () => {
  const folder = join(scratchFolder(), 'run');
  const ends = await Promise.allSettled([train(folder), train(folder), train(folder)]);
  expect(ends.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected', 'rejected']);
});

test('a failed run leaves no folder that it made', async () => {
  const top = scratchFolder();
  await expect(withFolderLock(join(top, 'a/b'), () => Promise.reject(new Error('no')))).rejects.toThrow('no');
  expect(readdirSync(top)).toEqual([]);
});

test.runIf(process.platform === 'linux')('a later process with the same id is not the owner', () => {
  const [place, pid, started, rest] = ownerTag().split('-');
  expect(ownerOf([place, pid, started, rest].join('-'))).toBe(process.pid);
  expect(ownerOf([place, pid, Number(started) - 1, rest].join('-'))).toBe('ended');
});

test("another machine's partial file goes after a day, and a user's own never", async () => {
  const folder = scratchFolder();
  const [fresh, ...old] = ['.a.00000000-7-1-00000000.partial', '.b.00000000-7-1-00000000.partial', '.d.mine.partial'];
  for (const name of [fresh, ...old]) writeFileSync(join(folder, name), '');
  for (const name of old) utimesSync(join(folder, name), 0, 0);
  await writeFileAtomic(join(folder, 'x'.repeat(255)), '');
  expect([fresh, ...old].filter((name) => existsSync(join(folder, name)))).toEqual([fresh, '.d.mine.partial']);
});

test('an overwrite that stops leaves the old run before its first checkpoint, and one that resumes after it', async () => {
  const [folder, unbroken] = [scratchFolder(), scratchFolder()];
  await train(folder);
  const before = contents(folder);
  const overwriteUntil = (type) => {
    const onProgress = (event) => {
      if (event.type === type) throw new Error('stopped');
    };
    return expect(train(folder, { existing: 'overwrite', onProgress }, { seed: 2 })).rejects.toThrow('stopped');
  };
  await overwriteUntil('step');
  expect(contents(folder)).toEqual(before);
  await overwriteUntil('epoch');
  await train(folder, { existing: 'resume' }, { seed: 2 });
  await train(unbroken, { existing: 'overwrite' }, { seed: 2 });
  const [resumed, whole] = [folder, unbroken].map((path) => [
    readFileSync(join(path, 'weights.safetensors'), 'latin1'),
    readFileSync(join(path, 'log.jsonl'), 'utf8').match(/"type":"\w+"/g),
  ]);
  expect(resumed).toEqual(whole);
  expect(whole[1]).toHaveLength(3);
});
