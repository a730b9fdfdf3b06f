// toxspan queue and toxspan worker: detect on several machines, through Redis or Valkey.
import { once } from 'node:events';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Command, Option } from 'commander';
import { OptionError, ToxspanError } from '../../common/errors.js';
import { withFolderLock } from '../../common/lock.js';
import { note, warn } from '../../display/messages.js';
import { stopGently } from '../exit.js';
import { addMarkingOptions, type MarkingFlags, markTexts } from '../marking.js';
import { addTableOptions, examples, wholeNumber } from '../options.js';
import { isFile, writeOutput } from '../output.js';
import { addModelOptions, addTextOptions, type ModelFlags, systemChoice } from '../predictor.js';
import { addRuleOptions } from '../rules.js';
import { threadCount } from '../threads.js';

interface QueueFlags extends MarkingFlags, ModelFlags {
  redis: string;
  input: string;
  output: string;
  shardSize: number;
  inFlight: number;
}

interface WorkerFlags extends Pick<ModelFlags, 'accurate' | 'model' | 'backend'> {
  redis: string;
  workers: number;
  lease: number;
}

/** Seconds. Node's timers overflow at about 25 days. */
const LONGEST_LEASE = 86_400;

/** Checked before any work is done, since the file is written last. */
function checkOutput(output: string): void {
  if (!output || !isFile(output) || (existsSync(output) && !statSync(output).isFile())) {
    throw new OptionError('--output must name a file, so that a restart can go on from where this run stops');
  }
  if (!existsSync(dirname(output))) throw new ToxspanError(`${dirname(output)}: there is no such folder`);
}

async function submit(flags: QueueFlags): Promise<void> {
  const { redis: url, input, output, shardSize: shardRows, inFlight } = flags;
  checkOutput(output);
  const folder = `${output}.toxspan-shards`;
  if (existsSync(folder)) note(`Going on from the finished shards in ${folder}.`);
  const { queueRunner } = await import('../../moderation/pool/submitter.js');
  await withFolderLock(folder, async () => {
    const runner = await queueRunner(systemChoice(flags), { url, folder, shardRows, inFlight, onWarning: warn });
    try {
      // The long write goes inside the folder, so that what a killed run leaves of it is removed in the end.
      const draft = join(folder, 'output');
      await writeOutput(await markTexts(input, runner, flags, 'Detecting'), draft);
      await writeOutput(createReadStream(draft, 'utf8'), output);
      await rm(folder, { recursive: true });
    } finally {
      await runner.close();
    }
  });
}

async function serve(flags: WorkerFlags): Promise<void> {
  if (flags.lease > LONGEST_LEASE) throw new OptionError(`--lease must be at most ${LONGEST_LEASE} seconds`);
  const { work } = await import('../../moderation/pool/worker.js');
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

/** It has no default, so that texts go only where they were sent; and no parser, whose error would quote a password. */
const redisOption = (): Option =>
  new Option('--redis <url>', 'the Redis or Valkey server, as redis://HOST:6379')
    .env('TOXSPAN_REDIS')
    .makeOptionMandatory();

function addSomeModelOptions(command: Command, wanted: (name: string) => boolean): Command {
  for (const option of addModelOptions(new Command()).options) if (wanted(option.name())) command.addOption(option);
  return command;
}

export function addQueue(program: Command): void {
  const queue = program
    .command('queue')
    .description('mark a file as detect does, with workers on several machines')
    .addOption(redisOption())
    .requiredOption('--input <file>', 'a text a line, CSV, JSON Lines or CoNLL; a folder; or - for standard input')
    .requiredOption('--output <file>', 'write here when all is done; after a stop, the same command goes on')
    .option('--shard-size <rows>', 'the most rows that a worker takes at a time', wholeNumber(1), 1000)
    .option('--in-flight <shards>', 'the most shards on the server at a time', wholeNumber(1), 64);
  addSomeModelOptions(addMarkingOptions(queue, 'jsonl'), (name) => name !== 'backend' && name !== 'threads');
  addTableOptions(addRuleOptions(addTextOptions(queue)))
    .addHelpText('after', examples('toxspan queue --redis redis://HOST:6379 --input dump.csv.gz --output marked.jsonl'))
    .action(submit);

  const worker = program
    .command('worker')
    .description('answer the shards of toxspan queue until stopped')
    .addOption(redisOption())
    .option('--workers <count>', 'run the model on this many threads', threadCount, 1)
    .option('--lease <seconds>', 'if this worker is silent so long, its shards go to another', wholeNumber(1), 30);
  addSomeModelOptions(worker, (name) => ['accurate', 'model', 'backend'].includes(name))
    .addHelpText('after', examples('toxspan worker --redis redis://HOST:6379 --workers 4'))
    .action(serve);
}
