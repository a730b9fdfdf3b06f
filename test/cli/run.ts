// Runs the command line from source, in a process of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { root } from '../support/environment.js';

/** Node's arguments. test/support/command.ts makes the bundle. */
export const sourceCommand = [process.env.TOXSPAN_COMMAND];

/** The running process, what it has printed so far, and a promise of how it ends. Its standard input is left open. */
export function start(args: string[], { cwd = root, env = {} } = {}) {
  const child = spawn(process.execPath, [...sourceCommand, ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      printed[name] += text;
    });
  }
  child.stdin.on('error', () => {});
  return { child, printed, ended: once(child, 'close').then(([code]) => ({ code, ...printed })) };
}

export function toxspan(args: string[], { input = '' as string | Buffer, cwd = root, env = {} } = {}) {
  const { child, ended } = start(args, { cwd, env });
  child.stdin.end(input);
  return ended;
}
