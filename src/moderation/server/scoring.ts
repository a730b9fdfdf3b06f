// The server's pool of threads, behind a bounded queue.
import { startThreads } from '../pool/pool.js';
import { Refusal, type Reply } from './errors.js';
import type { Call, Setup, Task } from './respond.js';
import { scaleOf } from './scale.js';

interface Description {
  /** The detector's id. */
  model: string;
  /** What the scores of Perspective's method are on. */
  scale: 'perspective' | 'own';
  /** The requests that are being scored, or waiting. */
  requests: number;
}

export interface Scoring {
  describe(): Description;
  /** Refuses if the queue is full. */
  checkRoom(): void;
  run(call: Call): Promise<Reply>;
  close(): Promise<void>;
}

/** Resolves once every thread has opened the detector. `queue` requests may wait, beside those being scored. */
export async function startScoring(setup: Setup, threads: number, queue: number): Promise<Scoring> {
  // A thread holds one request, so that no other waits behind a long one, or dies with it.
  const pool = startThreads<Task, Reply>('respond', threads, 1);
  const close = (): Promise<void> => pool.close({ force: true });
  const body = new Response(JSON.stringify({ texts: ['Hello.'] })).arrayBuffer();
  const first: Task = { ...setup, route: 'analyze', gzipped: false, body: await body };
  const [{ json }] = await Promise.all(Array.from({ length: threads }, () => pool.run(first))).catch(async (error) => {
    await close();
    throw error;
  });
  const [{ model }] = JSON.parse(json).results;

  let requests = 0;
  const checkRoom = (): void => {
    if (requests >= threads + queue) throw new Refusal(429, 'Too many requests are waiting. Try again in a moment.');
  };
  return {
    describe: () => ({ model, scale: scaleOf(model) ? 'perspective' : 'own', requests }),
    checkRoom,
    close,
    async run(call) {
      checkRoom();
      requests++;
      try {
        return await pool.run({ ...setup, ...call });
      } finally {
        requests--;
      }
    },
  };
}
