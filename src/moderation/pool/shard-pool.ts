// Answers shards on a pool of threads, with any model or ensemble.
import { holdsDetector } from '../../storage/detector-folder.js';
import type { SystemChoice } from '../../storage/open.js';
import { type DetectorSource, shareDetector } from './files.js';
import type { ShardSetup, Task } from './shard-program.js';
import type { Runner } from './shards.js';
import { Threads } from './threads.js';

/** A thread holds its next shard too, so that it never waits for the reader. */
const DEPTH = 2;

export interface ShardPool {
  /** The shard's answers, as JSON. */
  run(task: Task): Promise<string>;
  /** Drops the shards in hand. */
  close(): Promise<void>;
}

/** A back end keeps weights in a memory of its own, so they could not be shared. */
function loneDetector({ accurate, model = [], backend, threads }: SystemChoice): DetectorSource | undefined {
  if (backend || threads) return undefined;
  if (model.length === 0) return accurate ? 'accurate' : 'fast';
  return !accurate && model.length === 1 && holdsDetector(model[0]) ? { folder: model[0] } : undefined;
}

/** Resolves once the threads have opened the model. `model` is the `modelId` that it must have. */
export async function startShardPool(choice: SystemChoice, workers: number, model?: string): Promise<ShardPool> {
  const source = loneDetector(choice);
  const setup: ShardSetup = { choice, model, detector: source && (await shareDetector(source, workers)) };
  const code = new URL('./shard-thread.js', import.meta.url);
  const threads = await Threads.start({ code, setup, depth: DEPTH, workers, seats: workers });
  const closing = new AbortController();
  return {
    run: (task) => threads.run(task, { signal: closing.signal }),
    close() {
      closing.abort();
      return threads.close();
    },
  };
}

export async function poolRunner(choice: SystemChoice, workers: number, shardRows: number): Promise<Runner> {
  const pool = await startShardPool(choice, workers);
  return {
    shardRows,
    // Room for the other threads to run ahead of a slow shard.
    inFlight: 2 * DEPTH * workers,
    async start(shard) {
      const answers = pool.run({ shard });
      // A failure is raised in its turn, when the shard is collected.
      answers.catch(() => {});
      return async () => JSON.parse(await answers);
    },
    close: pool.close,
  };
}
