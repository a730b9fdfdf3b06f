// toxspan queue: detect on several machines, through Redis or Valkey.
import { createReadStream, existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { OptionError, ToxspanError } from '../../common/errors.js';
import { withFolderLock } from '../../common/lock.js';
import { note, warn } from '../../display/messages.js';
import { addMarkingOptions, type MarkingFlags, markTexts } from '../marking.js';
import { addTableOptions, examples, wholeNumber } from '../options.js';
import { isFile, writeOutput } from '../output.js';
import { addTextOptions, type ModelFlags, systemChoice } from '../predictor.js';
import { addSomeModelOptions, redisOption } from '../queue-options.js';
import { addRuleOptions } from '../rules.js';

interface QueueFlags extends MarkingFlags, ModelFlags {
  redis: string;
  input: string;
  output: string;
  shardSize: number;
  inFlight: number;
}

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
  const { queueRunner } = await import('../../moderation/queue/submitter.js');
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
}
