import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createServer as createTlsServer } from 'node:tls';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadAccurate } from '../../../src/accurate.js';
import { OptionError } from '../../../src/common/errors.js';
import { modelId } from '../../../src/moderation/pool/model-id.js';
import { connect, PREFIX, queueName, wantedKeys } from '../../../src/moderation/queue/redis.js';
import { openSystem } from '../../../src/storage/open.js';
import { start, toxspan } from '../../cli/run.js';
import { scratchFolder } from '../../support/environment.js';
import { LINEAR, makePosts, marked, toLines } from '../pool/posts.js';
import { freePort, startRedis } from './redis.js';

const until = (check) => vi.waitUntil(check, { timeout: 100_000, interval: 10 });

/** A server, a file of posts, and the two commands pointed at them. */
async function setUp(context, posts) {
  const server = await startRedis(context);
  const folder = scratchFolder();
  const [input, output] = ['in.jsonl', 'out.jsonl'].map((name) => join(folder, name));
  const shards = `${output}.toxspan-shards`;
  writeFileSync(input, toLines(posts));
  const key = async (name, choice = {}) => `${PREFIX}:${queueName(await modelId(choice))}:${name}`;
  return {
    ...server,
    folder,
    input,
    key,
    submit: (...args) => start(['queue', '--redis', server.url, '--input', input, '--output', output, ...args]),
    worker: (...args) => start(['worker', '--lease', '1', ...args], { env: { TOXSPAN_REDIS: server.url } }),
    finished: () => (existsSync(shards) ? readdirSync(shards).filter((name) => name.startsWith('shard-')).length : 0),
    result: () => readFileSync(output, 'utf8'),
  };
}

async function kill({ child, ended }) {
  child.kill('SIGKILL');
  await ended;
}

function copyOfLinear() {
  const folder = scratchFolder();
  cpSync(LINEAR, folder, { recursive: true });
  return folder;
}

test('loses and repeats no row when a worker is killed mid-shard, and then the submitter', async (context) => {
  const posts = makePosts(800, 10);
  const { client, key, submit, worker, finished, result, folder } = await setUp(context, posts);
  const args = ['--shard-size', '20', '--in-flight', '8'];
  const active = await key('active');
  const first = submit(...args);
  const doomed = worker();
  await until(() => finished() >= 3);
  // Frozen for a look, so that the kill surely comes while it holds a shard.
  await until(async () => {
    doomed.child.kill('SIGSTOP');
    if ((await client.llen(active)) > 0 && (await client.llen(await key('wait'))) > 0) return true;
    doomed.child.kill('SIGCONT');
    return false;
  });
  await kill(doomed);
  await kill(first);
  expect(await client.llen(active)).toBe(1);
  expect((await client.keys(await key(`shard-${'?'.repeat(64)}`))).length).toBeLessThanOrEqual(8);
  const kept = finished();
  const added = Number(await client.get(await key('id')));

  const relief = worker('--workers', '2');
  expect(await submit(...args).ended).toMatchObject({ code: 0, stdout: '' });
  expect(result()).toBe(marked(posts));
  // The 40 shards, less those that the first run had finished.
  expect(Number(await client.get(await key('id'))) - added).toBe(40 - kept);
  expect(await client.keys(await key(`shard-${'?'.repeat(64)}`))).toEqual([]);
  expect(readdirSync(folder)).toEqual(['in.jsonl', 'out.jsonl']);
  relief.child.kill('SIGTERM');
  expect((await relief.ended).code).toBe(0);
});

test('refuses a worker with another model, and finishes on one with a copy of the right one', async (context) => {
  const posts = makePosts(100);
  const { client, key, submit, worker, result } = await setUp(context, posts);
  const choice = { model: [LINEAR], threshold: 0.3 };
  const early = worker();
  await until(() => early.printed.stderr.includes('Taking shards'));
  const job = submit('--model', LINEAR, '--threshold', '0.3', '--shard-size', '25');
  const waiting = await key('wait', choice);
  await until(async () => (await client.llen(waiting)) === 4);

  const refusal = `refused: the running job needs the model ${await modelId(choice)}, but this worker has ${await modelId({})}`;
  expect(await worker().ended).toMatchObject({ code: 1, stderr: expect.stringContaining(`error: ${refusal}`) });
  await until(() => early.printed.stderr.includes(`warning: ${refusal}`));
  expect(await client.llen(waiting)).toBe(4);

  worker('--model', copyOfLinear());
  expect((await job.ended).code).toBe(0);
  expect(result()).toBe(marked(posts, await (await openSystem(choice)).predict(posts)));
});

test('--accurate has a queue of its own, and its verdicts come back', async (context) => {
  const posts = makePosts(5);
  const { client, key, submit, worker, result } = await setUp(context, posts);
  const job = submit('--accurate', '--threshold', '0.3');
  const waiting = await key('wait', { accurate: true });
  await until(async () => (await client.llen(waiting)) === 1);
  worker('--accurate');
  expect((await job.ended).code).toBe(0);
  expect(result()).toBe(marked(posts, { threshold: 0.3 }, await loadAccurate()));
});

test('outlives a server that restarts empty, and reuses no answer for a row that has changed', async (context) => {
  const posts = makePosts(60);
  const { client, key, stop, launch, submit, worker, finished, result, input, address } = await setUp(context, posts);
  appendFileSync(input, '{"text": 7}\n');
  const job = submit('--shard-size', '10');
  await until(async () => (await client.llen(await key('wait'))) === 6);
  await stop();
  await until(() => job.printed.stderr.includes(`lost the connection to ${address};`));
  await launch();
  worker();
  const { code, stderr } = await job.ended;
  expect([code, finished()]).toEqual([1, 6]);
  expect(stderr).toContain('line 61: the text must be a string');
  expect(stderr).not.toContain('sesame');

  posts[0].text = 'well, you idiot';
  writeFileSync(input, `${toLines(posts)}{"text": 7}\n`);
  expect((await submit('--shard-size', '10', '--skip-invalid').ended).code).toBe(0);
  expect(result()).toBe(marked(posts));
});

test.for([
  // Its primary is a socket of ours that never answers.
  [
    'is read-only',
    ({ client }, port) => client.replicaof('127.0.0.1', port),
    ({ client }) => client.replicaof('NO', 'ONE'),
  ],
  [
    'is out of memory',
    ({ client }) => client.config('SET', 'maxmemory', 1),
    ({ client }) => client.config('SET', 'maxmemory', 0),
  ],
  ['has not answered', ({ signal }) => signal('SIGSTOP'), ({ signal }) => signal('SIGCONT')],
])('waits for a server that %s, says so once, and loses no row', async ([trouble, begin, end], context) => {
  const posts = makePosts(400);
  const server = await setUp(context, posts);
  const { submit, worker, finished, result, address } = server;
  const primary = createServer((socket) => socket.on('error', () => {})).listen(0, '127.0.0.1');
  onTestFinished(() => void primary.close());
  const helper = worker();
  await until(() => helper.printed.stderr.includes('Taking shards'));
  const job = submit('--shard-size', '10', '--in-flight', '2');
  await until(() => finished() >= 2);
  await begin(server, primary.address().port);
  await until(() => [job, helper].every(({ printed }) => printed.stderr.includes('warning')));
  await sleep(500);
  await end(server);
  expect((await job.ended).code).toBe(0);
  expect(result()).toBe(marked(posts));
  for (const { printed } of [job, helper])
    expect(printed.stderr.match(/^warning: .*/gm)).toEqual([expect.stringContaining(`${address} ${trouble}`)]);
});

test('a worker refuses a job of another release, with the same model', async (context) => {
  const { client, worker } = await setUp(context, []);
  const model = await modelId({});
  const released = model.replace(/toxspan .*/, 'toxspan 0.1.0');
  await client.set(wantedKeys(released)[0], released);
  const refusal = `needs the model ${released}, but this worker has ${model}`;
  expect(await worker().ended).toMatchObject({ code: 1, stderr: expect.stringContaining(refusal) });
});

test('a worker that is told to stop answers the shard in hand first', async (context) => {
  const posts = makePosts(1, 10_000);
  const { client, key, submit, worker, result } = await setUp(context, posts);
  const active = await key('active');
  const only = worker();
  await until(() => only.printed.stderr.includes('Taking shards'));
  const job = submit();
  await until(async () => job.child.exitCode !== null || (await client.llen(active)) > 0);
  only.child.kill('SIGINT');
  expect([(await only.ended).code, (await job.ended).code]).toEqual([0, 0]);
  expect(result()).toBe(marked(posts));
});

test('reports a shard that keeps failing, and a worker can stop without its server', async (context) => {
  const { submit, worker, folder, stop, input } = await setUp(context, makePosts(10));
  const copy = copyOfLinear();
  const stale = worker('--model', copy);
  await until(() => stale.printed.stderr.includes('Taking shards'));
  appendFileSync(join(copy, 'toxspan.json'), ' ');
  const { code, stderr } = await submit('--model', LINEAR, '--threshold', '0.3').ended;
  expect([code, readdirSync(folder)]).toEqual([1, ['in.jsonl']]);
  expect(stderr.replaceAll(input, 'IN')).toMatch(
    /IN.*line 1 to IN.*line 10: .*finish a shard: the model's files have changed/,
  );
  await stop();
  await until(() => stale.printed.stderr.includes('lost the connection'));
  stale.child.kill('SIGTERM');
  expect((await stale.ended).code).toBe(0);
});

test('runs where CLIENT and INFO are forbidden, and still says when there is no worker', async (context) => {
  const posts = makePosts(20);
  const { client, submit, worker, result } = await setUp(context, posts);
  await client.acl('SETUSER', 'default', '-@dangerous', '-client');
  const job = submit();
  await until(() => job.child.exitCode !== null || job.printed.stderr.includes('no worker at'));
  expect(await submit().ended).toMatchObject({ code: 2, stderr: expect.stringContaining('in use by another run') });
  worker();
  expect((await job.ended).code).toBe(0);
  expect(result()).toBe(marked(posts));
});

test("a model's identity is its content", async () => {
  const model = ['test/storage/fixtures/detector-2'];
  expect(await modelId({ model })).toBe(await modelId({ model, backend: 'plain' }));
  const copy = copyOfLinear();
  writeFileSync(join(copy, 'notes.txt'), 'mine');
  expect(await modelId({ model: [copy] })).toBe(await modelId({ model: [LINEAR] }));
  appendFileSync(join(copy, 'weights.safetensors'), ' ');
  expect(await modelId({ model: [copy] })).not.toBe(await modelId({ model: [LINEAR] }));
});

describe('connecting', () => {
  test('names a wrong password or database and a stopped server, and never the password', async (context) => {
    const { url, address, stop } = await startRedis(context);
    const { message } = await connect(url.replace('open', 'shut'), () => {}).catch((error) => error);
    expect(message).toContain(`cannot connect to ${address}: WRONGPASS`);
    expect(message).not.toContain('sesame');
    await expect(connect(`${url}/99`, () => {})).rejects.toThrow('DB index is out of range');
    await stop();
    const { code, stderr } = await toxspan(['worker', '--redis', url], { env: { TOXSPAN_DEBUG: '1' } });
    expect([code, stderr]).toEqual([1, expect.stringContaining(`cannot connect to ${address}: connect ECONNREFUSED`)]);
    expect(stderr).not.toContain('sesame');
  });

  test('refuses a cluster by name', async (context) => {
    const { url } = await startRedis(context, '--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`);
    await expect(connect(url, () => {})).rejects.toThrow('it is a cluster');
  });

  test("sends the host's name over TLS, and never an address", async () => {
    const names = [];
    const SNICallback = (name, done) => done(names.push(name) && new Error('no certificate'));
    const server = createTlsServer({ SNICallback }).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    for (const host of ['127.0.0.1', 'localhost']) {
      await expect(connect(`rediss://${host}:${server.address().port}`, () => {})).rejects.toThrow('cannot connect');
    }
    expect(names).toEqual(['localhost']);
  });

  test('gives up on a server that never answers, and refuses a mistyped URL without quoting it', async () => {
    const silent = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void silent.close());
    await once(silent, 'listening');
    const host = `127.0.0.1:${silent.address().port}`;
    for (const url of [host, `http://:sesame@${host}`, `redis://${host}/sesame`, `redis://${host}?password=sesame`]) {
      const error = await connect(url, () => {}).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(OptionError);
      expect(error.message).not.toContain('sesame');
    }
    const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(AbortSignal.timeout(200));
    onTestFinished(() => timeout.mockRestore());
    await expect(connect(`redis://${host}`, () => {})).rejects.toThrow('no answer in 5 seconds');
    expect(timeout).toHaveBeenLastCalledWith(5000);
  });
});
