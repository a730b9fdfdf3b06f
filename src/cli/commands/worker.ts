// toxspan worker: answers the shards of toxspan queue.
import { once } from 'node:events';
import type { Command } from 'commander';
import { OptionError } from '../../common/errors.js';
import { note, warn } from '../../display/messages.js';
import { stopGently } from '../exit.js';
import { examples, wholeNumber } from '../options.js';
import { type ModelFlags, systemChoice } from '../predictor.js';
import { addSomeModelOptions, redisOption } from '../queue-options.js';
import { threadCount } from '../threads.js';

interface WorkerFlags extends Pick<ModelFlags, 'accurate' | 'model' | 'backend'> {
  redis: string;
  workers: number;
  lease: number;
}

/** Seconds. Node's timers overflow at about 25 days. */
const LONGEST_LEASE = 86_400;

async function run(flags: WorkerFlags): Promise<void> {
  if (flags.lease > LONGEST_LEASE) throw new OptionError(`--lease must be at most ${LONGEST_LEASE} seconds`);
  const { work } = await import('../../moderation/queue/worker.js');
  await work(systemChoice(flags), {
    url: flags.redis,
    threads: flags.workers,
    leaseSeconds: flags.lease,
    onWarning: warn,
    async until({ model, address }) {
      const stop = stopGently();
      note(`Taking shards from ${address} for the model ${model}. Ctrl-C stops.`);
      await once(stop, 'abort');
      note('Finishing the shards in hand. Ctrl-C again stops at once.');
    },
  });
  // A BullMQ worker that is closed while its server is down goes on trying to reconnect.
  process.exit(0);
}

export function addWorker(program: Command): void {
  const command = program
    .command('worker')
    .description('answer the shards of toxspan queue until stopped')
    .addOption(redisOption())
    .option('--workers <count>', 'run the model on this many threads', threadCount, 1)
    .option('--lease <seconds>', 'if this worker is silent so long, its shards go to another', wholeNumber(1), 30);
  addSomeModelOptions(command, (name) => ['accurate', 'model', 'backend'].includes(name))
    .addHelpText('after', examples('toxspan worker --redis redis://HOST:6379 --workers 4'))
    .action(run);
}
