// toxspan evaluate: scores a model, or a file of predictions, against gold spans.
import { type Command, Option } from 'commander';
import { locate, OptionError } from '../common/errors.js';
import { warn } from './messages.js';
import { addTableOptions, examples, readOptions, type TableFlags } from './options.js';
import { writeOutput } from './output.js';
import { addModelOptions, type ModelFlags, predictRows } from './predictor.js';

interface EvaluateFlags extends TableFlags, ModelFlags {
  predictions?: string;
  json?: boolean;
}

async function run(file: string, flags: EvaluateFlags): Promise<void> {
  if (file === '-' && flags.predictions === '-') throw new OptionError('only one file can be standard input');
  const { readRows, toSource } = await import('./source.js');
  const { SpanScorer } = await import('../metrics/spans.js');
  const { pairPredictions } = await import('../datasets/predictions.js');
  const { renderScores } = await import('../report/terminal.js');
  const gold = readRows(file, readOptions(flags), 'Scoring');
  const pairs =
    flags.predictions === undefined
      ? predictRows(gold, flags)
      : pairPredictions(toSource(flags.predictions), gold, { offsets: flags.offsets, onWarning: warn });
  const scorer = new SpanScorer();
  let holdsPredictions = false;
  for await (const { row, spans } of pairs) {
    holdsPredictions ||= row.goldSpans !== undefined;
    locate(row.place ?? file, () => scorer.add({ text: row.text, spans: row.spans ?? [] }, spans));
  }
  if (holdsPredictions) warn(`${file} has goldSpans too; to score against those, pass --spans-column goldSpans`);
  const scores = locate(file, () => scorer.result());
  await writeOutput([flags.json ? `${JSON.stringify(scores)}\n` : renderScores(scores)]);
}

export function addEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description('score a model, or a file of predictions, against gold spans')
    .argument('<file>', 'the gold: CSV, JSON Lines or CoNLL; a folder; or - for standard input')
    .addOption(
      new Option('--predictions <file>', 'submission lines, JSON Lines, CSV or CoNLL, in place of a model').conflicts([
        'model',
        'backend',
        'threshold',
      ]),
    )
    .option('--json', 'print one JSON object');
  addTableOptions(addModelOptions(command))
    .addHelpText(
      'after',
      examples(
        'toxspan evaluate tsd_test.csv --assume-toxic',
        'toxspan evaluate tsd_test.csv --predictions spans-pred.txt --json',
        'toxspan evaluate test.conll --model runs/entities',
      ),
    )
    .action(run);
}
