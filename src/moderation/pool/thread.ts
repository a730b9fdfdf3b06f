// One worker thread as its pool sees it: the turns that it holds, and its end.
import { Worker } from 'node:worker_threads';
import { errorOf, type Order, type Reply, type Step, type ThreadData } from './turns.js';

export interface Program {
  /** A module that calls `takeJobs`, or the text of one as CommonJS. */
  code: URL | string;
  setup: unknown;
  /** The most short turns that a thread holds at once. */
  depth: number;
}

export interface Held {
  /** The job's number. */
  id: number;
  step?: Step;
}

interface Listener<Turn> {
  onReplies(replies: [Turn, Reply][]): void;
  onExit(error: Error): void;
}

export class Thread<Turn extends Held> {
  /** In the order in which it will reply. */
  readonly held: Turn[] = [];
  /** Gives what the program says of itself, or why it could not start. */
  readonly opened: Promise<unknown>;
  readonly worker: Worker;
  ready = false;
  readonly #unwanted: Int32Array;
  readonly #latest = new Int32Array(new SharedArrayBuffer(4));
  readonly #unsent: Order[] = [];
  #replies = 0;

  constructor({ code, setup, depth }: Program, seat: number, { onReplies, onExit }: Listener<Turn>) {
    this.#unwanted = new Int32Array(new SharedArrayBuffer(4 * depth));
    const workerData: ThreadData<unknown> = { setup, seat, unwanted: this.#unwanted, latest: this.#latest };
    // The caller's flags are for the caller's program: `--input-type`, for one, would break this one.
    const worker = new Worker(code, { eval: typeof code === 'string', workerData, execArgv: [] });
    this.worker = worker;
    let cause: Error | undefined;
    worker.on('error', (error) => {
      cause = error;
    });
    this.opened = new Promise((resolve, reject) => {
      worker.on('message', (replies: Reply[]) => {
        const [reply] = replies;
        if (this.ready) {
          this.#replies += replies.length;
          onReplies(this.held.splice(0, replies.length).map((turn, i) => [turn, replies[i]]));
        } else if ('output' in reply) {
          this.ready = true;
          resolve(reply.output);
        } else if ('failure' in reply) {
          cause = errorOf(reply.failure);
          void worker.terminate();
        }
      });
      worker.on('exit', (status) => {
        const stopped = new Error(`a thread stopped: ${cause?.message ?? `its exit code is ${status}`}`, { cause });
        const error = this.ready ? stopped : (cause ?? stopped);
        onExit(error);
        reject(error);
      });
    });
  }

  #slot(place: number): number {
    return (this.#replies + place) % this.#unwanted.length;
  }

  /** What is ordered in one go shares a message. */
  #send(order: Order): void {
    if (this.#unsent.push(order) === 1) queueMicrotask(() => this.worker.postMessage(this.#unsent.splice(0)));
  }

  /** The turn that it was working on when it died. */
  get last(): Turn | undefined {
    return this.held.find((_, place) => this.#slot(place) === this.#latest[0]) ?? this.held[0];
  }

  give(turn: Turn): void {
    const slot = this.#slot(this.held.length);
    Atomics.store(this.#unwanted, slot, 0);
    this.#send({ ...(turn.step as Step), job: turn.id, slot });
    this.held.push(turn);
  }

  /** If it holds the turn, it gives it up at its next check. It still replies. */
  drop(turn: Turn): void {
    const place = this.held.indexOf(turn);
    if (place >= 0) Atomics.store(this.#unwanted, this.#slot(place), 1);
  }

  /** Frees what a paused job holds. */
  forget(id: number): void {
    this.#send({ forget: id });
  }
}
