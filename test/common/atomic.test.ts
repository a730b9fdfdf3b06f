import {
  chmodSync,
  chownSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFileAtomic, writeFolderAtomic } from '../../src/common/atomic.js';
import { scratchFolder } from '../support/environment.js';

describe.skipIf(process.platform === 'win32').each([
  ['a file', (folder) => writeFileAtomic(join(folder, 'a'), 'new')],
  ["a folder's file", (folder) => writeFolderAtomic(folder, { a: Buffer.from('new') })],
])('%s', (_, write) => {
  test('keeps its owner and permissions', async () => {
    const folder = scratchFolder();
    const path = join(folder, 'a');
    writeFileSync(path, 'old');
    chmodSync(path, 0o660);
    if (process.getuid() === 0) chownSync(path, 1234, 5678);
    const { uid, gid, mode } = statSync(path);
    await write(folder);
    expect([statSync(path), readFileSync(path, 'utf8')]).toMatchObject([{ uid, gid, mode }, 'new']);
  });

  test('is written where its links lead, though nothing is there yet', async () => {
    const [folder, other] = [scratchFolder(), scratchFolder()];
    symlinkSync(join(other, 'b'), join(folder, 'a'));
    symlinkSync('c', join(other, 'b'));
    for (const _ of ['made', 'replaced']) await write(folder);
    expect([lstatSync(join(folder, 'a')).isSymbolicLink(), readdirSync(other)]).toEqual([true, ['b', 'c']]);
    expect(readFileSync(join(other, 'c'), 'utf8')).toBe('new');
  });
});

test.skipIf(process.platform === 'win32')('a private file is private while it is written', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'a'), 'old', { mode: 0o600 });
  async function* content() {
    yield `${readdirSync(folder).map((name) => (statSync(join(folder, name)).mode & 0o777).toString(8))}`;
  }
  await writeFileAtomic(join(folder, 'a'), content());
  expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('600,600');
});
