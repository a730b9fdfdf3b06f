// A grid: named runs on SemEval's data or a user's own, as plain data.
import * as v from 'valibot';
import { locate, OptionError, quote } from '../../common/errors.js';
import { amount, type JsonObject, parseOptions, probability, size } from '../../common/schema.js';
import { wantedAttributes } from '../../datasets/attributes.js';
import { OFFSET_UNITS, READ_FORMATS, type ReadOptions } from '../../datasets/types.js';
import { RULES } from '../../decoding/decode.js';
import { METRICS, type Metric } from '../../metrics/metric.js';
import { configColumns, withColumns } from '../../pipeline/columns.js';
import { override, type PipelineConfig } from '../../pipeline/config.js';
import { COMBINATIONS } from '../../pipeline/ensemble.js';
import { composePreset, PRESET_NAMES, type PresetName } from '../../pipeline/presets.js';
import { columnLabel } from '../../spans/attributes.js';
import type { Example } from '../../spans/types.js';

/** Which data a run may learn from and choose on. */
export type GridProtocol = 'official' | 'extra-data' | 'own-data';

/** Each split is a list of examples, or a file or folder that `readDataset` reads with these options. */
export interface GridData extends Omit<ReadOptions, 'onWarning' | 'onBadRow' | 'onProgress'> {
  /** What the runs learn from. */
  train: string | readonly Example[];
  /** Chooses epochs and decoding. */
  dev?: string | readonly Example[];
  /** Scored once a run has made its choices. */
  test?: string | readonly Example[];
}

/** A run either trains a `preset` or combines `members`. */
export interface GridRun {
  /** The pipeline to train. */
  preset?: PresetName;
  /** A pretrained transformer, as `--encoder` takes it. */
  encoder?: string;
  /** A file of word vectors, as `--vectors` takes it. */
  vectors?: string;
  /** Overrides of the preset, as a `--config` file holds them. */
  config?: JsonObject;
  /** The run to distil. */
  teacher?: string;
  /** More text for the teacher to label: a file, or `wikipedia-talk`. On SemEval it makes the protocol `extra-data`. */
  unlabelled?: string;
  /** Adds a `textHead` for "the gold is empty", whose probability a gate then reads. With extra data, that is the strict gold. */
  gateHead?: { weight?: number };
  /** The runs of an ensemble. One member gives the same model with another decoding. */
  members?: string[];
  /** Takes this many seeds of each member. With 3, the ensemble's seed 1 has 1 to 3, and its seed 2 has 4 to 6. */
  seeds?: number;
  /** As `ensemble` takes it; `average` if left out. */
  combine?: 'average' | 'vote';
  /** One for each member; equal if left out. */
  weights?: number[];
  /** Chooses the decoding on trial, or on dev. */
  tune?: { rule?: 'threshold' | 'expected-f1'; gate?: boolean };
  /** `extra-data` trains on the raters' shares, and chooses on both labellings of trial. A run built on one is one. */
  protocol?: GridProtocol;
  /**
   * Never trains on the 1,000 rated posts that are set aside, and chooses on them too. A run built on one is one, and is
   * refused if another member learned from those posts, unless it says `false`.
   */
  holdOut?: boolean;
  /** The heading of the table that shows the run. */
  table?: string;
  /** The run that its gain is measured from. */
  baseline?: string;
  /** Adds the run to the tables by span length, swear words and context. */
  analyze?: boolean;
  /** Published figures to show beside ours. */
  paper?: { trial?: number; test?: number; byLength?: number[]; byWords?: number[] };
}

/** Named runs, and the data that they share. */
export interface Grid {
  /** SemEval's if left out. */
  data?: GridData;
  /** Chooses and scores every run. If left out, `entityF1` where the training spans have labels, else `f1`. */
  metric?: Metric;
  /** By name. A run may build on those before it. */
  runs: Record<string, GridRun>;
}

const path = v.pipe(v.string(), v.nonEmpty('must not be empty'));
const text = v.optional(path);
const figures = v.optional(v.array(probability));
const Run = v.strictObject({
  preset: v.optional(v.picklist(PRESET_NAMES)),
  encoder: text,
  vectors: text,
  config: v.optional(v.looseObject({})),
  teacher: text,
  unlabelled: text,
  members: v.optional(v.pipe(v.array(v.string()), v.nonEmpty('must not be empty'))),
  gateHead: v.optional(v.strictObject({ weight: v.optional(amount) })),
  seeds: v.optional(v.pipe(size, v.maxValue(100, 'must be at most 100'))),
  combine: v.optional(v.picklist(COMBINATIONS)),
  weights: v.optional(v.array(amount)),
  tune: v.optional(v.strictObject({ rule: v.optional(v.picklist(RULES)), gate: v.optional(v.boolean()) })),
  protocol: v.optional(v.picklist(['official', 'extra-data', 'own-data'])),
  holdOut: v.optional(v.boolean()),
  table: text,
  baseline: text,
  analyze: v.optional(v.boolean()),
  paper: v.optional(
    v.strictObject({
      trial: v.optional(probability),
      test: v.optional(probability),
      byLength: figures,
      byWords: figures,
    }),
  ),
});
// A name becomes a folder's name and a word of a command.
const Name = v.pipe(
  v.string(),
  v.regex(/^[a-z0-9][\w.-]{0,79}$/i, 'must be a name of letters, digits, ".", "_" and "-"'),
);
const columns = v.optional(
  v.pipe(
    v.union([path, size, v.pipe(v.array(v.union([path, size])), v.nonEmpty('must not be empty'))]),
    v.transform(String),
  ),
);
const split = v.union([path, v.array(v.unknown())]);
const Data = v.strictObject({
  train: split,
  dev: v.optional(split),
  test: v.optional(split),
  format: v.optional(v.picklist(READ_FORMATS)),
  textColumn: columns,
  spansColumn: columns,
  featureColumns: columns,
  offsets: v.optional(v.picklist(OFFSET_UNITS)),
  tagNames: v.optional(v.array(v.string())),
  annotator: text,
});
const Schema = v.strictObject({
  data: v.optional(
    v.pipe(
      Data,
      v.check(({ dev, test }) => Boolean(dev ?? test), 'must name a dev or a test file'),
    ),
  ),
  metric: v.optional(v.picklist(METRICS)),
  runs: v.pipe(v.record(Name, Run), v.minEntries(1, 'must hold a run')),
});

export const needsOf = ({ members, teacher }: GridRun): string[] => members ?? (teacher ? [teacher] : []);

/** The preset, then what suits the data, then the steps that the grid adds, then the run's own `config`. */
export function configOf(run: GridRun, data?: GridData, defaults?: JsonObject): PipelineConfig | undefined {
  const { preset, encoder, vectors, gateHead } = run;
  if (!preset) return undefined;
  let config = composePreset(preset, { encoder, vectors, overrides: defaults });
  if (data?.featureColumns) config = withColumns(config, wantedAttributes(data).map(columnLabel));
  if (gateHead) config = override(config, { heads: { gate: { step: 'text-head', labels: ['empty'], ...gateHead } } });
  return override(config, run.config ?? {});
}

/** The feature columns that a run reads, with those of the runs that it is built on. */
export function columnsOf(grid: Grid, name: string): string[] {
  const run = grid.runs[name];
  const config = configOf(run, grid.data);
  const needed = needsOf(run).flatMap((other) => columnsOf(grid, other));
  return [...new Set([...(config ? configColumns(config) : []), ...needed])];
}

export function holdsOut(grid: Grid, name: string): boolean {
  const run = grid.runs[name];
  return run.holdOut ?? needsOf(run).some((other) => holdsOut(grid, other));
}

export function protocolOf(grid: Grid, name: string): GridProtocol {
  if (grid.data) return 'own-data';
  const run = grid.runs[name];
  // The accurate detector's transformer has learned from every rater, and from other sets.
  const extra =
    run.unlabelled ||
    run.holdOut ||
    run.encoder === 'accurate' ||
    needsOf(run).some((other) => protocolOf(grid, other) === 'extra-data');
  return extra ? 'extra-data' : (run.protocol ?? 'official');
}

/** The held-out posts are in none of SemEval's splits, so an official run has never seen them. */
function learnsFromHeldOut(grid: Grid, name: string): boolean {
  const run = grid.runs[name];
  const trains = run.preset !== undefined && protocolOf(grid, name) === 'extra-data' && !holdsOut(grid, name);
  return trains || needsOf(run).some((other) => learnsFromHeldOut(grid, other));
}

function checkRun(grid: Grid, name: string, earlier: readonly string[]): void {
  const run = grid.runs[name];
  const refuse = (message: string): never => {
    throw new OptionError(message);
  };
  if (!run.preset === !run.members) refuse('give either a preset or members');
  const foreign = run.preset
    ? ['combine', 'weights', 'seeds']
    : ['gateHead', 'encoder', 'vectors', 'config', 'teacher', 'unlabelled'];
  const odd = foreign.find((key) => run[key as keyof GridRun] !== undefined);
  if (odd) refuse(`${odd} does not go with ${run.preset ? 'a preset' : 'members'}`);
  if (run.unlabelled && !run.teacher) refuse('unlabelled text needs a teacher');
  if (run.weights && run.weights.length !== run.members?.length) refuse('weights must have one number a member');
  const unknown = [...needsOf(run), run.baseline].find((other) => other !== undefined && !earlier.includes(other));
  if (unknown !== undefined) refuse(`${quote(unknown)} is not a run above this one`);
  if (grid.data) {
    if (run.holdOut || (run.protocol ?? 'own-data') !== 'own-data') refuse("protocol and holdOut need SemEval's data");
    if (run.tune && !grid.data.dev) refuse('tune needs a dev file');
  } else if (run.protocol === 'own-data') refuse("the protocol own-data needs the grid's data");
  if (run.protocol && run.protocol !== protocolOf(grid, name)) refuse('it uses extra data, so it cannot be official');
  const spoilt = holdsOut(grid, name) && needsOf(run).find((other) => learnsFromHeldOut(grid, other));
  if (spoilt)
    refuse(`${quote(spoilt)} learns from the held-out posts; give it holdOut, or give this run holdOut: false`);
  if (configOf(run, grid.data)?.training?.seed !== undefined)
    refuse('the seed comes from --seeds, not from the config');
}

/** Examples in memory are taken as they are, so an option for reading files would do nothing. */
function checkReading(data: GridData): void {
  if ([data.train, data.dev, data.test].some((given) => typeof given === 'string')) return;
  const idle = (['format', 'spansColumn', 'offsets', 'tagNames', 'annotator'] as const).find((key) => data[key]);
  if (idle) throw new OptionError(`grid: data.${idle} is for reading files, but every split is a list of examples`);
}

/** Checks every run, so that a slip in the last does not show only after hours. */
export function parseGrid(value: unknown): Grid {
  const grid = parseOptions('grid', Schema, value) as Grid;
  if (grid.data) checkReading(grid.data);
  const names = Object.keys(grid.runs);
  for (const [i, name] of names.entries()) locate(`run ${name}`, () => checkRun(grid, name, names.slice(0, i)));
  return grid;
}
