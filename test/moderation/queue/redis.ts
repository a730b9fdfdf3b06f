// A Redis or Valkey server of the test's own, on a free loopback port.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import { redisServer, scratchFolder } from '../../support/environment.js';

export const PASSWORD = 'open/sesame';

export async function freePort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  return port;
}

/** It keeps nothing on disk, so `stop` and `launch` bring it back empty. */
export async function startRedis(context, ...more: string[]) {
  const program = redisServer(context);
  const port = await freePort();
  const args = ['--bind', '127.0.0.1', '--port', `${port}`, '--save', '', '--requirepass', PASSWORD, ...more];
  const cwd = scratchFolder();
  let server: ChildProcess;
  const launch = () =>
    new Promise((resolve, reject) => {
      let log = '';
      server = spawn(program, args, { cwd });
      server.on('close', () => reject(new Error(`the server ended: ${log}`)));
      server.stdout.on('data', (text) => {
        log += text;
        if (log.includes('Ready to accept connections')) resolve(undefined);
      });
    });
  const stop = () => server.kill('SIGKILL') && once(server, 'close');
  onTestFinished(() => void server.kill('SIGKILL'));
  await launch();
  const url = `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`;
  const client = new Redis(url).on('error', () => {});
  onTestFinished(() => client.disconnect());
  return { url, address: `redis://127.0.0.1:${port}`, client, stop, launch, signal: (name) => server.kill(name) };
}
