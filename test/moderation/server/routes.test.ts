// The routes and what a thread answers, with no socket and no thread between them.
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { analyze } from '../../../src/detect.js';
import { addressOf, parseKeys } from '../../../src/moderation/server/access.js';
import { createApp } from '../../../src/moderation/server/app.js';
import { respond } from '../../../src/moderation/server/respond.js';

const appWith = (
  options = {},
  defaults = {},
  judge = { languages: ['en'], analyze: async (...given) => analyze(...given) },
) =>
  createApp(
    {
      describe: () => ({}),
      checkRoom() {},
      run: (calls) => Promise.all(calls.map((call) => respond(judge, call, defaults))),
    },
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

  test('many ranges to ignore are merged once, with the same results', async () => {
    const ignore = Array.from({ length: 3000 }, (_, i) => ({ start: 4 + (i % 4), end: 6 + (i % 4) }));
    const seen = [];
    const app = appWith(
      {},
      {},
      { analyze: async (text, options) => seen.push(options.ignore) && analyze(text, options) },
    );
    const texts = ['You idiot, you moron.', 'The moron'];
    expect((await post('/analyze', { texts, ignore }, { app })).results).toEqual(
      texts.map((text) => analyze(text, { ignore })),
    );
    expect(seen).toEqual(Array(2).fill([{ start: 4, end: 9 }]));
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
  for (const broken of [await post(path, json, { headers }), await post(path, '{')])
    expect(broken.error.details).toMatchObject([{ errorType: 'INVALID_REQUEST' }]);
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

test('a page is refused unless it is named or our own, with keys too, and only a named one gets CORS', async () => {
  const app = appWith({ origins: ['https://example.com'], publicUrl: 'https://example.net/scores/', keys: ['k'] });
  const ask = async (origin, method = 'POST') => {
    const init = { method, headers: { origin, 'content-type': 'text/plain' }, body: JSON.stringify({ texts }) };
    const { status, headers } = await app.request('http://127.0.0.1:5/analyze?key=k', init);
    return [status, headers.get('access-control-allow-origin')];
  };
  expect(await ask('https://example.com')).toEqual([200, 'https://example.com']);
  expect(await ask('https://example.com', 'OPTIONS')).toEqual([204, 'https://example.com']);
  for (const own of ['http://127.0.0.1:5', 'https://example.net']) expect(await ask(own)).toEqual([200, null]);
  for (const other of ['https://example.org', 'http://example.com', 'http://127.0.0.1:6', 'null', ''])
    for (const method of ['POST', 'OPTIONS']) expect(await ask(other, method)).toEqual([403, null]);
});

// The app is called directly, so none of these names is looked up.
test('on loopback without keys, only its own names will do as the Host', async () => {
  const app = appWith({ onlyHost: 'Mine.test', publicUrl: 'https://example.net/' });
  const status = async (host, own = app) => (await own.request(`http://${host}/health`)).status;
  for (const host of [
    'localhost:5',
    'LOCALHOST',
    'app.localhost',
    '127.0.0.2:5',
    '[::1]:5',
    'example.net',
    'mine.test',
  ])
    expect(await status(host), host).toBe(200);
  for (const host of ['example.org:5', 'localhost.example.org', '127.0.0.1.example.org', 'notlocalhost', '0.0.0.0:5'])
    expect([await status(host), await status(host, appWith())], host).toEqual([403, 200]);
});

describe('a batch', () => {
  const path = '/v1alpha1/comments:analyze';
  const part = (id, line, body = comment) =>
    `--b\nContent-Type: application/http\ncontent-id: <base\n + ${id}>\n\n${line} HTTP/1.1\nAccept: */*\n\n${JSON.stringify(body)}\n`;
  const send = (body, { app = appWith(), type = 'multipart/mixed; boundary="b"', query = '' } = {}) =>
    app.request(`/batch${query}`, { method: 'POST', headers: { 'content-type': type }, body });

  test.each(['\n', '\r\n'])('gets an answer for each part, by its own key, with lines that end in %j', async (end) => {
    const parts = [
      part(1, `POST /scores${path}?key=k&alt=json`),
      part(2, `POST http://localhost${path}?key=k`, {}),
      part(3, `POST ${path}`),
      part(4, 'POST /v1alpha1/comments%3Asuggestscore'),
      part(5, 'POST /batch?key=k'),
    ];
    const [body, app] = [`preamble\n${parts.join('')}--b--\n`.replaceAll('\n', end), appWith({ keys: ['k'] })];
    const answers = async (query) => [
      ...(await (await send(body, { app, query })).text()).matchAll(
        /<response-base \+ (\d)>\r\n\r\nHTTP\/1.1 (\d+) [^{]*(.*)/g,
      ),
    ];
    const found = await answers();
    expect(found.map(([, id, status]) => `${id} ${status}`)).toEqual(['1 200', '2 400', '3 403', '4 501', '5 404']);
    expect({ code: 200, ...JSON.parse(found[0][3]) }).toEqual(await post(path, comment));
    expect((await answers('?key=k'))[2][2]).toBe('200');
  });

  test.each([
    ['', 'application/json', 'needs the Content-Type'],
    ['--b--', undefined, 'at least one part'],
    [part(1, `POST ${path}`), undefined, 'closing boundary'],
    [`${part(1, 'GET /').repeat(1001)}--b--`, undefined, 'at most 1000 parts'],
  ])('is refused whole in case %#', async (body, type, message) => {
    expect((await (await send(body, { type })).json()).error).toMatchObject({
      code: 400,
      message: expect.stringContaining(message),
    });
  });

  test('may have 1,000 parts', async () => {
    expect((await (await send(`${part(1, 'GET /').repeat(1000)}--b--`)).text()).match(/Content-ID/g)).toHaveLength(
      1000,
    );
  });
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
