import { once } from 'node:events';
import { get } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';
import { expect, test } from 'vitest';
import { listen } from '../../../src/moderation/server/listen.js';

/** More than the system's buffers take. */
const LARGE = 2 ** 25;

/** The client has the headers, and has not yet read the body. */
async function halfAnswered(timeout: number) {
  const app = new Hono().get('/', (c) => c.body(new Uint8Array(LARGE)));
  const { url, stop } = await listen(app, { address: '127.0.0.1', port: 0, timeout });
  const [response] = await once(get(url), 'response');
  return { response, stop };
}

test('stopping waits for an answer that is being sent', async () => {
  const { response, stop } = await halfAnswered(60);
  const stopped = stop();
  await sleep(600);
  expect((await buffer(response)).length).toBe(LARGE);
  await stopped;
});

test('a client that does not take its answer is dropped', async () => {
  const { response, stop } = await halfAnswered(0.3);
  await stop();
  await expect(buffer(response)).rejects.toThrow('aborted');
});
