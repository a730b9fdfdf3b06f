import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { fetchData } from '../../../src/datasets/index.js';
import { DATA_NAMES, PUBLIC_SETS } from '../../../src/datasets/public/sets.js';
import { toxspan } from '../../cli/run.js';
import { noWaiting } from '../../common/servers.js';
import { dataFile, root, scratchFolder } from '../../support/environment.js';
import { serve } from '../server.js';

const contents = { 'a.csv': 'first\n', 'b.csv': 'second\n' };
const files = Object.entries(contents).map(
  ([name, text]) => `${createHash('sha256').update(text).digest('hex')} ${text.length} ${name}`,
);
const tiny = { repository: 'owner/name', commit: 'abc', path: 'data/', files };

/** `fetchData`, with the tiny set in the place of a real one. */
async function fetchTiny(options) {
  const real = PUBLIC_SETS.wnut17;
  PUBLIC_SETS.wnut17 = tiny;
  return fetchData(['wnut17'], options).finally(() => Object.assign(PUBLIC_SETS, { wnut17: real }));
}
const honest = (url, response) => response.end(contents[basename(url)]);

afterEach(() => vi.unstubAllEnvs());

test('the cache is filled once, and only what is missing or changed is fetched again', async () => {
  const cache = scratchFolder();
  vi.stubEnv('TOXSPAN_DATA', '').stubEnv('XDG_CACHE_HOME', cache);
  const { baseUrl, requests } = await serve(honest);
  const onProgress = vi.fn();
  const folder = await fetchTiny({ baseUrl: `${baseUrl}/`, onProgress });
  expect(folder).toBe(join(cache, 'toxspan/data'));
  expect(requests.splice(0).sort()).toEqual(['/owner/name/abc/data/a.csv', '/owner/name/abc/data/b.csv']);
  expect(onProgress).toHaveBeenLastCalledWith(13, 13);
  await fetchTiny({ baseUrl });
  expect(requests).toEqual([]);
  const path = join(folder, 'wnut17/b.csv');
  for (const spoil of [() => rmSync(path), () => writeFileSync(path, 'secant\n')]) {
    spoil();
    await fetchTiny({ baseUrl });
    expect(requests.splice(0)).toEqual(['/owner/name/abc/data/b.csv']);
    expect(readFileSync(path, 'utf8')).toBe('second\n');
  }
});

test("a changed file in the user's own folder is named, and left alone", async () => {
  const folder = scratchFolder();
  vi.stubEnv('TOXSPAN_DATA', folder);
  mkdirSync(join(folder, 'wnut17'));
  writeFileSync(join(folder, 'wnut17/b.csv'), 'second\r\n');
  const { baseUrl, requests } = await serve(honest);
  await expect(fetchTiny({ baseUrl })).rejects.toThrow(/b\.csv differs from the published file/);
  expect([readFileSync(join(folder, 'wnut17/b.csv'), 'utf8'), requests]).toEqual(['second\r\n', []]);
  const other = scratchFolder();
  expect(await fetchTiny({ baseUrl, folder: other })).toBe(other);
});

function endless(response) {
  response.write(Buffer.alloc(65_536), (error) => error || setImmediate(endless, response));
}

test.each([
  ['a missing page', (response) => response.writeHead(404).end(), /could not download .*b\.csv \(HTTP 404\)/],
  ['other bytes', (response) => response.end('secant\n'), /b\.csv did not give the published file/],
  ['an endless answer', endless, /did not give the published file/],
  [
    'a cut answer',
    (response) => response.write('sec', () => response.destroy()),
    /could not download.*save it yourself/,
  ],
])('%s saves nothing of that file, and keeps the other', async (_, fail, message) => {
  const folder = scratchFolder();
  noWaiting();
  const { baseUrl } = await serve((url, response) => (url.endsWith('b.csv') ? fail(response) : honest(url, response)));
  await expect(fetchTiny({ baseUrl, folder })).rejects.toThrow(message);
  expect(readdirSync(join(folder, 'wnut17'))).toEqual(['a.csv']);
});

test('a folder that cannot be written is named', async () => {
  const folder = scratchFolder();
  symlinkSync(join(folder, 'gone/away'), join(folder, 'wnut17'));
  const { baseUrl } = await serve(honest);
  await expect(fetchTiny({ baseUrl, folder })).rejects.toThrow(/a\.csv is needed, but cannot be written.*--data-dir/);
});

test('a wrong call is named', async () => {
  await expect(fetchData(['semeval'])).rejects.toThrow('must be one of semeval2021, ');
  await expect(fetchData('wnut17')).rejects.toThrow('must be a list');
  await expect(fetchData([], { baseUrl: 'mirror' })).rejects.toThrow('http or https');
  for (const key of ['folder', 'baseUrl', 'onProgress'])
    await expect(fetchData([], { [key]: 7 })).rejects.toThrow(`${key} must be a`);
  await expect(fetchData([], { folder: '' })).rejects.toThrow('needs the name of a folder');
});

test('the docs give each source as it is pinned', () => {
  const lines = readFileSync(join(root, 'docs/public-data.md'), 'utf8').split('\n');
  for (const [name, { repository, commit, path, licence, credit }] of Object.entries(PUBLIC_SETS)) {
    const row = lines.find((line) => line.startsWith(`| \`${name}\``));
    for (const fact of [`${repository}/tree/${commit}/${path}`, licence, credit]) expect(row).toContain(fact);
  }
});

test('toxspan data lists without downloading, and tells a wrong name from a failed download', async () => {
  const { baseUrl, requests } = await serve((_, response) => response.writeHead(403).end());
  const folder = join(scratchFolder(), 'data');
  const run = (...args) => toxspan(['data', ...args, '--data-dir', folder, '--base-url', baseUrl]);
  expect((await run('--list', 'WNUT17')).stdout).toMatch(/^wnut17: .*\n.*e52a2d2a.*\n.*CC BY 4\.0\n.*annotators\n$/);
  expect(await run('wnut')).toMatchObject({ code: 2, stderr: expect.stringContaining('wnut17, litbank') });
  expect(requests).toEqual([]);
  expect(await run('wnut17')).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('HTTP 403') });
  expect(await run()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: could not download .*403.*\n$/),
  });
  expect(existsSync(folder)).toBe(false);
});

test('toxspan data downloads every real file, once', async (context) => {
  const [given] = DATA_NAMES.map((name) => dirname(dataFile(context, name)));
  const { baseUrl, requests } = await serve((url, response) => {
    const [name] = Object.entries(PUBLIC_SETS).find(([, { repository, commit, path, files }]) =>
      files.some((file) => url === `/${repository}/${commit}/${path}${file.split(' ')[2]}`),
    );
    response.end(readFileSync(join(given, name, basename(url))));
  });
  const cache = scratchFolder();
  const result = await toxspan(['data', '--base-url', baseUrl], { env: { TOXSPAN_DATA: '', XDG_CACHE_HOME: cache } });
  expect(result).toMatchObject({ code: 0, stdout: `${join(cache, 'toxspan/data')}\n` });
  expect(await fetchData(DATA_NAMES, { baseUrl, folder: result.stdout.trim() })).toBe(result.stdout.trim());
  expect(requests).toHaveLength(180);
});
