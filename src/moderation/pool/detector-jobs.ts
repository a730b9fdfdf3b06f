// A thread's side of a detector's pool. A call is read and decided on one thread. If it is long and the network is a
// transformer, its passages are scored in pieces, on all threads.
import { callsOf } from '../../detector/calls.js';
import type { Logits, Network } from '../../detector/networks/outputs.js';
import type { Word } from '../../detector/reading/word.js';
import { inBatches, oneByOne, type Scorer } from '../../detector/running.js';
import type { DetectorJob, DetectorSetup, Question } from './detector-threads.js';
import { type JobContext, takeJobs } from './jobs.js';
import { openShared } from './open.js';

/** The detector, for one job. */
export interface JobDetector {
  calls: ReturnType<typeof callsOf>;
  languages: readonly string[];
  logitsOf: Scorer;
  /** Asks the job's caller. */
  ask<Answer>(question: unknown): Promise<Answer>;
}

/** A piece ends with the passage that takes it to this many words. */
const PIECE = 60;

/** As JSON, which the pool passes on without reading. A word's link is left out, since it may be as long as the text. */
function piecesOf(passages: readonly (readonly Word[])[]): string[] {
  const pieces: string[] = [];
  let [piece, count]: [Word[][], number] = [[], 0];
  for (const [index, words] of passages.entries()) {
    piece.push(words.map(({ start, end, key, spelling, id, flags }) => ({ start, end, key, spelling, id, flags })));
    count += words.length;
    if (count < PIECE && index < passages.length - 1) continue;
    pieces.push(JSON.stringify(piece));
    [piece, count] = [[], 0];
  }
  return pieces;
}

function sharedOut({ ask }: JobContext): Scorer {
  return inBatches(async (passages) =>
    (await ask<Logits[][]>({ pieces: piecesOf(passages) } satisfies Question)).flat(),
  );
}

function here(network: Network, { checkWanted }: JobContext): Scorer {
  return oneByOne((passages) => {
    checkWanted();
    return network(passages);
  });
}

/** The whole of the program of a detector's thread. `first` loads all that a call needs, so that no user's waits for it. */
export function takeDetectorJobs<In, Own>(
  first: In,
  work: (call: In, detector: JobDetector, own: Own) => Promise<unknown>,
): void {
  void takeJobs(async ({ detector, own }: DetectorSetup<Own>, seat) => {
    const [model, network] = await openShared(detector, seat);
    const { id, languages, transformer } = model;
    const calls = callsOf(model);
    await work(first, { calls, languages, logitsOf: oneByOne(network), ask: () => Promise.reject() }, own);
    return {
      about: id,
      async work(job: DetectorJob<In>, context) {
        context.checkWanted();
        if ('piece' in job) {
          // A view would take all of its buffer along.
          return (await network(JSON.parse(job.piece))).map(({ values, step }) => ({ values: values.slice(), step }));
        }
        const logitsOf = context.long && transformer ? sharedOut(context) : here(network, context);
        return work(job.call, { calls, languages, logitsOf, ask: (own) => context.ask({ own }) }, own);
      },
    };
  });
}
