// A thread's side of a pool: it opens its model, and then takes its jobs' turns one at a time.
import { setImmediate } from 'node:timers/promises';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { failed, type Order, type Reply, type ThreadData } from './turns.js';

export interface JobContext {
  long: boolean;
  /** Pauses the job until its caller has answered. Meanwhile the thread is free for others. */
  ask<Answer>(question: unknown): Promise<Answer>;
  /** Throws if nobody wants the result any more. */
  checkWanted(): void;
}

export type Work<In> = (input: In, context: JobContext) => Promise<unknown>;

class RunningJob {
  /** The flag of its current turn. */
  slot = 0;
  readonly #asked: { question: unknown; resolve(answer: never): void }[] = [];
  #onQuestion: (() => void) | undefined;
  #done: Promise<Reply> | undefined;

  ask<Answer>(question: unknown): Promise<Answer> {
    this.#onQuestion?.();
    return new Promise((resolve) => this.#asked.push({ question, resolve }));
  }

  start(work: () => Promise<unknown>): Promise<Reply> {
    const asking = this.#nextQuestions();
    this.#done = work().then((output) => ({ output }), failed);
    return Promise.race([this.#done, asking]);
  }

  resume(answers: unknown[]): Promise<Reply> {
    for (const answer of answers) this.#asked.shift()?.resolve(answer as never);
    return Promise.race([this.#done as Promise<Reply>, this.#nextQuestions()]);
  }

  async #nextQuestions(): Promise<Reply> {
    await new Promise<void>((resolve) => {
      this.#onQuestion = resolve;
    });
    // The job's other parts get as far as they can, and may fail it first.
    await setImmediate();
    return { questions: this.#asked.map(({ question }) => question) };
  }
}

/** The whole of a thread's program. `about` is told to the pool once. */
export async function takeJobs<Setup, In>(
  open: (setup: Setup, seat: number) => Promise<{ work: Work<In>; about?: unknown }>,
): Promise<void> {
  const port = parentPort as MessagePort;
  const { setup, seat, unwanted, latest } = workerData as ThreadData<Setup>;
  let work: Work<In>;
  try {
    const opened = await open(setup, seat);
    work = opened.work;
    port.postMessage([{ output: opened.about }]);
  } catch (error) {
    return port.postMessage([failed(error)]);
  }

  const paused = new Map<number, RunningJob>();
  const replies: Reply[] = [];
  async function take(order: Order): Promise<void> {
    if ('forget' in order) return void paused.delete(order.forget);
    const job = paused.get(order.job) ?? new RunningJob();
    paused.delete(order.job);
    job.slot = order.slot;
    latest[0] = order.slot;
    const checkWanted = (): void => {
      if (Atomics.load(unwanted, job.slot)) throw new Error('the job was dropped');
    };
    const reply = await ('answers' in order
      ? job.resume(order.answers)
      : job.start(() => work(order.input as In, { long: order.long, ask: job.ask.bind(job), checkWanted })));
    if ('questions' in reply) paused.set(order.job, job);
    // A message costs as much as a quick job. Half of what it can hold keeps it busy while the pool sends more.
    if (replies.push(reply) >= unwanted.length / 2) port.postMessage(replies.splice(0));
  }
  let previous = Promise.resolve();
  port.on('message', (orders: Order[]) => {
    previous = previous.then(async () => {
      for (const order of orders) await take(order);
      if (replies.length > 0) port.postMessage(replies.splice(0));
    });
  });
}
