// The built server, in a process of its own, for the suites that load it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { ATTRIBUTE_NAMES } from '../src/moderation/server/request.js';
import { Unavailable } from './harness.js';

export const built = (name: string): URL => new URL(`../dist/${name}.js`, import.meta.url);
if (!existsSync(built('cli'))) throw new Unavailable('needs npm run build');

const requestedAttributes = Object.fromEntries([...ATTRIBUTE_NAMES.keys()].map((name) => [name, {}]));

/** A request to Perspective's method, for every attribute. */
export const bodyOf = (text: string): string =>
  JSON.stringify({ comment: { text }, requestedAttributes, languages: ['en'] });

export interface BuiltServer {
  url: string;
  pid?: number;
  health(): Promise<{ requests: number }>;
  stop(): void;
}

export async function startBuiltServer(flags: string[]): Promise<BuiltServer> {
  const child = spawn(process.execPath, [fileURLToPath(built('cli')), 'serve', '--port', '0', ...flags], {
    env: { ...process.env, TOXSPAN_API_KEYS: undefined },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  process.once('exit', () => child.kill());
  const url = `${(await once(child.stdout, 'data'))[0]}`.trim();
  return { url, pid: child.pid, health: async () => (await fetch(`${url}/health`)).json(), stop: () => child.kill() };
}
