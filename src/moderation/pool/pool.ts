// A pool of threads, each with its own copy of the model, and the runner that answers shards on it.
import { Piscina } from 'piscina';
import { OptionError } from '../../common/errors.js';
import { warn } from '../../display/messages.js';
import type { SystemChoice } from '../../storage/open.js';
import type { Runner } from './shards.js';
import type { Reply, Task } from './thread.js';

/** A thread holds its next task too, so that it never waits for the reader. */
const TASKS_A_THREAD = 2;

export interface Pool {
  /** The shard's answers, as JSON. */
  run(task: Task): Promise<string>;
  close(): Promise<void>;
}

/** Threads that run the export of thread.ts with this name. One that dies fails its tasks, and is replaced. */
export function startThreads<In, Out>(name: string, threads: number, tasksAThread: number): Piscina<In, Out> {
  const piscina = new Piscina<In, Out>({
    filename: new URL('./thread.js', import.meta.url).href,
    name,
    minThreads: threads,
    maxThreads: threads,
    concurrentTasksPerWorker: tasksAThread,
    // Otherwise the first task in line goes to the back whenever it finds no free thread.
    stricterFIFO: true,
    // With atomics, an idle thread blocks its event loop, and so its back end's own callbacks.
    atomics: 'disabled',
  });
  // A thread that dies with no task has nobody to fail.
  piscina.on('error', (error) => warn(`a thread stopped with ${error?.code ?? error?.name}`));
  return piscina;
}

/** Resolves once the threads have opened the model. */
export async function startPool(threads: number, first: Omit<Task, 'shard'>): Promise<Pool> {
  const piscina = startThreads<Task, Reply>('default', threads, TASKS_A_THREAD);
  const pool: Pool = {
    async run(task) {
      const reply = await piscina.run(task);
      if ('wrongCall' in reply) throw new OptionError(reply.wrongCall);
      return reply.answers;
    },
    close: () => piscina.close({ force: true }),
  };
  try {
    await Promise.all(Array.from({ length: threads }, () => pool.run({ ...first, shard: [] })));
  } catch (error) {
    await pool.close();
    throw error;
  }
  return pool;
}

export async function poolRunner(choice: SystemChoice, threads: number, shardRows: number): Promise<Runner> {
  const pool = await startPool(threads, { choice });
  return {
    shardRows,
    // Room for the other threads to run ahead of a slow shard.
    inFlight: 2 * TASKS_A_THREAD * threads,
    async start(shard) {
      const answers = pool.run({ choice, shard });
      // A failure is raised in its turn, when the shard is collected.
      answers.catch(() => {});
      return async () => JSON.parse(await answers);
    },
    close: pool.close,
  };
}
