// The one pool of threads, under `createDetectorPool`, the server, `detect --workers` and the queue's workers.
import { ToxspanError } from '../../common/errors.js';
import { Lanes, type Waiting } from './lanes.js';
import { type Held, type Program, Thread } from './thread.js';
import { errorOf, type Reply, type Step } from './turns.js';

export interface ThreadOptions extends Program {
  /** The most threads that short jobs hold at once, and the most that long ones do. */
  workers: number;
  /** The threads in all. Long jobs need one more than `workers` if they are not to keep short ones waiting. */
  seats: number;
}

export interface JobOptions {
  /** Its characters, if it is a long job. It gives way to shorter ones, but not for ever. */
  long?: number;
  signal?: AbortSignal;
  /** Answers what the job asks. `run` does a part of the job on any thread. */
  answer?(question: never, run: (input: unknown) => Promise<unknown>): unknown;
}

interface Job extends JobOptions {
  due: number;
  turns: Set<Turn>;
  /** The threads on which it is paused, by the number that each knows it by. */
  homes: Map<number, Thread<Turn>>;
  reject(error: unknown): void;
}

interface Turn extends Waiting<Thread<Turn>>, Held {
  job: Job;
  resolve(result: [Reply, Thread<Turn>]): void;
}

export class Threads {
  /** What the program says of itself. */
  about: unknown;
  readonly #options: ThreadOptions;
  readonly #lanes: Lanes<Turn, Thread<Turn>>;
  readonly #seats: (Thread<Turn> | undefined)[];
  readonly #jobs = new Set<Job>();
  /** One listener a signal, since Node warns of more than ten. */
  readonly #bySignal = new WeakMap<AbortSignal, Set<Job>>();
  #ids = 0;
  #closed: Promise<void> | undefined;
  #onIdle: (() => void) | undefined;

  private constructor(options: ThreadOptions) {
    this.#options = options;
    this.#lanes = new Lanes(options.workers, options.depth);
    this.#seats = Array(options.seats).fill(undefined);
  }

  /** Resolves once every thread has opened its model. */
  static async start(options: ThreadOptions): Promise<Threads> {
    const threads = new Threads(options);
    try {
      threads.#fillSeats();
      [threads.about] = await Promise.all(threads.#seats.map((thread) => thread?.opened));
    } catch (error) {
      await threads.close();
      throw error;
    }
    threads.#holdProcess();
    return threads;
  }

  /** Rejects with the signal's reason, with the job's own error, or because its thread died. */
  run<Out>(input: unknown, options: JobOptions = {}): Promise<Out> {
    return new Promise((resolve, reject) => {
      const { long = 0, signal } = options;
      signal?.throwIfAborted();
      if (this.#closed) throw new ToxspanError('the pool is closed');
      this.#fillSeats();
      const job: Job = {
        long: options.long,
        signal,
        answer: options.answer,
        due: performance.now() + long,
        turns: new Set(),
        homes: new Map(),
        reject,
      };
      if (signal) this.#watch(signal).add(job);
      if (this.#jobs.add(job).size === 1) this.#holdProcess();
      this.#runPart(job, input).then(
        (output) => {
          this.#end(job);
          resolve(output as Out);
        },
        (error) => this.#fail(job, error),
      );
    });
  }

  /** Takes no more jobs, and ends the threads when those in hand are done. */
  close(): Promise<void> {
    this.#closed ??= (async () => {
      await new Promise<void>((resolve) => {
        this.#onIdle = resolve;
        if (this.#jobs.size === 0) resolve();
      });
      await Promise.all(this.#seats.splice(0).map((thread) => thread?.worker.terminate()));
    })();
    return this.#closed;
  }

  /** If the job fails elsewhere, this never settles. */
  async #runPart(job: Job, input: unknown): Promise<unknown> {
    const id = this.#ids++;
    let [reply, home] = await this.#takeTurn(job, id, { input, long: job.long !== undefined });
    while ('questions' in reply && this.#jobs.has(job)) {
      const run = (part: unknown): Promise<unknown> => this.#runPart(job, part);
      const answers = await Promise.all(reply.questions.map((question) => job.answer?.(question as never, run)));
      [reply, home] = await this.#takeTurn(job, id, { answers }, home);
    }
    if ('failure' in reply) throw errorOf(reply.failure);
    return 'output' in reply && reply.output;
  }

  #takeTurn(job: Job, id: number, step: Step, home?: Thread<Turn>): Promise<[Reply, Thread<Turn>]> {
    return new Promise((resolve) => {
      if (!this.#jobs.has(job)) return;
      const turn: Turn = { id, step, job, long: job.long !== undefined, due: job.due, home, resolve };
      job.turns.add(turn);
      this.#lanes.add(turn);
      this.#handOut();
    });
  }

  #handOut(): void {
    const ready = this.#seats.filter((thread): thread is Thread<Turn> => thread?.ready === true);
    for (let next = this.#lanes.next(ready); next; next = this.#lanes.next(ready)) next[1].give(next[0]);
  }

  #onReply(thread: Thread<Turn>, turn: Turn, reply: Reply): void {
    const { id, job } = turn;
    job.turns.delete(turn);
    if (!('questions' in reply)) job.homes.delete(id);
    else if (turn.dropped) thread.forget(id);
    else job.homes.set(id, thread);
    if (!turn.dropped) turn.resolve([reply, thread]);
  }

  #fillSeats(): void {
    for (let seat = this.#seats.indexOf(undefined); seat >= 0; seat = this.#seats.indexOf(undefined)) {
      const own = seat;
      const thread: Thread<Turn> = new Thread(this.#options, own, {
        onReplies: (replies) => {
          for (const [turn, reply] of replies) this.#onReply(thread, turn, reply);
          this.#handOut();
        },
        onExit: (error) => this.#onExit(thread, own, error),
      });
      this.#seats[own] = thread;
      thread.opened.then(
        () => this.#handOut(),
        () => {},
      );
    }
  }

  /** Only the job that was under way fails, with those that were paused there. */
  #onExit(thread: Thread<Turn>, seat: number, error: Error): void {
    if (this.#seats[seat] !== thread) return;
    this.#seats[seat] = undefined;
    // One that could not even start is tried again only by the next job, so that a lasting fault cannot spin.
    if (thread.ready) this.#fillSeats();
    const { held, last } = thread;
    for (const turn of held) if (turn !== last) this.#lanes.add(turn);
    const noneLeft = !this.#seats.some(Boolean);
    for (const job of this.#jobs) {
      if (noneLeft || job === last?.job || [...job.homes.values()].includes(thread)) this.#fail(job, error);
    }
    if (thread.ready) this.#holdProcess();
    this.#handOut();
  }

  #watch(signal: AbortSignal): Set<Job> {
    const known = this.#bySignal.get(signal);
    if (known) return known;
    const jobs = new Set<Job>();
    this.#bySignal.set(signal, jobs);
    signal.addEventListener('abort', () => {
      for (const job of jobs) this.#fail(job, signal.reason);
      this.#handOut();
    });
    return jobs;
  }

  #fail(job: Job, error: unknown): void {
    job.reject(error);
    for (const turn of job.turns) {
      turn.dropped = true;
      turn.step = undefined;
      for (const thread of this.#seats) thread?.drop(turn);
    }
    // After any turn that it holds there, since a thread takes its messages in order.
    for (const [id, thread] of job.homes) thread.forget(id);
    this.#end(job);
  }

  #end(job: Job): void {
    if (job.signal) this.#bySignal.get(job.signal)?.delete(job);
    if (!this.#jobs.delete(job) || this.#jobs.size > 0) return;
    this.#holdProcess();
    this.#onIdle?.();
  }

  /** An idle pool does not keep the process alive. */
  #holdProcess(): void {
    for (const thread of this.#seats) thread?.worker[this.#jobs.size > 0 ? 'ref' : 'unref']();
  }
}
