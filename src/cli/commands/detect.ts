// toxspan detect: marks the spans in texts.
import type { Command } from 'commander';
import { OptionError } from '../../common/errors.js';
import { note, warn } from '../../display/messages.js';
import { localRunner, type Runner } from '../../moderation/pool/shards.js';
import { openSystem } from '../../storage/open.js';
import { addMarkingOptions, type MarkingFlags, markTexts } from '../marking.js';
import { addTableOptions, examples } from '../options.js';
import { toTerminal, writeOutput } from '../output.js';
import { addModelOptions, addTextOptions, type ModelFlags, systemChoice } from '../predictor.js';
import { addRuleOptions } from '../rules.js';
import { threadCount } from '../threads.js';

interface DetectFlags extends MarkingFlags, ModelFlags {
  input?: string;
  workers: number;
}

/** Rows at a time: a trained model's batch, and enough of the embedded model's work to pay for a thread's messages. */
const MODEL_ROWS = 32;
const EMBEDDED_ROWS = 256;

async function startRunner(flags: DetectFlags, typing: boolean): Promise<Runner> {
  const choice = systemChoice(flags);
  if (flags.workers === 1 || typing) {
    // A detector gains nothing from batches, and a pipe should get each answer as its line comes.
    return localRunner(
      await openSystem(choice),
      (choice.model || choice.backend || choice.threads) && !typing ? MODEL_ROWS : 1,
    );
  }
  const { poolRunner } = await import('../../moderation/pool/shard-pool.js');
  return poolRunner(choice, flags.workers, choice.model || choice.accurate ? MODEL_ROWS : EMBEDDED_ROWS);
}

async function run(texts: string[], flags: DetectFlags): Promise<void> {
  if (texts.length > 0 && flags.input !== undefined) throw new OptionError('give either texts or --input, not both');
  const input = flags.input ?? (texts.length === 0 || `${texts}` === '-' ? '-' : undefined);
  const typing = input === '-' && process.stdin.isTTY === true;
  if (typing) note('Type a text a line, and Ctrl-D to end. For other ways, see toxspan detect --help.');
  if (texts.length === 1 && /^\S+\.(csv|tsv|jsonl|txt|conll)(\.gz)?$/i.test(texts[0])) {
    warn(`this reads ${texts[0]} as a text; to read the file, use --input`);
  }
  const runner = await startRunner(flags, typing);
  try {
    const label = typing || toTerminal(flags.output) ? undefined : 'Detecting';
    const pieces = await markTexts(input ?? texts, runner, flags, label);
    await writeOutput(pieces, flags.output, { rendered: flags.format === 'pretty' });
  } finally {
    await runner.close();
  }
}

export function addDetect(program: Command): void {
  const command = program
    .command('detect')
    .description('mark the toxic spans in texts')
    .argument('[text...]', 'each is one text; without any, --input or standard input is read')
    .option('--input <file>', 'a text a line, CSV, JSON Lines or CoNLL; a folder; or - for standard input')
    .option('--workers <count>', 'run the model on this many threads; the results stay in order', threadCount, 1)
    .option('--output <file>', 'write here, and only when all is done');
  addTableOptions(addRuleOptions(addTextOptions(addModelOptions(addMarkingOptions(command, 'pretty')))))
    .addHelpText(
      'after',
      examples(
        'toxspan detect "you are an idiot"',
        'toxspan detect --accurate "Women belong in the kitchen."',
        'toxspan detect --input comments.csv --text-column body --output review.html',
        'cat comments.txt | toxspan detect --format jsonl',
        'toxspan detect --input dump.jsonl.gz --workers 4 --skip-invalid --output marked.jsonl.gz',
        'toxspan detect --input tsd_test.csv --assume-toxic --format semeval --output spans-pred.txt',
      ),
    )
    .action(run);
}
