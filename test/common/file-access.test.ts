// Reading lines and model files, from folders and from a mock hub on the loopback interface.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { fileAccess } from '../../src/common/file-access.js';
import { hubOptions } from '../../src/common/hub-client.js';
import { scratchFolder } from '../support/environment.js';
import { listen, noWaiting } from './servers.js';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const text = async (model, file) => (await fileAccess.modelFile(model, file))?.toString();

async function linesOf(name, bytes?) {
  const path = join(scratchFolder(), name);
  if (bytes) writeFileSync(path, bytes);
  const lines = [];
  for await (const line of fileAccess.lines(path)) lines.push(line);
  return lines;
}

test('lines are read plain or packed, and a missing or damaged file is named', async () => {
  expect(await linesOf('a.txt', 'né 1\r\n\nb 2')).toEqual(['né 1', '', 'b 2']);
  expect(await linesOf('a.vec', gzipSync('né 1\nb 2\n'))).toEqual(['né 1', 'b 2']);
  await expect(linesOf('none.txt')).rejects.toThrow(/cannot read .*none.txt: ENOENT/);
  await expect(linesOf('none.gz')).rejects.toThrow(/cannot read .*none.gz: ENOENT/);
  await expect(linesOf('cut.gz', gzipSync('a\n'.repeat(99)).subarray(0, 15))).rejects.toThrow(/cut.gz: .* cut short/);
});

test('a folder gives its files, and a mistyped one is named', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'config.json'), '{}');
  expect(await text(folder, 'config.json')).toBe('{}');
  expect(await text(folder, 'vocab.txt')).toBeUndefined();
  await expect(text(join(folder, 'modle'), 'config.json')).rejects.toThrow(
    /no folder .*modle, nor .* Hugging Face hub/,
  );
  await expect(text(join(folder, 'config.json'), 'config.json')).rejects.toThrow(/is a file/);
  await expect(text(folder, '../config.json')).rejects.toThrow(/outside the model/);
});

/** Serves the model acme/tiny, also known as tiny. As on the real hub, weights come from another origin. */
async function mockHub() {
  const files = { 'config.json': '{"a":1}', 'onnx/model.onnx': 'w'.repeat(1_200_000) };
  const hub = {
    files,
    commit: 'a'.repeat(40),
    downloads: [],
    tokens: { hub: new Set(), storage: new Set() },
    cut: false,
    missing: [404, { 'X-Error-Code': 'EntryNotFound' }],
  };
  const storage = await listen((request, response) => {
    hub.tokens.storage.add(request.headers.authorization);
    hub.downloads.push('onnx/model.onnx');
    response.end(files['onnx/model.onnx'].slice(hub.cut ? 5 : 0));
  });
  const server = await listen(({ url, method, headers }, response) => {
    hub.tokens.hub.add(headers.authorization);
    if (url.startsWith('/tiny/')) return response.writeHead(307, { Location: `/acme${url}` }).end();
    const file = url.split('/acme/tiny/resolve/main/')[1];
    if (!file) return response.writeHead(401, { 'X-Error-Code': 'RepoNotFound' }).end();
    response.setHeader('X-Repo-Commit', hub.commit);
    if (!files[file]) return response.writeHead(...hub.missing).end();
    const [etag, size] = [`"${createHash('sha1').update(files[file]).digest('hex')}"`, files[file].length];
    if (size > 1000)
      return response.writeHead(302, { Location: storage.url, 'X-Linked-Etag': etag, 'X-Linked-Size': size }).end();
    if (method === 'GET') hub.downloads.push(file);
    response.writeHead(200, { ETag: etag, 'Content-Length': size }).end(files[file]);
  });
  const home = scratchFolder();
  const unset = {
    HF_HUB_CACHE: undefined,
    HUGGINGFACE_HUB_CACHE: undefined,
    HF_HUB_OFFLINE: '',
    TRANSFORMERS_OFFLINE: '',
    HF_TOKEN_PATH: '',
    HUGGING_FACE_HUB_TOKEN: '',
    HF_HUB_DISABLE_IMPLICIT_TOKEN: '',
    ...Object.fromEntries(Object.keys(process.env).flatMap((name) => (/_proxy$/i.test(name) ? [[name, '']] : []))),
    HF_HUB_DISABLE_PROGRESS_BARS: '',
  };
  for (const [name, value] of Object.entries({ ...unset, HF_ENDPOINT: server.url, HF_HOME: home, HF_TOKEN: '' }))
    vi.stubEnv(name, value);
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  return Object.assign(hub, { stop: server.stop, stderr, home, cache: join(home, 'hub/models--acme--tiny') });
}

describe('the hub', () => {
  test("a file is downloaded once, into Python's cache layout, and again when it changes", async () => {
    const hub = await mockHub();
    expect([await text('acme/tiny', 'config.json'), await text('acme/tiny', 'config.json')]).toEqual([
      '{"a":1}',
      '{"a":1}',
    ]);
    expect(hub.downloads).toEqual(['config.json']);
    expect(readFileSync(join(hub.cache, 'refs/main'), 'utf8')).toBe(hub.commit);
    expect(readFileSync(join(hub.cache, 'snapshots', hub.commit, 'config.json'), 'utf8')).toBe('{"a":1}');
    hub.commit = 'b'.repeat(40);
    hub.files['config.json'] = '{"a":2}';
    expect(await text('acme/tiny', 'config.json')).toBe('{"a":2}');
  });

  test('a short name works, and HF_HUB_CACHE moves the cache', async () => {
    await mockHub();
    const cache = scratchFolder();
    vi.stubEnv('HF_HUB_CACHE', cache);
    expect(await text('tiny', 'config.json')).toBe('{"a":1}');
    expect(readdirSync(cache)).toEqual(['models--tiny']);
  });

  test('a large file shows progress, and the token goes to the hub alone', async () => {
    const hub = await mockHub();
    vi.stubEnv('HF_TOKEN', 'hf_test');
    expect(await text('acme/tiny', 'onnx/model.onnx')).toHaveLength(1_200_000);
    expect(hub.stderr.mock.calls.join('')).toMatch(/acme\/tiny\/onnx\/model.onnx, 1 MB/);
    expect(hub.tokens).toEqual({ hub: new Set(['Bearer hf_test']), storage: new Set([undefined]) });
  });

  test('a download that is cut short leaves nothing in the cache', async () => {
    const hub = await mockHub();
    hub.cut = true;
    await expect(text('acme/tiny', 'onnx/model.onnx')).rejects.toThrow(/only 1199995 of 1200000 bytes/);
    expect(readdirSync(join(hub.cache, 'blobs'))).toEqual([]);
  });

  test.each([
    ['HF_HUB_OFFLINE is set', () => vi.stubEnv('HF_HUB_OFFLINE', '1')],
    ['cannot be reached', (hub) => hub.stop()],
  ])('the cache answers when %s', async (reason, cutOff) => {
    const hub = await mockHub();
    noWaiting();
    await text('acme/tiny', 'config.json');
    cutOff(hub);
    expect(await text('acme/tiny', 'config.json')).toBe('{"a":1}');
    await expect(text('acme/tiny', 'onnx/model.onnx')).rejects.toThrow(reason);
  });

  test.each([[{ 'X-Error-Code': 'EntryNotFound' }], [{}]])('%#: a missing file leaves no mark', async (headers) => {
    const hub = await mockHub();
    hub.missing = [404, headers];
    await text('acme/tiny', 'config.json');
    expect(await text('acme/tiny', 'vocab.txt')).toBeUndefined();
    expect(readdirSync(hub.cache).sort()).toEqual(['blobs', 'refs', 'snapshots']);
  });

  test("a server's fault is not taken for a missing file", async () => {
    const hub = await mockHub();
    hub.missing = [503, { 'Retry-After': 0.001 }];
    await text('acme/tiny', 'config.json');
    await expect(text('acme/tiny', 'tokenizer_config.json')).rejects.toThrow(/tokenizer_config.json.*HTTP 503/);
  });

  test('offline, a cache that Python filled says which files a model lacks', async () => {
    const { cache } = await mockHub();
    vi.stubEnv('HF_HUB_OFFLINE', '1');
    const put = (path, content = '') => {
      mkdirSync(dirname(join(cache, path)), { recursive: true });
      writeFileSync(join(cache, path), content);
    };
    put('refs/main', 'c0ffee');
    put('.no_exist/c0ffee/tokenizer.json');
    for (const name of ['config.json', 'vocab.txt']) put(`snapshots/c0ffee/${name}`);
    expect(await text('acme/tiny', 'tokenizer.json')).toBeUndefined();
    await expect(text('acme/tiny', 'model.safetensors')).rejects.toThrow(/not in the cache/);
    put('snapshots/c0ffee/model.safetensors', 'weights');
    expect(await text('acme/tiny', 'model.safetensors')).toBe('weights');
    expect(await text('acme/tiny', 'tokenizer_config.json')).toBeUndefined();
  });

  test('several readers can fill one cache at once', async () => {
    await mockHub();
    const all = await Promise.all(Array.from({ length: 8 }, () => text('acme/tiny', 'config.json')));
    expect(new Set(all)).toEqual(new Set(['{"a":1}']));
  });

  test.each(['~/models', '$HOME/models'])('HF_HOME may be %s', async (path) => {
    const { home } = await mockHub();
    for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, home);
    vi.stubEnv('HF_HOME', path);
    await text('acme/tiny', 'config.json');
    expect(readdirSync(join(home, 'models/hub'))).toEqual(['models--acme--tiny']);
  });

  test('the saved token goes to the public hub, and to a mirror only if HF_TOKEN_PATH names it', async () => {
    const hub = await mockHub();
    writeFileSync(join(hub.home, 'token'), 'saved\r\n');
    await text('acme/tiny', 'config.json');
    expect([...hub.tokens.hub]).toEqual([undefined]);
    vi.stubEnv('HF_TOKEN_PATH', join(hub.home, 'token'));
    await text('acme/tiny', 'config.json');
    expect([...hub.tokens.hub]).toEqual([undefined, 'Bearer saved']);

    const sent = [];
    for (const name of ['HF_TOKEN_PATH', 'HF_ENDPOINT']) vi.stubEnv(name, '');
    for (const [name, value] of [
      ['HF_TOKEN', ''],
      ['HF_TOKEN', 'given'],
      ['HF_HUB_DISABLE_IMPLICIT_TOKEN', '1'],
    ]) {
      vi.stubEnv(name, value);
      sent.push(hubOptions('HF_HUB_ETAG_TIMEOUT').headers.Authorization);
    }
    expect(sent).toEqual(['Bearer saved', 'Bearer given', undefined]);
  });

  test('requests go through the proxy, unless NO_PROXY names the host', async () => {
    const hub = await mockHub();
    const seen = [];
    const proxy = await listen((incoming, response) => {
      const { url, method, headers } = incoming;
      seen.push(method);
      incoming.pipe(
        request(url, { method, headers }, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
        ),
      );
    });
    vi.stubEnv('HTTP_PROXY', proxy.url);
    vi.stubEnv('HF_TOKEN', 'hf_test');
    expect(await text('acme/tiny', 'onnx/model.onnx')).toHaveLength(1_200_000);
    expect([...hub.tokens.storage]).toEqual([undefined]);
    vi.stubEnv('NO_PROXY', '127.0.0.1');
    expect(await text('acme/tiny', 'config.json')).toBe('{"a":1}');
    expect(seen).toEqual(['HEAD', 'GET', 'GET']);
  });

  test('a name that is neither a folder nor a model says both', async () => {
    await mockHub();
    await expect(text('runs/bret', 'config.json')).rejects.toThrow(
      /no folder runs\/bret, nor .*Hugging Face hub.* answers 401 .*HF_TOKEN/,
    );
  });
});
