// toxspan detect: marks the spans in texts.
import type { Command } from 'commander';
import { OptionError } from '../common/errors.js';
import type { DatasetRow, Rows } from '../datasets/types.js';
import type { Span } from '../spans/types.js';
import { note, warn } from './messages.js';
import { addTableOptions, choice, examples, readOptions, type TableFlags } from './options.js';
import { toTerminal, writeOutput } from './output.js';
import { addModelOptions, type ModelFlags, type Prediction, predictRows } from './predictor.js';

const FORMATS = ['pretty', 'jsonl', 'semeval', 'html'] as const;

interface DetectFlags extends TableFlags, ModelFlags {
  input?: string;
  format: (typeof FORMATS)[number];
  output?: string;
}

type Marked = AsyncGenerator<DatasetRow & { spans: Span[] }>;

async function* marked(predictions: AsyncIterable<Prediction>): Marked {
  for await (const { row, spans } of predictions) yield { ...row, spans, goldSpans: row.goldSpans ?? row.spans };
}

async function* render(rows: Marked, { format, offsets, output }: DetectFlags): AsyncGenerator<string> {
  if (format === 'html') {
    yield* (await import('../report/html.js')).renderPage(rows);
  } else if (format === 'pretty') {
    const { renderPost } = await import('../report/terminal.js');
    const colour = toTerminal(output) && process.stdout.hasColors();
    for await (const { text, spans } of rows) yield renderPost(text, spans, colour);
  } else {
    yield* (await import('../datasets/write.js')).formatDataset(rows, { format, offsets, onWarning: warn });
  }
}

async function run(texts: string[], flags: DetectFlags): Promise<void> {
  if (texts.length > 0 && flags.input !== undefined) throw new OptionError('give either texts or --input, not both');
  const input = flags.input ?? (texts.length === 0 || `${texts}` === '-' ? '-' : undefined);
  const typing = input === '-' && process.stdin.isTTY === true;
  if (typing) note('Type a text a line, and Ctrl-D to end. For other ways, see toxspan detect --help.');
  let rows: Rows = texts.map((text) => ({ text }));
  if (input !== undefined) {
    const { readRows } = await import('./source.js');
    const label = typing || toTerminal(flags.output) ? undefined : 'Detecting';
    rows = readRows(input, { ...readOptions(flags), requireSpans: false }, label);
  } else if (texts.length === 1 && /^\S+\.(csv|tsv|jsonl|txt|conll)$/i.test(texts[0])) {
    warn(`this reads ${texts[0]} as a text; to read the file, use --input`);
  }
  const pieces = render(marked(predictRows(rows, flags, typing)), flags);
  await writeOutput(pieces, flags.output, { rendered: flags.format === 'pretty' });
}

export function addDetect(program: Command): void {
  const command = program
    .command('detect')
    .description('mark the toxic spans in texts')
    .argument('[text...]', 'each is one text; without any, --input or standard input is read')
    .option('--input <file>', 'a text a line, CSV, JSON Lines or CoNLL; a folder; or - for standard input')
    .addOption(choice('--format <format>', 'how to print the results', FORMATS).default('pretty'))
    .option('--output <file>', 'write here, and only when all is done');
  addTableOptions(addModelOptions(command))
    .addHelpText(
      'after',
      examples(
        'toxspan detect "you are an idiot"',
        'toxspan detect --input comments.csv --text-column body --format html --output marked.html',
        'cat comments.txt | toxspan detect --format jsonl',
        'toxspan detect --input tsd_test.csv --assume-toxic --format semeval --output spans-pred.txt',
      ),
    )
    .action(run);
}
