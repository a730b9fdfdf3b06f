// A grid: named runs on SemEval's data, as plain JSON.
import * as v from 'valibot';
import { locate, OptionError, quote } from '../../common/errors.js';
import { amount, type JsonObject, parseOptions, probability } from '../../common/schema.js';
import { RULES } from '../../decoding/decode.js';
import type { PipelineConfig } from '../../pipeline/config.js';
import { COMBINATIONS } from '../../pipeline/ensemble.js';
import { composePreset, PRESET_NAMES, type PresetName } from '../../pipeline/presets.js';

export type GridProtocol = 'official' | 'extra-data';

/** A run either trains a `preset` or combines `members`. */
export interface GridRun {
  preset?: PresetName;
  /** As `toxspan train` takes them. */
  encoder?: string;
  vectors?: string;
  config?: JsonObject;
  /** The run to distil. */
  teacher?: string;
  /** More text for the teacher to label: a file, or `wikipedia-talk`. It makes the protocol `extra-data`. */
  unlabelled?: string;
  /** The runs of an ensemble. One member gives the same model with another decoding. */
  members?: string[];
  combine?: 'average' | 'vote';
  weights?: number[];
  /** Chooses the decoding on trial. */
  tune?: { rule?: 'threshold' | 'expected-f1'; gate?: boolean };
  /** `extra-data` trains on the raters' shares, and chooses on both labellings of trial. A run built on one is one. */
  protocol?: GridProtocol;
  /** The heading of the table that shows the run. */
  table?: string;
  /** The run that its gain is measured from. */
  baseline?: string;
  /** Adds the run to the tables by span length, swear words and context. */
  analyze?: boolean;
  /** Published figures to show beside ours. */
  paper?: { trial?: number; test?: number; byLength?: number[]; byWords?: number[] };
}

export interface Grid {
  runs: Record<string, GridRun>;
}

const text = v.optional(v.pipe(v.string(), v.nonEmpty('must not be empty')));
const figures = v.optional(v.array(probability));
const Run = v.strictObject({
  preset: v.optional(v.picklist(PRESET_NAMES)),
  encoder: text,
  vectors: text,
  config: v.optional(v.looseObject({})),
  teacher: text,
  unlabelled: text,
  members: v.optional(v.pipe(v.array(v.string()), v.nonEmpty('must not be empty'))),
  combine: v.optional(v.picklist(COMBINATIONS)),
  weights: v.optional(v.array(amount)),
  tune: v.optional(v.strictObject({ rule: v.optional(v.picklist(RULES)), gate: v.optional(v.boolean()) })),
  protocol: v.optional(v.picklist(['official', 'extra-data'])),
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
const Schema = v.strictObject({ runs: v.pipe(v.record(Name, Run), v.minEntries(1, 'must hold a run')) });

export const needsOf = ({ members, teacher }: GridRun): string[] => members ?? (teacher ? [teacher] : []);

export function configOf({ preset, encoder, vectors, config }: GridRun): PipelineConfig | undefined {
  return preset && composePreset(preset, { encoder, vectors, overrides: config });
}

export function protocolOf(grid: Grid, name: string): GridProtocol {
  const run = grid.runs[name];
  const extra = run.unlabelled || needsOf(run).some((other) => protocolOf(grid, other) === 'extra-data');
  return extra ? 'extra-data' : (run.protocol ?? 'official');
}

function checkRun(grid: Grid, name: string, earlier: readonly string[]): void {
  const run = grid.runs[name];
  const refuse = (message: string): never => {
    throw new OptionError(message);
  };
  if (!run.preset === !run.members) refuse('give either a preset or members');
  const foreign = run.preset ? ['combine', 'weights'] : ['encoder', 'vectors', 'config', 'teacher', 'unlabelled'];
  const odd = foreign.find((key) => run[key as keyof GridRun] !== undefined);
  if (odd) refuse(`${odd} does not go with ${run.preset ? 'a preset' : 'members'}`);
  if (run.unlabelled && !run.teacher) refuse('unlabelled text needs a teacher');
  if (run.weights && run.weights.length !== run.members?.length) refuse('weights must have one number a member');
  const unknown = [...needsOf(run), run.baseline].find((other) => other !== undefined && !earlier.includes(other));
  if (unknown !== undefined) refuse(`${quote(unknown)} is not a run above this one`);
  if (run.protocol && run.protocol !== protocolOf(grid, name)) refuse('it uses extra data, so it cannot be official');
  if (configOf(run)?.training?.seed !== undefined) refuse('the seed comes from --seeds, not from the config');
}

/** Checks every run, so that a slip in the last does not show only after hours. */
export function parseGrid(value: unknown): Grid {
  const grid = parseOptions('grid', Schema, value) as Grid;
  const names = Object.keys(grid.runs);
  for (const [i, name] of names.entries()) locate(`run ${name}`, () => checkRun(grid, name, names.slice(0, i)));
  return grid;
}
