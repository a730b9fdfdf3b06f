// The command itself, on loopback.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { start, toxspan } from '../../cli/run.js';
import { findProgram, need, root, scratchFolder } from '../../support/environment.js';

async function serve(args: string[], env = {}) {
  const release = join(scratchFolder(), 'release');
  const NODE_OPTIONS = `--import ${pathToFileURL(join(root, 'test/moderation/server/faults.mjs'))}`;
  const server = start(['serve', '--port', '0', '--workers', '1', ...args], {
    env: { TOXSPAN_API_KEYS: undefined, NODE_OPTIONS, RELEASE: release, ...env },
  });
  await Promise.race([once(server.child.stdout, 'data'), server.ended]);
  expect(server.printed.stdout, server.printed.stderr).toMatch(/^http:\/\/127\.0\.0\.1:\d+\n$/);
  const url = server.printed.stdout.trim();
  const health = async () => (await fetch(`${url}/health`)).json();
  return {
    ...server,
    url,
    health,
    release: () => writeFileSync(release, ''),
    holding: (count) => expect.poll(async () => (await health()).requests, { timeout: 30_000 }).toBe(count),
    post: (text, signal) =>
      fetch(`${url}/analyze?key=KEY`, { method: 'POST', body: JSON.stringify({ texts: [text] }), signal }),
    /** Sends the start of a request and no more. `answer` is all that comes back before the server hangs up. */
    async send(text) {
      const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
      onTestFinished(() => void socket.destroy());
      let answer = '';
      socket.on('data', (data) => {
        answer += data;
      });
      await new Promise((resolve) => socket.write(text, resolve));
      return { answer: new Promise((resolve) => socket.on('close', () => resolve(answer))) };
    },
  };
}

const USUAL_URL = 'http://127.0.0.1:7421';
const POST = 'POST /analyze?key=KEY HTTP/1.1\r\nHost: 127.0.0.1\r\n';

test("Google's clients and curl run the docs' examples, given only our URL", async (context) => {
  const { PYTHON } = process.env;
  const reason = 'needs curl, and PYTHON set to a Python that has test/requirements.txt';
  need(context, 'clients', Boolean(PYTHON && findProgram('curl')), reason);
  const { url, health } = await serve([], { TOXSPAN_API_KEYS: 'other, KEY' });
  expect(await health()).toMatchObject({ status: 'ok', scale: 'perspective' });
  const blocks = [...readFileSync(join(root, 'docs/server.md'), 'utf8').matchAll(/^```(\w+).*\n([\s\S]*?)^```/gm)];
  const example = (language, path = '/') =>
    blocks.find(([, name, code]) => name === language && code.includes(USUAL_URL + path))[2].replaceAll(USUAL_URL, url);
  const run = async (program, ...args) =>
    (await promisify(execFile)(program, args, { cwd: root, env: { PATH: process.env.PATH } })).stdout;

  const { value } = JSON.parse(await run('sh', '-c', example('sh', '/v1alpha1'))).attributeScores.TOXICITY.summaryScore;
  expect(value).toBeGreaterThan(0.5);
  expect(JSON.parse(await run('sh', '-c', example('sh', '/analyze'))).results).toMatchObject([{ flagged: true }]);
  const python = `${example('python')}
try:
    client.comments().analyze(body={**request, "languages": ["fi"]}).execute()
except discovery.HttpError as error:
    print(error.status_code, error.error_details[0]["errorType"])
batch = client.new_batch_http_request(
    lambda id, answer, error: print(id, error.status_code if error else answer == response))
for id, body in {"long" * 30: request, "empty": {}}.items():
    batch.add(client.comments().analyze(body=body), request_id=id)
batch.execute()`;
  expect(await run(PYTHON, '-c', python)).toBe(
    `${value}\n400 LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE\n${'long'.repeat(30)} True\nempty 400\n`,
  );
  const node = `${example('js')}
    await create({}).comments.analyze({ key: 'wrong', resource }).catch((e) => console.log(e.status, e.message));`;
  expect(await run(process.execPath, '--input-type=module', '-e', node)).toBe(`${value}\n400 API key not valid.\n`);
});

test('shorter requests pass one that would take minutes, which is dropped when its client leaves', async () => {
  const { post, send, health, holding, child, ended } = await serve([]);
  const leave = new AbortController();
  const longest = post('You idiot. '.repeat(30_000), leave.signal).catch(() => 'left');
  await holding(1);
  for (const count of [1, 100]) expect((await post('You idiot. '.repeat(count))).status).toBe(200);
  expect([(await health()).requests, leave.abort(), await longest]).toEqual([1, undefined, 'left']);
  await holding(0);

  const { answer } = await send('GET /health HTTP/1.1\r\nHost: example.org\r\nConnection: close\r\n\r\n');
  expect(await answer).toMatch(/^HTTP\/1.1 403 /);
  child.kill('SIGTERM');
  expect(await ended).toMatchObject({ code: 0, stderr: expect.stringMatching(/^Finishing/) });
});

test('it outlives bad clients, a dead thread and a full queue, logs no comment, and finishes on SIGTERM', async () => {
  const policy = join(scratchFolder(), 'policy.json');
  writeFileSync(policy, '{ "toxicity": 0 }');
  const flags = ['--fast', '--queue', '1', '--timeout', '2', '--policy', policy];
  const { child, ended, printed, post, send, holding, release, url } = await serve(flags, { TOXSPAN_API_KEYS: 'KEY' });
  expect((await (await post('Thank you.')).json()).results).toMatchObject([
    { flagged: true, spans: [{ start: 0, end: 9 }] },
  ]);

  const loose = await fetch(`${url}/analyze?key=KEY`, { method: 'POST', body: '{texts: ["a\u2028b"]}' });
  expect((await loose.json()).results[0].words).toMatchObject([{ start: 0 }, { start: 2 }]);

  // Neither body is ever finished.
  const large = [
    await send(`${POST}Content-Length: 2000000\r\n\r\n`),
    await send(`${POST}Transfer-Encoding: chunked\r\n\r\n100001\r\n${' '.repeat(0x100001)}\r\n`),
  ];
  for (const { answer } of large) expect(await answer).toMatch(/^HTTP\/1.1 413 .*^connection: close\r$/ims);
  expect((await post(' '.repeat(8e6))).status).toBe(413);

  expect((await post('#fault, you idiot')).status).toBe(500);
  expect((await post('#die, you idiot')).status).toBe(500);
  expect((await post('you idiot')).status).toBe(200);

  const accepted = [post('#hold'), post('#hold')];
  await holding(2);
  const refused = await post('you idiot');
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  expect((await refused.json()).error.status).toBe('RESOURCE_EXHAUSTED');

  // The accepted requests wait for longer than the timeout, which goes on while the server stops.
  const slow = await send(POST);
  await holding(2);
  child.kill('SIGTERM');
  await expect.poll(() => printed.stderr, { timeout: 30_000 }).toContain('Finishing');
  const [refusal] = await once(connect(Number(new URL(url).port), '127.0.0.1'), 'error');
  expect(refusal.code).toBe('ECONNREFUSED');
  expect(await slow.answer).toMatch(/^HTTP\/1.1 408 /);
  release();
  expect((await Promise.all(accepted)).map(({ status }) => status)).toEqual([200, 200]);
  expect(await ended).toEqual({
    code: 0,
    stdout: `${url}\n`,
    stderr: expect.stringMatching(
      /^warning: a request failed with TypeError\nwarning: a request failed with Error\nFinishing.*\n$/,
    ),
  });
});

test('a detector of your own gives its own scores, and a slow body times out', async () => {
  const { printed, health, send } = await serve(['--model', 'test/storage/fixtures/detector-2', '--timeout', '1']);
  expect(await health()).toMatchObject({ scale: 'own' });
  const { answer } = await send(`${POST}Content-Length: 100\r\n\r\n{`);
  expect(await answer).toMatch(/^HTTP\/1.1 408 /);
  expect(await health()).toMatchObject({ requests: 0 });
  expect(printed.stderr).toMatch(/^warning: this detector has no map to Perspective's scale.*\n$/);
});

// No detector opens from this folder, so nothing can listen even if the guard fails.
test.each([
  [2, [], 'set TOXSPAN_API_KEYS, or add --without-keys'],
  [1, ['--without-keys'], "examples is not a detector's folder"],
])('beyond loopback, it exits %i with %j', async (code, flags, message) => {
  const args = ['serve', '--host', '0.0.0.0', '--model', 'examples', ...flags];
  const ended = await toxspan(args, { env: { TOXSPAN_API_KEYS: undefined } });
  expect(ended).toEqual({ code, stdout: '', stderr: expect.stringContaining(message) });
});
