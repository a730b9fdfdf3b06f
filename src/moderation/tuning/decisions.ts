// Reads what people decided of a site's comments, for `tune` and for `train-detector`.
import { locate, quote, ToxspanError } from '../../common/errors.js';
import { mean } from '../../common/mean.js';
import { attemptWith } from '../../datasets/attempt.js';
import { fold } from '../../datasets/columns.js';
import type { DatasetRow, ReadOptions } from '../../datasets/types.js';
import type { Judgement } from '../../detector/show.js';
import { sample } from '../../detector/training/corpus/hash.js';
import type { OwnRow } from '../../detector/training/own.js';
import { counted } from '../../display/format.js';
import type { Span } from '../../spans/types.js';
import { detectorsFlag, labelColumn, whyNoLabels } from './label-column.js';
import { chanceOf, isNeutralName, isUndecided, wordChance } from './labels.js';

export interface Decision extends OwnRow {
  removed: boolean;
  place?: string;
}

export interface Decisions {
  rows: Decision[];
  /** Where they were read from, unless that is the spans or the attributes. */
  column?: string;
  /** Whether yes and no could be the other way round: `stated` by the caller, `usual` for the name, or `unknown`. */
  direction: 'stated' | 'usual' | 'unknown';
  /** The rows that say nothing, which are left out. */
  undecided: number;
}

export interface DecisionOptions extends Pick<ReadOptions, 'spansColumn' | 'onBadRow'> {
  labelColumn?: string;
  /** The values that mean removed. */
  removed?: readonly string[];
}

/** The other attributes' columns, as `fold` spells them. */
const ATTRIBUTE_COLUMNS = new Map([
  ['insult', 'insult'],
  ['profanity', 'profanity'],
  ['obscene', 'profanity'],
  ['threat', 'threat'],
  ['identityattack', 'identityAttack'],
  ['identityhate', 'identityAttack'],
]);

/** In what `detect` wrote, `spans` are its own, and people's are under `goldSpans`. */
const peoplesSpans = (row: DatasetRow, { spansColumn }: DecisionOptions): Span[] | undefined =>
  spansColumn === undefined && detectorsFlag(row) ? row.goldSpans : row.spans;

/** It looks at whole columns, and refuses where two could be meant or the labels are a detector's. */
export function readDecisions(source: string, rows: readonly DatasetRow[], options: DecisionOptions = {}): Decisions {
  if (rows.length === 0) throw new ToxspanError(`${source} holds no rows`);
  const column = locate(source, () => labelColumn(rows, options.labelColumn));
  let undecided = 0;
  function decisionOf(row: DatasetRow): Decision | undefined {
    const { text, fields = {}, place } = row;
    const spans = peoplesSpans(row, options);
    const attributes: Record<string, number> = {};
    for (const [name, value] of Object.entries(fields)) {
      const attribute = ATTRIBUTE_COLUMNS.get(fold(name));
      const chance = attribute && chanceOf(name, value);
      if (attribute && typeof chance === 'number') attributes[attribute] = Math.max(attributes[attribute] ?? 0, chance);
    }
    const toxicity = column && chanceOf(column.name, column.cells.get(row), options.removed);
    if (toxicity !== undefined) attributes.toxicity = toxicity;
    const chances = [...Object.values(attributes), ...(spans ?? []).map(({ score = 1 }) => score)];
    if (spans || chances.length > 0)
      return {
        text,
        spans,
        attributes,
        place,
        removed: toxicity === undefined ? chances.some((chance) => chance >= 0.5) : toxicity >= 0.5,
      };
    undecided++;
  }
  const attempt = attemptWith(options.onBadRow);
  const decided = rows.flatMap((row) => attempt(row.place, () => decisionOf(row)) ?? []);
  if (decided.length === 0 && !column) throw new ToxspanError(`${source}: ${whyNoLabels(rows)}`);
  const inWords = [...(column?.cells.values() ?? [])].every(
    (cell) => isUndecided(cell) || wordChance(cell) !== undefined,
  );
  const direction =
    !column || options.removed ? 'stated' : inWords || !isNeutralName(column.name) ? 'usual' : 'unknown';
  return { rows: decided, column: column?.name, direction, undecided };
}

export const byKind = <T extends { removed: boolean }>(rows: readonly T[]): [kept: T[], removed: T[]] => [
  rows.filter(({ removed }) => !removed),
  rows.filter(({ removed }) => removed),
];

export function describeDecisions({ rows, column, undecided }: Decisions): string {
  const [kept, removed] = byKind(rows);
  const left = undecided > 0 ? `, and left out ${counted(undecided, 'undecided row')}` : '';
  return `Read ${kept.length} kept and ${removed.length} removed comments from ${column ? `the column ${quote(column)}` : 'the spans and attributes'}${left}`;
}

/** The comments of each kind that show which way round the labels are. */
const SAMPLE = 200;
/** A site's own rude words may score as low as its civil comments do, so only a clear gap counts. */
const GAP = 0.1;

/** Refuses labels that look inverted to a detector, and those that it cannot tell where the column's name does not. */
export async function checkDirection(
  { rows, column, direction }: Decisions,
  judge: (rows: Decision[]) => Promise<Pick<Judgement, 'attributes'>[]>,
): Promise<void> {
  const kinds = byKind(rows);
  if (direction === 'stated' || kinds.some(({ length }) => length === 0)) return;
  const scores: number[] = [];
  for (const kind of kinds)
    scores.push(mean((await judge(sample(kind, SAMPLE))).map(({ attributes }) => attributes.toxicity)));
  const [kept, removed] = scores;
  if (removed - kept > (direction === 'unknown' ? GAP : -GAP)) return;
  throw new ToxspanError(
    `the column ${quote(column)} ${removed < kept ? 'looks' : 'may be'} inverted: the removed comments have a mean toxicity of ` +
      `${removed.toFixed(2)}, and the kept ones ${kept.toFixed(2)}. Name the value that means removed, as in --removed 0`,
  );
}
