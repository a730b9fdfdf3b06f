// Takes shards from the BullMQ queue, and answers them on a pool of threads.
import { ToxspanError } from '../../common/errors.js';
import type { Warn } from '../../datasets/types.js';
import type { SystemChoice } from '../../storage/open.js';
import { modelId } from '../pool/model-id.js';
import { startShardPool } from '../pool/shard-pool.js';
import { announce, connect, queueName, type Server, type ShardJob, servedKey, wantedKeys } from './redis.js';

export interface WorkOptions {
  url: string;
  threads: number;
  /** How long the worker may be silent before its shards go to another. */
  leaseSeconds: number;
  /** Called once shards are being taken. When its promise resolves, those in hand are answered and the work ends. */
  until(ready: { model: string; address: string }): Promise<unknown>;
  onWarning: Warn;
}

const CHECK_MS = 1000;

/** Why this worker can serve none of the running submitters, if that is so. */
async function refusal({ redis }: Server, model: string): Promise<string | undefined> {
  const [latest, own] = await redis.mget(wantedKeys(model));
  if (latest === null || own !== null || latest === model) return undefined;
  return `refused: the running job needs the model ${latest}, but this worker has ${model}`;
}

/** One submitter's mistake must not end a fleet, so a worker that is already running only says that it is refused. */
function watchRefusals(server: Server, model: string, warn: Warn): NodeJS.Timeout {
  let said: string | undefined;
  return setInterval(async () => {
    const reason = await refusal(server, model).catch(() => said);
    if (reason && reason !== said) warn(`${reason}; waiting for another job`);
    said = reason;
  }, CHECK_MS);
}

async function serve(server: Server, own: SystemChoice, options: WorkOptions): Promise<void> {
  const { threads, leaseSeconds, until, onWarning } = options;
  const model = await modelId(own);
  const reason = await refusal(server, model);
  if (reason) throw new ToxspanError(`${reason}; give both the same --accurate, --model and version of toxspan`);
  const heartbeat = await announce(server, [servedKey(model)], model);
  // Even one thread leaves this one free to renew the lease during a long shard.
  const pool = await startShardPool(own, threads, model);
  const worker = new server.bullmq.Worker<ShardJob, string>(
    queueName(model),
    ({ data: { settings, shard } }) =>
      pool.run({
        choice: { ...settings, accurate: own.accurate, model: own.model, backend: own.backend },
        shard,
      }),
    {
      ...server.shared,
      concurrency: threads,
      lockDuration: 1000 * leaseSeconds,
      stalledInterval: 500 * leaseSeconds,
      // A shard outlives many lost machines, but one that kills every worker that takes it fails in the end.
      maxStalledCount: 10,
    },
  );
  worker.on('failed', (_, error) => onWarning(`a shard failed: ${error.message}`));
  let said: string | undefined;
  worker.on('error', ({ message }) => {
    // `connect` reports an outage, once. A lease that ran out during it only means that its shard is done again.
    if (server.redis.status === 'ready' && !server.outages.recent && message !== said) onWarning(message);
    said = message;
  });
  const watch = watchRefusals(server, model, onWarning);
  await until({ model, address: server.address });
  clearInterval(watch);
  clearInterval(heartbeat);
  // Without a server, there is nobody to give the answers to.
  await Promise.race([worker.close(), server.outages.next()]);
  await pool.close();
}

export async function work(choice: SystemChoice, options: WorkOptions): Promise<void> {
  const server = await connect(options.url, options.onWarning);
  try {
    await serve(server, choice, options);
  } finally {
    server.redis.disconnect();
  }
}
