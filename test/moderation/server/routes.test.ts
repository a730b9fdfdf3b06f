// The routes and what a thread answers, with no socket and no thread between them.
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { analyze } from '../../../src/detect.js';
import { addressOf, parseKeys } from '../../../src/moderation/server/access.js';
import { createApp } from '../../../src/moderation/server/app.js';
import { respond } from '../../../src/moderation/server/respond.js';

const appWith = (options = {}, defaults = {}) =>
  createApp(
    { describe: () => ({}), checkRoom() {}, run: (call) => respond({ fast: true, defaults, ...call }) },
    { keys: [], origins: [], ...options },
  );

async function post(path, body, { app = appWith(), headers = {} } = {}) {
  const raw = typeof body === 'string' || body instanceof Uint8Array;
  const response = await app.request(path, { method: 'POST', headers, body: raw ? body : JSON.stringify(body) });
  return { code: response.status, ...(await response.json()) };
}

const texts = ['😀 You are an idiot.', '', 'Thank you.'];
const comment = { comment: { text: texts[0] }, requestedAttributes: { INSULT: {} } };

describe('POST /analyze', () => {
  test.each([
    {},
    { threshold: 0.1, allow: ['idiot'], block: ['thank'] },
    { markup: 'html', policy: { insult: false } },
  ])("gives the library's results for %j", async (options) => {
    const results = texts.map((text) => analyze(text, options));
    expect(await post('/analyze', { texts, ...options })).toEqual({ code: 200, results });
  });

  test("a request's policy takes the place of the server's", async () => {
    const app = appWith({}, { policy: { toxicity: 0 } });
    const flagged = async (options) =>
      (await post('/analyze', { texts: ['Thank you.'], ...options }, { app })).results[0].flagged;
    expect([await flagged({}), await flagged({ policy: {} })]).toEqual([true, false]);
  });

  test('no entry of a list is taken for a regular expression', async () => {
    for (const entry of ['/th.nk/i', 'th[a]nk|(you)+', { pattern: 'th.nk' }, { source: 'th.nk', flags: 'i' }]) {
      const { code, results } = await post('/analyze', { texts: ['Thank them.'], block: [entry] });
      expect(code === 400 || results[0].spans.length === 0).toBe(true);
    }
  });

  test.each([
    [{}, 'texts is missing'],
    [{ texts: 'hello' }, 'texts must be a list'],
    [{ texts: ['a', 7] }, 'texts.1 must be a string'],
    [{ texts: Array(1001).fill('') }, 'at most 1000'],
    [{ texts, treshold: 0.5 }, 'unknown option "treshold"'],
    [{ texts, model: 'examples' }, 'unknown option "model"'],
    [{ texts, ignore: [{ start: 0, end: 5 }] }, 'texts.1: analyze: ignore'],
    ['{"texts": [', 'must be JSON'],
    ['', 'must be JSON'],
    ['null', 'must be a JSON object'],
    [Buffer.from('{"texts": ["café"]}', 'latin1'), 'UTF-8'],
    [`{"texts": ["a"], "block": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`, 'block'],
  ])('refuses bad request %#', async (body, message) => {
    expect(await post('/analyze', body)).toMatchObject({
      code: 400,
      error: { code: 400, status: 'INVALID_ARGUMENT', message: expect.stringContaining(message) },
    });
  });
});

test('a body may have a BOM, keys without quotes, or gzip, and the path may be escaped', async () => {
  const [path, json] = ['/v1alpha1/comments:analyze', JSON.stringify(comment)];
  const plain = await post(path, comment);
  expect(plain.code).toBe(200);
  expect(await post(path, `\ufeff${json}`)).toEqual(plain);
  expect(await post(path, `{comment: {text: '${texts[0]}'}, requestedAttributes: {INSULT: {}},}`)).toEqual(plain);
  expect(await post('/v1alpha1/comments%3Aanalyze?alt=json&prettyPrint=false', json)).toEqual(plain);
  const headers = { 'content-encoding': 'gzip' };
  expect(await post(path, gzipSync(json), { headers })).toEqual(plain);
  expect((await post(path, gzipSync(json.padEnd(2 ** 20 + 1)), { headers })).code).toBe(413);
});

test('corrections get 501, and other methods 404', async () => {
  expect((await post('/v1alpha1/comments:suggestscore', comment)).error.status).toBe('UNIMPLEMENTED');
  for (const path of ['/v1alpha1/comments:other', '/v1alpha1/commentsanalyze', '/health'])
    expect((await post(path, comment)).error.status).toBe('NOT_FOUND');
});

test('discovery leads back to the address that was asked, or to the public one', async () => {
  const rootUrl = async (app, path) => (await (await app.request(`http://127.0.0.1:5${path}`)).json()).rootUrl;
  expect(await rootUrl(appWith(), '/%24discovery/rest?version=v1alpha1')).toBe('http://127.0.0.1:5/');
  const publicUrl = 'https://example.com/scores/';
  expect(await rootUrl(appWith({ publicUrl }), '/$discovery/rest')).toBe(publicUrl);
});

test('only a named origin gets CORS', async () => {
  const allowed = async (origins, origin, method) => {
    const { headers } = await appWith({ origins }).request('/analyze', { method, headers: { origin } });
    return headers.get('access-control-allow-origin');
  };
  const [ours, other] = ['https://example.com', 'https://example.org'];
  for (const method of ['OPTIONS', 'POST']) {
    expect(await allowed([], ours, method)).toBe(null);
    expect(await allowed([ours], other, method)).toBe(null);
    expect(await allowed([ours], ours, method)).toBe(ours);
  }
});

describe('keys', () => {
  test('are needed to score, and for nothing else', async () => {
    const app = appWith({ keys: parseKeys(' first,second\n') });
    for (const [path, body] of [
      ['/analyze', { texts }],
      ['/v1alpha1/comments:analyze', comment],
    ]) {
      expect((await post(path, body, { app })).error).toMatchObject({ code: 403, status: 'PERMISSION_DENIED' });
      for (const key of ['firs', 'first,second', 'FIRST'])
        expect((await post(`${path}?key=${key}`, body, { app })).code).toBe(400);
      expect((await post(`${path}?key=first`, body, { app })).code).toBe(200);
      expect((await post(path, body, { app, headers: { 'X-Goog-Api-Key': 'second' } })).code).toBe(200);
    }
    for (const path of ['/health', '/$discovery/rest']) expect((await app.request(path)).status).toBe(200);
  });

  test('an empty list is an error', () => {
    expect(parseKeys(undefined)).toEqual([]);
    for (const list of ['', ' , ']) expect(() => parseKeys(list)).toThrow('holds no key');
  });

  // These only read an address. Nothing listens on it, or connects to it.
  test('without any, only loopback will do', async () => {
    for (const host of ['127.0.0.1', '127.0.0.2', '::1', '::ffff:127.0.0.1'])
      expect(await addressOf(host, false)).toBe(host);
    expect(await addressOf('[::1]', false)).toBe('::1');
    for (const host of ['0.0.0.0', '::', '::ffff:0.0.0.0', '192.0.2.1']) {
      await expect(addressOf(host, false)).rejects.toThrow('--without-keys');
      expect(await addressOf(host, true)).toBe(host);
    }
    await expect(addressOf('', false)).rejects.toThrow('needs a name');
  });
});
