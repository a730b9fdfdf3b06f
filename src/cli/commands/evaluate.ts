// toxspan evaluate: scores a model, or a file of predictions, against gold spans.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { locate, OptionError } from '../../common/errors.js';
import type { DatasetRow } from '../../datasets/types.js';
import { withIdColumn } from '../../display/ids.js';
import { warn } from '../../display/messages.js';
import { type EntityMatch, MATCHES } from '../../metrics/matching.js';
import type { Metric } from '../../metrics/metric.js';
import type { SpanScores } from '../../metrics/spans.js';
import type { Contest } from '../evaluate-report.js';
import { metricOption } from '../metric.js';
import { addTableOptions, choice, examples, idColumnOption, readOptions, type TableFlags } from '../options.js';
import { writeOutput } from '../output.js';
import { refuseOverwriting } from '../overwriting.js';
import {
  addModelOptions,
  addTextOptions,
  MODEL_FLAGS,
  type ModelFlags,
  predictRows,
  repeated,
  systemChoice,
} from '../predictor.js';
import { addRuleOptions, type RuleFlags } from '../rules.js';
import { type SkipFlags, Skipper, skipOption } from '../skipping.js';

interface EvaluateFlags extends TableFlags, ModelFlags, RuleFlags, SkipFlags {
  idColumn?: string;
  predictions?: string;
  against?: string;
  metric?: Metric;
  match?: EntityMatch;
  report?: string;
  log?: string[];
  json?: boolean;
}

const isFolder = (path: string | undefined): path is string =>
  path !== undefined && statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

function checkCall(
  file: string,
  { predictions, against, report, idColumn, model = [], log = [] }: EvaluateFlags,
): void {
  const inputs = [file, predictions, against];
  if (inputs.filter((path) => path === '-').length > 1) throw new OptionError('only one file can be standard input');
  if (report === '' || report === '-') throw new OptionError('--report needs the name of a file');
  if (report === undefined && log.length > 0) throw new OptionError('--log needs --report');
  if (report === undefined && idColumn !== undefined) throw new OptionError('--id-column needs --report');
  refuseOverwriting('--report', report, {
    models: isFolder(against) ? [...model, against] : model,
    inputs: [
      file,
      predictions,
      isFolder(against) ? undefined : against,
      ...log.map((path) => (isFolder(path) ? join(path, 'log.jsonl') : path)),
    ],
  });
}

/** `--backend`, `--threads` and `--assume-toxic` serve both systems. The other model flags are the first one's. */
function contestants(flags: EvaluateFlags): Contest['systems'] {
  const { predictions, against, model, accurate, backend, threads, assumeToxic } = flags;
  const secondIsModel = isFolder(against);
  if ((backend || threads) && predictions !== undefined && !secondIsModel) {
    throw new OptionError(`--${backend ? 'backend' : 'threads'} needs a model, from --model or --against`);
  }
  const own = secondIsModel && !model && !accurate ? { ...flags, backend: undefined, threads: undefined } : flags;
  const first = predictions ?? systemChoice(own);
  if (against === undefined) return [first];
  return [first, secondIsModel ? systemChoice({ model: [against], backend, threads, assumeToxic }) : against];
}

async function* readGold(
  file: string,
  flags: EvaluateFlags,
  skipper: Skipper,
  label: string,
): AsyncGenerator<DatasetRow> {
  let holdsPredictions = false;
  const rows = skipper.summed(skipper.read(file, readOptions(flags), label));
  for await (const row of flags.idColumn === undefined ? rows : withIdColumn(rows, flags.idColumn)) {
    holdsPredictions ||= row.goldSpans !== undefined;
    yield row;
  }
  if (holdsPredictions) warn(`${file} has goldSpans too; to score against those, pass --spans-column goldSpans`);
}

/** In constant memory. */
async function scoreStream(file: string, flags: EvaluateFlags, skipper: Skipper): Promise<SpanScores> {
  const { toSource } = await import('../source.js');
  const { SpanScorer } = await import('../../metrics/spans.js');
  const { pairPredictions } = await import('../../datasets/predictions.js');
  const gold = readGold(file, flags, skipper, 'Scoring');
  const pairs =
    flags.predictions === undefined
      ? predictRows(gold, flags)
      : pairPredictions(toSource(flags.predictions), gold, {
          offsets: flags.offsets,
          onWarning: warn,
          skippedRows: skipper.unread,
        });
  const scorer = new SpanScorer({ match: flags.match });
  for await (const { row, spans } of pairs) {
    locate(row.place ?? file, () => scorer.add({ text: row.text, spans: row.spans ?? [] }, spans));
  }
  return locate(file, () => scorer.result());
}

async function run(file: string, flags: EvaluateFlags): Promise<void> {
  checkCall(file, flags);
  const { renderComparison, renderScores } = await import('../../display/terminal.js');
  const print = (result: object, table: string): Promise<void> =>
    writeOutput([flags.json ? `${JSON.stringify(result)}\n` : table]);
  const { report, log: logs = [], offsets, match, idColumn, ruleFiles } = flags;
  const skipper = new Skipper(flags);
  const contest = {
    file,
    systems: contestants(flags),
    metric: flags.metric ?? (match && ('entityF1' as const)),
    match,
    report,
    logs,
    offsets,
    skippedRows: skipper.unread,
    skipped: skipper.skipped,
    idColumn,
    ruleFiles,
  };
  if (report === undefined && contest.systems.length === 1) {
    const scores = await scoreStream(file, flags, skipper);
    return print(scores, renderScores(scores, contest.metric));
  }
  const { runContest } = await import('../evaluate-report.js');
  const { systems, metric, bootstrap } = await runContest(contest, readGold(file, flags, skipper, 'Reading'));
  const [scores, against] = systems.map((system) => system.scores);
  await print(
    { ...scores, against, bootstrap: bootstrap && { metric, ...bootstrap } },
    bootstrap ? renderComparison(systems, bootstrap, metric) : renderScores(scores, metric),
  );
}

export function addEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description('score a model, or a file of predictions, against gold spans')
    .argument('<file>', 'the gold: CSV, JSON Lines or CoNLL; a folder; or - for standard input')
    .addOption(
      new Option('--predictions <file>', 'submission lines, JSON Lines, CSV or CoNLL, in place of a model').conflicts(
        MODEL_FLAGS.filter((flag) => !['assumeToxic', 'backend', 'threads'].includes(flag)),
      ),
    )
    .option('--against <path>', "a second system to compare with: a file of predictions, or a model's folder")
    .addOption(metricOption('the score that leads, and that --against compares'))
    .addOption(choice('--match <scheme>', 'when an entity is right, as in SemEval-2013 (default: strict)', MATCHES))
    .option('--report <file>', 'also write an HTML page for error analysis')
    .option(
      '--log <file>',
      "a training run's log.jsonl for the report, in place of the models' own; repeatable",
      repeated,
    )
    .addOption(idColumnOption())
    .addOption(skipOption())
    .option('--json', 'print one JSON object');
  addTableOptions(addRuleOptions(addTextOptions(addModelOptions(command))))
    .addHelpText(
      'after',
      examples(
        'toxspan evaluate tsd_test.csv --assume-toxic',
        'toxspan evaluate tsd_test.csv --predictions spans-pred.txt --json',
        'toxspan evaluate test.conll --model runs/entities',
        'toxspan evaluate dev.csv --model runs/new --against runs/old --report report.html',
      ),
    )
    .action(run);
}
