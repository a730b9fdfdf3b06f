// toxspan reproduce: the paper's tables, or a grid of the user's own.
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { BACKEND_NAMES, type BackendName } from '../backends/load.js';
import { writeFolderAtomic } from '../common/atomic.js';
import { encodeJson } from '../common/bytes.js';
import { locate, OptionError, ToxspanError } from '../common/errors.js';
import type { Grid } from '../research/experiments/grid.js';
import { GRID_NAMES, namedGrid, SCALES } from '../research/experiments/grids.js';
import type { GridRow } from '../research/experiments/summary.js';
import { addDataOptions, type DataFlags, openData } from './data.js';
import { note } from './messages.js';
import { choice, examples } from './options.js';
import { writeOutput } from './output.js';
import { showTraining } from './train-progress.js';

type GridName = (typeof GRID_NAMES)[number];

interface ReproduceFlags extends DataFlags {
  grid?: string;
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

async function gridOf(name: GridName | undefined, { grid: path, scale, vectors }: ReproduceFlags): Promise<Grid> {
  if (name && path) throw new OptionError('give either the name of a grid or --grid, not both');
  const { parseGrid } = await import('../research/experiments/grid.js');
  const { readJsonFile } = await import('../storage/config-file.js');
  const value = path ? await readJsonFile(path) : namedGrid(name ?? 'paper', scale);
  const grid = locate(path ?? 'the grid', () => parseGrid(value));
  for (const run of Object.values(grid.runs)) if (run.vectors && vectors) run.vectors = vectors;
  return grid;
}

/** Copies what anyone needs to score a run again. */
async function publish(rows: readonly GridRow[], results: string): Promise<void> {
  const { RECORD, PREDICTIONS } = await import('../research/experiments/runner.js');
  for (const { name, seeds, folders } of rows.filter(({ test }) => test)) {
    for (const [i, seed] of seeds.entries()) {
      const files = [PREDICTIONS, RECORD].map(async (file) => [file, await readFile(join(folders[i], file))]);
      const folder = join(results, seed === 1 ? name : `${name}-seed-${seed}`);
      await writeFolderAtomic(folder, Object.fromEntries(await Promise.all(files)));
    }
  }
}

async function run(name: GridName | undefined, flags: ReproduceFlags): Promise<void> {
  const grid = await gridOf(name, flags);
  if (flags.printGrid) return writeOutput([`${JSON.stringify(grid, null, 2)}\n`]);
  const { dataOf, runGridOn } = await import('../research/experiments/reproduce.js');
  const { renderTables } = await import('../research/experiments/tables.js');
  const { out, seeds, trialOnly, backend } = flags;
  const folder = await openData(dataOf(grid, flags.only), flags);
  const progress = showTraining();
  const rows = await runGridOn(folder, grid, {
    ...{ out, seeds, trialOnly, backend },
    only: flags.tablesOnly ? [] : flags.only,
    onProgress(event) {
      if (event.type !== 'run') return progress.show(event);
      progress.stop();
      note(`${event.name}, seed ${event.seed}${event.stage === 'test' ? ': scoring on test' : ''}`);
    },
  }).finally(progress.stop);
  const which = flags.grid ? '--grid FILE' : `${name ?? 'paper'} --scale ${flags.scale}`;
  const markdown = renderTables(rows, (only) => `toxspan reproduce ${which} --only ${only}`);
  const stem = `${flags.grid ? basename(flags.grid, '.json') : `${name ?? 'paper'}-${flags.scale}`}-tables`;
  await writeFolderAtomic(out, { [`${stem}.md`]: Buffer.from(markdown), [`${stem}.json`]: encodeJson(rows) });
  if (flags.results) await publish(rows, flags.results);
  await writeOutput([markdown]);
  note(`Wrote ${join(out, stem)}.md and .json`);
  const failed = rows.filter(({ error }) => error);
  if (failed.length > 0) throw new ToxspanError(failed.map(({ name, error }) => `${name}: ${error}`).join('\n'));
}

export function addReproduce(program: Command): void {
  addDataOptions(program.command('reproduce'))
    .description("train and score the paper's tables, or a grid of your own")
    .addArgument(new Argument('[name]', 'paper (the default), or what goes beyond it').choices(GRID_NAMES))
    .addOption(choice('--scale <scale>', "a laptop's models, or the paper's large ones", SCALES).default('small'))
    .addOption(new Option('--grid <file>', 'your own runs, as JSON; --print-grid shows the form').conflicts('scale'))
    .option('--seeds <list>', 'such as 1-5 or 1,4,7 (default: 1)', seeds)
    .option('--only <run...>', 'carry out just these runs, and those that they need')
    .option('--vectors <file>', 'word vectors, for each run that uses some')
    .option('--trial-only', 'leave test unscored, while you choose settings')
    .addOption(new Option('--tables-only', 'run nothing, and report what is finished').conflicts('only'))
    .option('--print-grid', 'print the grid, and run nothing')
    .option('--out <dir>', 'the folder for models, checkpoints and tables', 'runs/reproduce')
    .option('--results <dir>', "also copy each run's run.json and test-predictions.txt to DIR/NAME")
    .addOption(choice('--backend <name>', 'default: the best installed one that a run needs', BACKEND_NAMES))
    .addHelpText(
      'after',
      examples(
        'toxspan reproduce --scale small',
        'toxspan reproduce beyond --only linear --seeds 1-5',
        'toxspan reproduce --grid grid.json --trial-only',
      ),
    )
    .action(run);
}
