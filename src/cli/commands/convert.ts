// toxspan convert: writes labelled texts in another format.
import type { Command } from 'commander';
import { OptionError } from '../../common/errors.js';
import { withoutGz } from '../../common/gzip.js';
import { formatOfName } from '../../datasets/names.js';
import type { Rows, WriteOptions } from '../../datasets/types.js';
import { warn } from '../../display/messages.js';
import { SCHEMES } from '../../tagging/schemes.js';
import { addTableOptions, choice, examples, readOptions, type TableFlags } from '../options.js';
import { toTerminal, writeOutput } from '../output.js';
import { lossRefuser, nameWithin, readsTwice } from '../overwriting.js';
import { type SkipFlags, Skipper, skipOption } from '../skipping.js';

interface ConvertFlags extends TableFlags, SkipFlags, Pick<WriteOptions, 'scheme'> {
  to?: WriteOptions['format'];
  output?: string;
}

async function run(file: string, flags: ConvertFlags): Promise<void> {
  const { output, to: format = formatOfName(withoutGz(output ?? '')), scheme, offsets } = flags;
  if (!format) throw new OptionError('convert needs --to, or an --output that ends in .csv, .jsonl or .conll');
  if (scheme && format !== 'conll')
    throw new OptionError('--scheme names the tags of --to conll; other formats have none');
  const { formatDataset } = await import('../../datasets/write.js');
  const onLoss = lossRefuser(file, output);
  if (flags.skipInvalid) onLoss?.('the rows that --skip-invalid skips');
  const warned = new Set<string>();
  const warnOnce = (message: string): void => {
    if (!warned.has(message)) warn(message);
    warned.add(message);
  };
  const onWarning = onLoss ?? warnOnce;
  const skipper = new Skipper(flags);
  const except = nameWithin(file, output);
  const reading = { ...readOptions({ annotator: 'all', ...flags }), onWarning, onLoss, except };
  const open = (): Rows => skipper.read(file, reading, toTerminal(output) ? undefined : 'Reading');
  const options = { format, scheme, offsets, onWarning, onBadRow: skipper.onBadRow };
  const pieces = skipper.summed(formatDataset(readsTwice(file) ? open : open(), options));
  const { superseding } = await import('../../datasets/superseding.js');
  await writeOutput(except && output ? superseding(output, pieces, format === 'conll') : pieces, output);
}

export function addConvert(program: Command): void {
  const command = program
    .command('convert')
    .description('write labelled texts in another format')
    .argument('<file>', "CSV, JSON Lines, CoNLL or an annotation tool's export; a folder; or - for standard input")
    .addOption(
      choice('--to <format>', "the format to write, if --output's name does not tell", ['csv', 'jsonl', 'conll']),
    )
    .addOption(choice('--scheme <name>', 'the tags of --to conll; BIO if left out', SCHEMES))
    .option('--output <file>', 'write here, and only when all is done')
    .addOption(skipOption());
  addTableOptions(command)
    .addHelpText(
      'after',
      examples(
        'toxspan convert tsd_train.csv --to conll --scheme BIOES --output train.conll',
        'toxspan convert train.conll --to jsonl --offsets codepoints',
        'toxspan convert label-studio.json --to jsonl --annotator 3',
        'toxspan convert train.jsonl --to conll --tag-names O,B-PER,I-PER',
      ),
    )
    .action(run);
}
