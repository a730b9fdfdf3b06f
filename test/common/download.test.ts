// The download client, against servers and proxies that fail in each way.
import { spawnSync } from 'node:child_process';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { download, proxyFor } from '../../src/common/download.js';
import { listen, noWaiting } from './servers.js';

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, '');
});
afterEach(() => vi.unstubAllEnvs());

const FILE = 'abcdefghijklmnopqrstuvwxyz';

async function get(url, options?) {
  let text = '';
  for await (const chunk of download(url, options)) text += Buffer.from(chunk);
  return text;
}

/** Each answer is a status, or the number of bytes after which it breaks off or stalls. Later ones are whole. */
async function flaky(answers, { ranges = true, length = true } = {}) {
  const asked = [];
  const { url } = await listen(({ headers }, response) => {
    const { status, wait, cut, stall } = answers[asked.length] ?? {};
    const from = Number(/\d+/.exec(headers.range)?.[0] ?? 0);
    asked.push(from);
    if (status) return response.writeHead(status, wait ? { 'Retry-After': wait } : {}).end('busy');
    if (stall === 0) return;
    if (cut === 0) return response.destroy();
    const body = FILE.slice(ranges ? from : 0);
    if (length) response.setHeader('Content-Length', body.length);
    if (body !== FILE) response.writeHead(206, { 'Content-Range': `bytes ${from}-25/26` });
    if (cut ?? stall)
      response.write(body.slice(0, cut ?? stall), () => cut && setTimeout(() => response.destroy(), 11));
    else response.end(body);
  });
  return { url, asked };
}

test('a busy server is asked again, later each time or when it says', async () => {
  const waits = noWaiting();
  const { url } = await flaky([{ status: 503 }, { cut: 0 }, { status: 429, wait: 7 }, { status: 502 }]);
  expect(await get(url)).toBe(FILE);
  expect(waits).toEqual([500, 1000, 7000, 4000]);
});

test.each([
  [503, 6],
  [404, 1],
])('a lasting %i is named after %i requests', async (status, requests) => {
  noWaiting();
  const { url, asked } = await flaky(Array(9).fill({ status }));
  await expect(get(url)).rejects.toThrow(`HTTP ${status}`);
  expect(asked).toHaveLength(requests);
});

test.each([
  [{}, [0, 3, 6, 9, 12, 15, 18, 21, 24]],
  [{ length: false }, [0, 3, 6, 9, 12, 15, 18, 21, 24]],
])('a download goes on where it broke off, for as long as bytes arrive: %j', async (server, from) => {
  noWaiting();
  const { url, asked } = await flaky(Array(8).fill({ cut: 3 }), server);
  expect([await get(url), asked]).toEqual([FILE, from]);
});

test('a server without ranges, or one that is busy midway, gives each byte once', async () => {
  noWaiting();
  expect(await get((await flaky([{ cut: 9 }, {}, { cut: 4 }], { ranges: false })).url)).toBe(FILE);
  expect(await get((await flaky([{ cut: 9 }, { status: 503 }])).url)).toBe(FILE);
});

test.each([
  [[{ stall: 5 }], 1, FILE],
  [[{ stall: 0 }], 1, FILE],
  [[{ stall: 0 }], 0, 'it timed out'],
])('a silent server is not waited for: %j', async (answers, retries, result) => {
  noWaiting();
  const { url } = await flaky(answers);
  expect(await get(url, { seconds: 0.1, retries }).catch(({ message }) => message)).toBe(result);
});

test.each([
  [{ HTTPS_PROXY: 'proxy:3128' }, 'http://proxy:3128/'],
  [{ all_proxy: 'https://proxy', HTTP_PROXY: 'other' }, 'https://proxy/'],
  [{ HTTP_PROXY: 'proxy' }, undefined],
  ...['example.com', 'a, .Example.com', '*.example.com', '*', 'cdn.example.com:443'].map((NO_PROXY) => [
    { HTTPS_PROXY: 'proxy', NO_PROXY },
    undefined,
  ]),
  ...['ample.com', 'example.com:80', 'a,,'].map((NO_PROXY) => [{ HTTPS_PROXY: 'proxy', NO_PROXY }, 'http://proxy/']),
])('under %j, the proxy is %s', (variables, proxy) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  expect(proxyFor(new URL('https://cdn.example.com/a'))?.href).toBe(proxy);
});

test("a proxy gets its password, resumes, and is named when it refuses or can't be used", async () => {
  noWaiting();
  const { url } = await flaky([{ cut: 9 }]);
  const seen = [];
  const proxy = await listen((incoming, response) => {
    if (incoming.headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`) return response.writeHead(407).end();
    seen.push(incoming.url);
    request(incoming.url, { headers: incoming.headers }, (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {}),
    ).end();
  });
  vi.stubEnv('HTTP_PROXY', `me:p%40ss@127.0.0.1:${proxy.port}`);
  expect([await get(`${url}/a`), seen]).toEqual([FILE, [`${url}/a`, `${url}/a`]]);
  vi.stubEnv('HTTP_PROXY', proxy.url);
  await expect(get(url)).rejects.toThrow('the proxy answers 407, and wants a name and password');
  proxy.stop();
  await expect(get(url)).rejects.toThrow(`through the proxy 127.0.0.1:${proxy.port}`);
  vi.stubEnv('HTTP_PROXY', `socks5://me:secret@127.0.0.1:${proxy.port}`);
  await expect(get(url)).rejects.toThrow(/^HTTP_PROXY must be an http or https proxy, such as http:..proxy:3128$/);
});

test("a tunnel's refusal and a certificate that nobody signed are named", async (context) => {
  const call = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout -';
  const { stdout: pem, status } = spawnSync('openssl', call.split(' '));
  if (status !== 0) context.skip('it needs openssl');
  const { port } = await listen(() => {}, createServer({ key: pem, cert: pem }));
  const url = `https://127.0.0.1:${port}`;
  await expect(get(url)).rejects.toThrow(/self.signed certificate; NODE_EXTRA_CA_CERTS/);
  const proxy = await listen(() => {});
  proxy.server.on('connect', ({ headers }, socket) => {
    onTestFinished(() => void socket.destroy());
    if (!headers['proxy-authorization']) return socket.on('error', () => {}).end('HTTP/1.1 407 No\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});
  });
  vi.stubEnv('HTTPS_PROXY', `127.0.0.1:${proxy.port}`);
  await expect(get(url)).rejects.toThrow('the proxy answers 407');
  vi.stubEnv('HTTPS_PROXY', `me:pass@127.0.0.1:${proxy.port}`);
  await expect(get(url)).rejects.toThrow(/self.signed certificate/);
});
