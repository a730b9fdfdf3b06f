// Answers shards through a BullMQ queue, and keeps the answers on disk so that a restart repeats no work.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { writeFileAtomic } from '../../common/atomic.js';
import { ToxspanError } from '../../common/errors.js';
import { sha256 } from '../../common/sha256.js';
import type { Warn } from '../../datasets/types.js';
import type { SystemChoice } from '../../storage/open.js';
import { modelId } from '../pool/model-id.js';
import type { Runner } from '../pool/shards.js';
import { announce, connect, queueName, type ShardJob, servedKey, wantedKeys } from './redis.js';

export interface SubmitOptions extends Pick<Runner, 'shardRows' | 'inFlight'> {
  url: string;
  /** An existing folder, which gets a file for each answered shard. */
  folder: string;
  onWarning: Warn;
}

const POLL_MS = 50;
const PATIENCE_MS = 5000;

/** Shards that no submitter came back for are dropped at this age, in seconds. */
const KEEP = { age: 24 * 60 * 60 };

export async function queueRunner(choice: SystemChoice, options: SubmitOptions): Promise<Runner> {
  const { url, folder, shardRows, inFlight, onWarning } = options;
  const { accurate: _accurate, model: _folders, backend: _backend, ...settings } = choice;
  const model = await modelId(choice);
  const server = await connect(url, onWarning);
  const { bullmq, redis, shared, address, outages } = server;
  const queue = new bullmq.Queue<ShardJob, string>(queueName(model), {
    ...shared,
    // Events carry a copy of each answer, and nothing reads them.
    streams: { events: { maxLen: 1 } },
    defaultJobOptions: { attempts: 3, backoff: 500, removeOnComplete: KEEP, removeOnFail: KEEP },
  });
  // `connect` reports an outage, and a command that fails rejects.
  queue.on('error', () => {});
  let heartbeat: NodeJS.Timeout | undefined;
  const close = async (): Promise<void> => {
    clearInterval(heartbeat);
    await queue.close();
    redis.disconnect();
  };

  /** Adding is safe to repeat: BullMQ ignores an id that it has. */
  const add = (jobId: string, data: ShardJob): Promise<unknown> => queue.add('shard', data, { jobId });

  async function waitFor(id: string, data: ShardJob): Promise<string> {
    let warnAt = performance.now() + PATIENCE_MS;
    for (; ; await setTimeout(POLL_MS)) {
      const state = await queue.getJobState(id);
      if (state === 'completed' || state === 'failed' || state === 'unknown') {
        const job = await queue.getJob(id);
        // The server restarted empty, or another submitter took the same shard's answer.
        if (!job) await add(id, data);
        else if (typeof job.returnvalue === 'string') return job.returnvalue;
        else if (state === 'failed') {
          await queue.remove(id);
          throw new ToxspanError(`the workers could not finish a shard: ${job.failedReason}`);
        }
      } else if (performance.now() > warnAt && !(await redis.exists(servedKey(model))) && !outages.recent) {
        onWarning(`no worker at ${address} has the model ${model}; waiting for toxspan worker to start`);
        warnAt = Number.POSITIVE_INFINITY;
      }
    }
  }

  try {
    heartbeat = await announce(server, wantedKeys(model), model);
    // What failed in an earlier run gets new attempts.
    await queue.clean(0, 0, 'failed');
  } catch (error) {
    await close();
    throw error;
  }
  return {
    shardRows,
    inFlight,
    async start(shard) {
      const data = { settings, shard };
      // Named by content, so that an answer is never reused after the input, a setting or the model has changed.
      const id = `shard-${sha256(JSON.stringify([model, data]))}`;
      const path = join(folder, `${id}.json`);
      if (!existsSync(path)) await add(id, data);
      return async () => {
        if (!existsSync(path)) await writeFileAtomic(path, await waitFor(id, data));
        await queue.remove(id);
        return JSON.parse(await readFile(path, 'utf8'));
      };
    },
    close,
  };
}
