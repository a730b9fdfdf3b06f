// What the names and cells of a site's table say of a comment.
import { quote, ToxspanError } from '../../common/errors.js';
import { fold } from '../../datasets/columns.js';

/** What moderation tools and data sets write, as `fold` spells it. A column may have such a name, and then holds yes or no. */
const KEPT = 'kept|keep|approved?|accept(?:ed)?|allow(?:ed)?|publish(?:ed)?|visible|civil|clean|ok(?:ay)?|safe';
const REMOVED =
  'removed?|deleted?|reject(?:ed)?|hidden|hide|blocked|trash(?:ed)?|toxic(?:ity)?|abusive|offensive|flagged';
const WORD = new RegExp(`^(?:is|was)?(not|non|un)?(?:(${KEPT})|${REMOVED})$`);

/** Who decided, or about what. An `author_status` is about something else. */
const WHOSE = /^(?:moderat(?:ion|ors?)|mods?|human|final|review|comment|post)|(?:by(?:moderators?|mods?))$/g;
/** Names that do not say whether 1 is a comment that stays or one that goes. */
const NEUTRAL = /^(?:decision|verdict|outcome|action|status|state)$/;

const UNDECIDED = /^(?:|pending|undecided|unreviewed|skip(?:ped)?|null|nan|n\/?a)$/;

const cellOf = (value: unknown): string => String(value ?? '').trim();

/** 1 for a word such as `removed`, and 0 for one such as `kept` or `not toxic`. */
export function wordChance(value: unknown): number | undefined {
  const [whole, negated, kept] = WORD.exec(fold(cellOf(value))) ?? [];
  return whole ? Number(!kept === !negated) : undefined;
}

/** Yes, no, or a number from 0 to 1. */
function yesChance(value: unknown): number | undefined {
  const said = cellOf(value).toLowerCase();
  if (/^(?:true|yes|[ty]|false|no|[fn])$/.test(said)) return Number(/^[ty]/.test(said));
  const chance = Number(said.replace(',', '.') || Number.NaN);
  return chance >= 0 && chance <= 1 ? chance : undefined;
}

export const isUndecided = (value: unknown): boolean => UNDECIDED.test(fold(cellOf(value)));

export const isReadable = (value: unknown): boolean => (wordChance(value) ?? yesChance(value)) !== undefined;

const bareName = (column: string): string => fold(column).replace(WHOSE, '');

export const isNeutralName = (column: string): boolean => NEUTRAL.test(bareName(column));

export const isLabelName = (column: string): boolean =>
  bareName(column) === 'label' || isNeutralName(column) || wordChance(bareName(column)) !== undefined;

/**
 * The chance that the comment was removed, or undefined if nobody decided. Yes means removed, unless the column has a
 * name such as `approved`. With `removed`, those values mean it, and any other that is no such word means kept.
 */
export function chanceOf(column: string, value: unknown, removed?: readonly string[]): number | undefined {
  const yes = yesChance(value);
  const isSame = (other: string): boolean =>
    fold(other) === fold(cellOf(value)) || (yes !== undefined && yes === yesChance(other));
  if (removed?.some(isSame)) return 1;
  if (isUndecided(value)) return undefined;
  const word = wordChance(value);
  if (word !== undefined || removed) return word ?? 0;
  if (yes !== undefined) return wordChance(bareName(column)) === 0 ? 1 - yes : yes;
  throw new ToxspanError(
    `${column} must be kept or removed, yes or no, or from 0 to 1, but is ${quote(value)}; --removed names other values`,
  );
}
