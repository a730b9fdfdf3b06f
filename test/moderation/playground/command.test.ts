import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { playgroundFiles } from '../../../src/moderation/playground/files.js';
import { serve } from '../../../src/moderation/playground/server.js';
import { start, toxspan } from '../../cli/run.js';
import { scratchFolder } from '../../support/environment.js';

test('it serves its own files and no others, until Ctrl-C', async () => {
  const { child, ended } = start(['playground', '--port', '0']);
  const url = (await once(child.stdout, 'data'))[0].trim();
  const page = await fetch(`${url}?from=readme`);
  expect(page.headers.get('content-type')).toBe('text/html; charset=utf-8');
  expect(await page.text()).toContain('<title>toxspan playground</title>');
  for (const path of ['package.json', '..%2fpackage.json', 'constructor', '%']) {
    expect((await fetch(url + path)).status).toBe(404);
  }
  expect((await fetch(url, { method: 'POST' })).status).toBe(405);
  child.kill('SIGINT');
  expect((await ended).code).toBe(130);
});

test('it listens on loopback, and says so when the port is taken', async () => {
  const { server } = await serve({}, 0);
  onTestFinished(() => void server.close());
  const { address, port } = server.address();
  expect(address).toBe('127.0.0.1');
  const { code, stderr } = await toxspan(['playground', '--port', `${port}`]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(`port ${port} is in use`)]);
});

test("--out replaces an earlier playground, but not someone's own page", async () => {
  const site = scratchFolder();
  const page = join(site, 'index.html');
  writeFileSync(page, 'my own site');
  expect((await toxspan(['playground', '--out', site])).code).toBe(2);
  expect([readdirSync(site), readFileSync(page, 'utf8')]).toEqual([['index.html'], 'my own site']);

  writeFileSync(page, '<title>toxspan playground</title>');
  expect((await toxspan(['playground', '--out', site])).code).toBe(0);
  const files = Object.entries(playgroundFiles());
  expect(readdirSync(site).sort()).toEqual(files.map(([name]) => name).sort());
  for (const [name, bytes] of files) expect(readFileSync(join(site, name)).equals(bytes)).toBe(true);
  expect(readFileSync(join(site, 'toxspan-notices.txt'), 'utf8')).toContain(readFileSync('NOTICES.md', 'utf8'));
});
