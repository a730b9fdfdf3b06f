// How the program ends: a message and a code for each kind of failure, never a stack trace.
import { constants } from 'node:os';
import { CommanderError } from 'commander';
import { OptionError } from '../common/errors.js';
import { clearLine, note } from '../display/messages.js';

/** Prints the error, and returns the exit code: 2 for a wrong call, 1 for bad input. */
export function report(error: unknown): number {
  // Commander has printed its own message, or the help or version that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (isClosedPipe(error)) return 0;
  const { message, stack } = error instanceof Error ? error : new Error(String(error));
  // The system's messages read like "EACCES: permission denied, open 'out.csv'".
  const plain = message.replace(/^E[A-Z]+: (.+?), \w+(?: '(.*)')?$/s, (_, cause, path) =>
    path ? `${path}: ${cause}` : cause,
  );
  note(`error: ${process.env.TOXSPAN_DEBUG ? stack : plain}`);
  return error instanceof OptionError ? 2 : 1;
}

/** The reader has all it wants, as with `| head`. */
const isClosedPipe = (error: unknown): boolean => (error as NodeJS.ErrnoException | undefined)?.code === 'EPIPE';

let gentleStop: AbortController | undefined;

/** The next interruption aborts the returned signal, and leaves the command to end itself. One more ends it at once. */
export function stopGently(): AbortSignal {
  gentleStop = new AbortController();
  return gentleStop.signal;
}

/** Ends through `process.exit`, whose listeners remove unfinished files. */
export function handleInterruptions(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      if (gentleStop && !gentleStop.signal.aborted) return gentleStop.abort();
      clearLine();
      process.exit(128 + constants.signals[signal]);
    });
  }
  process.stdout.on('error', (error) => process.exit(report(error)));
  // With nobody left to read the messages, the work still goes on.
  process.stderr.on('error', () => {});
}
