import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { root } from '../support/environment.js';

// A million words take more than this heap if they are all held.
test('detect holds no more words than it must', { timeout: 120_000 }, () => {
  const script = `
    const { detect } = await import('./src/detector/embedded.ts');
    const found = ['中', '!?', '🌸🌼', 'x ', '中\\n\\n'].map((piece) => {
      const text = piece.repeat(1_000_000 / piece.length) + '\\n\\nyou idiot';
      return detect(text, { allow: ['tea pot'] }).map(({ start }) => text.slice(start));
    });
    console.log(found.join());`;
  const flags = ['--max-old-space-size=48', '--import', 'tsx', '--input-type=module', '--eval', script];
  expect(execFileSync(process.execPath, flags, { cwd: root, encoding: 'utf8' })).toBe(
    'idiot,idiot,idiot,idiot,idiot\n',
  );
});
