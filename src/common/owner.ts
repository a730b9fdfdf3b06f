// Names this process in the files that it leaves about, so that a later one can tell whether it still runs.
import { randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { sha256 } from './sha256.js';

function attempt(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

/** Where a process id means the same process: containers of one machine each count their own. */
const place = (): string => sha256(hostname() + attempt(() => readlinkSync('/proc/self/ns/pid'))).slice(0, 8);

/** On Linux, the start time tells a process from a later one with its id. Elsewhere both fields are empty. */
function statusOf(pid: number): { state: string; started: string } {
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { state: fields[0], started: fields[19] ?? '' };
}

let own: string | undefined;

/** A part for a file's name, new each time. */
export function ownerTag(): string {
  own ??= `${place()}-${process.pid}-${statusOf(process.pid).started}`;
  return `${own}-${randomUUID().slice(0, 8)}`;
}

/** The id of the tag's process while it runs. It is `unknown` for a tag from another machine or container. */
export function ownerOf(tag: string): number | 'ended' | 'unknown' {
  const [, where, id, started] = /^(\w+)-(\d+)-(\d*)-\w+$/.exec(tag) ?? [];
  if (where !== place()) return 'unknown';
  const pid = Number(id);
  const now = statusOf(pid);
  // A zombie has ended, though its parent has yet to collect it.
  if (now.started) return now.started === started && now.state !== 'Z' ? pid : 'ended';
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return 'ended';
  }
  return pid;
}
