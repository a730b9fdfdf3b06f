// What passes between a pool and its threads. A job takes one turn on a thread, and one more after each pause to ask.
import { OptionError, ToxspanError } from '../../common/errors.js';

export interface ThreadData<Setup> {
  setup: Setup;
  /** From 0. No two living threads of a pool have the same. */
  seat: number;
  /** A flag for each turn that the thread can hold. It is raised when nobody wants the result any more. */
  unwanted: Int32Array;
  /** The slot of the latest turn that it began, which is to blame if it dies. */
  latest: Int32Array;
}

export type Step = { input: unknown; long: boolean } | { answers: unknown[] };

/** `slot` indexes `unwanted`. A thread replies to its turns in order, and to `forget` not at all. Both go in lists. */
export type Order = (Step & { job: number; slot: number }) | { forget: number };

/** An error would lose its class and its code between threads. */
export type Failure = Pick<NodeJS.ErrnoException, 'name' | 'message' | 'stack' | 'code'>;

/** A thread's first reply says whether it has opened its model. */
export type Reply = { output: unknown } | { questions: unknown[] } | { failure: Failure };

export function failed(error: unknown): Reply {
  const { name, message, stack, code }: Failure = error instanceof Error ? error : new Error(String(error));
  return { failure: { name, message, stack, ...(code && { code }) } };
}

export function errorOf(failure: Failure): Error {
  const Kind = { OptionError, ToxspanError }[failure.name] ?? Error;
  return Object.assign(new Kind(failure.message), failure);
}
