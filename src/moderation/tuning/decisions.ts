// Reads from a site's rows whether each comment was kept or removed.
import { locate, quote, ToxspanError } from '../../common/errors.js';
import { fold, matchingNames } from '../../datasets/columns.js';
import type { DatasetRow } from '../../datasets/types.js';
import { ownTexts } from '../../detector/training/own.js';

/** What moderation tools write, as `fold` spells it. A column may have such a name, and then holds yes or no. */
const KEPT = /^(?:is|was)?(?:kept|keep|approved?|accept(?:ed)?|allow(?:ed)?|published|visible)$/;
const REMOVED = /^(?:is|was)?(?:removed?|deleted?|reject(?:ed)?|hidden|hide|blocked)$/;
/** Names that are tried in turn, where no name or value is such a word. */
const OTHER_NAMES = [
  /^(?:mod|moderation|moderator)?(?:decision|verdict|outcome|action)$/,
  /^(?:is)?(?:toxic|toxicity|abusive|flagged|label)$/,
  /^(?:mod|moderation)?status$/,
];

const isDecision = (word: unknown): boolean =>
  typeof word === 'string' && (KEPT.test(fold(word)) || REMOVED.test(fold(word)));

function findColumn(fields: Record<string, unknown>, wanted: string | undefined): string {
  const names = Object.keys(fields);
  const guesses = [
    names.filter((name) => isDecision(name) || isDecision(fields[name])),
    ...OTHER_NAMES.map((pattern) => names.filter((name) => pattern.test(fold(name)))),
  ];
  const found = wanted === undefined ? (guesses.find((some) => some.length > 0) ?? []) : matchingNames(names, wanted);
  if (found.length === 1) return found[0];
  const fault =
    found.length > 1
      ? `both ${found.map(quote).join(' and ')} may say kept or removed`
      : `no ${wanted === undefined ? 'column that says kept or removed' : `${quote(wanted)} column`} among ${names.slice(0, 12).map(quote).join(', ') || 'none'}`;
  throw new ToxspanError(`${fault}; name the right one with --label-column`);
}

/** The column that says kept or removed, as the first row shows it. */
export const decisionColumn = ({ fields = {}, place = 'row 1' }: DatasetRow, wanted?: string): string =>
  locate(place, () => findColumn(fields, wanted));

/** Undefined where the cell is empty. Yes, no and numbers are read as `train-detector` reads its labels. */
export function wasRemoved({ text, fields = {}, place }: DatasetRow, column: string): boolean | undefined {
  const value = fields[matchingNames(Object.keys(fields), column)[0]] ?? '';
  if (String(value).trim() === '') return undefined;
  if (isDecision(value)) return REMOVED.test(fold(String(value)));
  try {
    const [{ attributes }] = ownTexts([{ text, fields: { label: value } }]);
    const yes = (attributes.toxicity ?? 0) >= 0.5;
    return KEPT.test(fold(column)) ? !yes : yes;
  } catch (error) {
    if (!(error instanceof ToxspanError)) throw error;
    throw new ToxspanError(
      `${place}: ${column} must be kept or removed, yes or no, or from 0 to 1, but is ${quote(value)}`,
    );
  }
}
