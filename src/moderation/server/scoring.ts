// The server's pool of threads, behind a bounded queue.
import type { DetectOptions } from '../../detector/options.js';
import { startDetectorThreads } from '../pool/detector-threads.js';
import type { DetectorSource } from '../pool/files.js';
import { Refusal, type Reply } from './errors.js';
import type { Call } from './respond.js';
import { scaleOf } from './scale.js';

export interface ScoringOptions {
  detector: DetectorSource;
  /** For /analyze. */
  defaults: DetectOptions;
  workers: number;
  /** The requests that may wait, beside one for each worker. */
  queue: number;
}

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
  /** One request, which has several calls if it is a batch. Its work is dropped at the signal. */
  run(calls: Call[], signal: AbortSignal): Promise<Reply[]>;
  close(): Promise<void>;
}

/** Resolves once every thread has opened the detector. */
export async function startScoring({ detector, defaults, workers, queue }: ScoringOptions): Promise<Scoring> {
  const program = new URL('./server-thread.js', import.meta.url);
  const { model, run, close } = await startDetectorThreads<Call[]>(detector, workers, program, defaults);
  let requests = 0;
  const checkRoom = (): void => {
    if (requests >= workers + queue) throw new Refusal(429, 'Too many requests are waiting. Try again in a moment.');
  };
  return {
    describe: () => ({ model, scale: scaleOf(model) ? 'perspective' : 'own', requests }),
    checkRoom,
    close,
    async run(calls, signal) {
      checkRoom();
      requests++;
      try {
        return await run(calls, { size: calls.reduce((sum, { body }) => sum + body.length, 0), signal });
      } finally {
        requests--;
      }
    },
  };
}
