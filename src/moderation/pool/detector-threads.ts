// A detector on a pool of threads, where short texts never wait for long ones, and long ones are shared out.
import { availableParallelism } from 'node:os';
import { hasTransformer } from '../../detector/format.js';
import { type DetectorSource, readDetector, type SharedDetector, shareDetector } from './files.js';
import type { Program } from './thread.js';
import { Threads } from './threads.js';

export interface DetectorSetup<Own> {
  detector: SharedDetector;
  /** For the program. */
  own: Own;
}

/** A program's own job, or a piece of a long text that only needs the network. */
export type DetectorJob<In> = { call: In } | { piece: string };

export type Question = { pieces: string[] } | { own: unknown };

export interface CallOptions {
  /** About the characters in it. */
  size: number;
  signal?: AbortSignal;
  /** Answers what the program asks. */
  answer?(question: never): unknown;
}

export interface DetectorThreads<In> {
  /** The detector's id. */
  model: string;
  run<Out>(call: In, options: CallOptions): Promise<Out>;
  /** Waits for the calls in hand. */
  close(): Promise<void>;
}

/** The most characters of a short call, which is done in one turn. */
const SHORT = 1000;
/** The fast detector is done with a comment sooner than its thread could be given the next. */
const FAST_DEPTH = 64;

/** Each thread takes memory, and a container may see far more cores than it is allowed to use. */
export const defaultWorkers = (): number => Math.min(4, availableParallelism());

/** `code` is a program that calls `takeDetectorJobs`. */
export async function startDetectorThreads<In>(
  source: DetectorSource,
  workers: number,
  code: Program['code'],
  own?: unknown,
): Promise<DetectorThreads<In>> {
  const seats = workers + 1;
  const read = await readDetector(source);
  const setup: DetectorSetup<unknown> = { detector: shareDetector(read, seats), own };
  const depth = hasTransformer(read.files) ? 1 : FAST_DEPTH;
  const threads = await Threads.start({ code, setup, depth, workers, seats });
  return {
    model: threads.about as string,
    run: (call, { size, signal, answer }) =>
      threads.run(
        { call },
        {
          long: size > SHORT ? size : undefined,
          signal,
          answer: (question: Question, run) =>
            'own' in question
              ? answer?.(question.own as never)
              : Promise.all(question.pieces.map((piece) => run({ piece }))),
        },
      ),
    close: () => threads.close(),
  };
}
