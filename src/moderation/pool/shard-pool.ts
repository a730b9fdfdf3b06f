// Answers shards on a pool of threads, with any model or ensemble.
import type { SystemChoice } from '../../storage/open.js';
import { loneDetector, readDetector, shareDetector } from './files.js';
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

/** Resolves once the threads have opened the model. `model` is the `modelId` that it must have. */
export async function startShardPool(choice: SystemChoice, workers: number, model?: string): Promise<ShardPool> {
  const source = loneDetector(choice);
  const setup: ShardSetup = { choice, model, detector: source && shareDetector(await readDetector(source), workers) };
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
