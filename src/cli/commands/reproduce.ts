// toxspan reproduce: the paper's tables, or a grid of the user's own.
import { basename, join } from 'node:path';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { BACKEND_NAMES, type BackendName } from '../../backends/load.js';
import { writeFolderAtomic } from '../../common/atomic.js';
import { encodeJson } from '../../common/bytes.js';
import { locate, OptionError, ToxspanError } from '../../common/errors.js';
import { note, warn } from '../../display/messages.js';
import type { Metric } from '../../metrics/metric.js';
import { PRESET_NAMES, type PresetName, preset as presetConfig } from '../../pipeline/presets.js';
import type { Grid } from '../../research/experiments/grid.js';
import { GRID_NAMES, namedGrid, SCALES } from '../../research/experiments/grids.js';
import { metricOption } from '../metric.js';
import { addTableOptions, choice, examples, readOptions, type TableFlags } from '../options.js';
import { writeOutput } from '../output.js';
import { threadsOption } from '../threads.js';
import { showTraining } from '../train-progress.js';
import { addDataOptions, type DataFlags, openData } from './data.js';

type GridName = (typeof GRID_NAMES)[number];

interface ReproduceFlags extends DataFlags, TableFlags {
  grid?: string;
  preset?: PresetName[];
  train?: string;
  dev?: string;
  test?: string;
  metric?: Metric;
  threads?: number;
  scale: (typeof SCALES)[number];
  seeds?: number[];
  only?: string[];
  vectors?: string;
  trialOnly?: boolean;
  tablesOnly?: boolean;
  printGrid?: boolean;
  out: string;
  results?: string;
  backend?: BackendName;
}

const MAX_SEEDS = 1000;

function seeds(value: string): number[] {
  return value.split(',').flatMap((part) => {
    const [, first, last = first] = /^\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?$/.exec(part) ?? [];
    const length = Number(last) - Number(first) + 1;
    if (length >= 1 && length <= MAX_SEEDS) return Array.from({ length }, (_, i) => Number(first) + i);
    throw new InvalidArgumentError(`It must be like 3, 1-5 or 1,4,7, with at most ${MAX_SEEDS} in a range.`);
  });
}

/** The flags that say what a grid's `data` says. */
function dataFlags(flags: ReproduceFlags): object | undefined {
  const { onWarning: _, ...reading } = readOptions(flags);
  const { train, dev, test } = flags;
  const given = Object.entries({ train, dev, test, ...reading }).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

const presetsOf = ({ preset, train }: ReproduceFlags): PresetName[] | undefined =>
  preset ?? (train === undefined ? undefined : ['linear']);

async function writtenGrid(name: GridName | undefined, flags: ReproduceFlags): Promise<Partial<Grid>> {
  const { grid: path, scale, vectors } = flags;
  const presets = presetsOf(flags);
  if (name && path) throw new OptionError('give either the name of a grid or --grid, not both');
  if (name && presets) {
    throw new OptionError(`the grid ${name} has its own runs and data; with --train or --preset, leave its name out`);
  }
  if (path) return (await import('../../storage/config-file.js')).readJsonFile(path);
  if (!presets) return namedGrid(name ?? 'paper', scale);
  const run = (preset: PresetName): object => ({ preset, ...('words' in presetConfig(preset).embed && { vectors }) });
  return { runs: Object.fromEntries(presets.map((preset) => [preset, run(preset)])) };
}

/** The flags come before what the grid itself says. */
async function gridOf(name: GridName | undefined, flags: ReproduceFlags): Promise<Grid> {
  const { parseGrid } = await import('../../research/experiments/grid.js');
  const written = await writtenGrid(name, flags);
  const given = dataFlags(flags);
  if (given && flags.train === undefined && !written.data) {
    throw new OptionError('--dev, --test and the options for reading files need --train, or a grid with data');
  }
  const { vectors, metric = written.metric } = flags;
  const data = given ? { ...written.data, ...given } : written.data;
  const grid = locate(flags.grid ?? 'the grid', () => parseGrid({ ...written, data, metric }));
  for (const run of Object.values(grid.runs)) if (run.vectors && vectors) run.vectors = vectors;
  return grid;
}

/** The grid's part of a command, and the name of its tables. */
function describe(name: GridName | undefined, flags: ReproduceFlags): { which: string; stem: string } {
  const files = (['train', 'dev', 'test'] as const)
    .flatMap((split) => (flags[split] ? ` --${split} FILE` : []))
    .join('');
  const presets = presetsOf(flags);
  if (flags.grid) return { which: `--grid FILE${files}`, stem: `${basename(flags.grid, '.json')}-tables` };
  if (presets) return { which: `--preset ${presets.join(' ')}${files}`, stem: 'presets-tables' };
  return { which: `${name ?? 'paper'} --scale ${flags.scale}`, stem: `${name ?? 'paper'}-${flags.scale}-tables` };
}

async function run(name: GridName | undefined, flags: ReproduceFlags): Promise<void> {
  const grid = await gridOf(name, flags);
  if (flags.printGrid) return writeOutput([`${JSON.stringify(grid, null, 2)}\n`]);
  const { dataOf, publishRuns, runGridOn } = await import('../../research/experiments/reproduce.js');
  const { renderTables } = await import('../../research/experiments/tables.js');
  const { out, seeds, trialOnly, backend, threads } = flags;
  const folder = await openData(dataOf(grid, flags.only), flags);
  const progress = showTraining();
  const rows = await runGridOn(folder, grid, {
    ...{ out, seeds, trialOnly, backend, threads, onWarning: warn },
    only: flags.tablesOnly ? [] : flags.only,
    onProgress(event) {
      if (event.type !== 'run') return progress.show(event);
      progress.stop();
      note(`${event.name}, seed ${event.seed}${event.stage === 'test' ? ': scoring on test' : ''}`);
    },
  }).finally(progress.stop);
  const { which, stem } = describe(name, flags);
  const markdown = renderTables(rows, (only) => `toxspan reproduce ${which} --only ${only}`);
  await writeFolderAtomic(out, { [`${stem}.md`]: Buffer.from(markdown), [`${stem}.json`]: encodeJson(rows) });
  if (flags.results) await publishRuns(rows, flags.results);
  await writeOutput([markdown]);
  note(`Wrote ${join(out, stem)}.md and .json`);
  const failed = rows.filter(({ error }) => error);
  if (failed.length > 0) throw new ToxspanError(failed.map(({ name, error }) => `${name}: ${error}`).join('\n'));
}

export function addReproduce(program: Command): void {
  const command = addDataOptions(program.command('reproduce'))
    .description("train and score the paper's tables, or a grid of your own")
    .addArgument(
      new Argument(
        '[name]',
        "paper (the default): the paper's tables; beyond: decoding, ensembles and extra data; choice: candidates to compare with --trial-only; winners-vote: a vote of two taggers and a span model",
      ).choices(GRID_NAMES),
    )
    .addOption(choice('--scale <scale>', "a laptop's models, or the paper's large ones", SCALES).default('small'))
    .addOption(new Option('--grid <file>', 'your own runs, as JSON; --print-grid shows the form').conflicts('scale'))
    .addOption(
      new Option('--preset <name...>', 'in place of a grid, a run of each preset (default with --train: linear)')
        .choices(PRESET_NAMES)
        .conflicts(['grid', 'scale']),
    )
    .option('--train <file>', "your own training examples, in place of SemEval's or the grid's")
    .option('--dev <file>', 'your own examples that choose epochs and decoding')
    .option('--test <file>', 'your own examples to score')
    .addOption(metricOption('the score that chooses and compares runs'))
    .option('--seeds <list>', 'such as 1-5 or 1,4,7 (default: 1)', seeds)
    .option('--only <run...>', 'carry out just these runs, and those that they need')
    .option('--vectors <file>', 'word vectors, for each run that uses some')
    .option('--dev-only, --trial-only', 'leave test unscored, while you choose settings')
    .addOption(new Option('--tables-only', 'run nothing, and report what is finished').conflicts('only'))
    .option('--print-grid', 'print the grid, and run nothing')
    .option('--out <dir>', 'the folder for models, checkpoints and tables', 'runs/reproduce')
    .option(
      '--results <dir>',
      "also copy each run's run.json and test predictions to DIR/NAME, or DIR/NAME-seed-N after seed 1",
    )
    .addOption(choice('--backend <name>', 'default: the best installed one that a run needs', BACKEND_NAMES))
    .addOption(threadsOption());
  addTableOptions(command)
    .addHelpText(
      'after',
      examples(
        'toxspan reproduce --scale small',
        'toxspan reproduce beyond --only linear --seeds 1-5',
        'toxspan reproduce --grid grid.json --trial-only',
        'toxspan reproduce --train train.conll --dev dev.conll --test test.conll --preset linear bilstm-crf --seeds 1-3',
      ),
    )
    .action(run);
}
