// How a detector's verdict reads, in a terminal and on a page. It tells what the detector recorded, and judges nothing.
import type { Reason } from '../detector/rules/reasons.js';
import type { Unscored } from '../detector/rules/unscored.js';
import type { Judgement } from '../detector/show.js';

export type Verdict = Omit<Judgement, 'spans'>;

/** @example attributeName('identityAttack') // 'identity attack' */
export const attributeName = (key: string): string => key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

export const UNSCORED_NAMES: Record<Unscored['reason'], string> = {
  language: 'another language',
  markup: 'hidden markup',
  link: 'where a link leads',
  mention: 'a mention',
  ignored: 'ignored words',
  allowed: 'allowed words',
};

/** What may hold abuse that nobody has seen, the likeliest first. A mention and the caller's own exceptions hide none. */
export const DOUBTS: readonly Unscored['reason'][] = ['language', 'markup', 'link'];

/** Whether a text needs a person's look even if it is not flagged. */
export const isUnjudged = ({ unscored }: Verdict): boolean => unscored.some(({ reason }) => DOUBTS.includes(reason));

/** Reads like `flagged: threat 0.91, block list`. */
export function describeReasons(reasons: readonly Reason[]): string {
  const each = reasons.map(({ by, score }) =>
    by === 'block' ? 'block list' : `${attributeName(by)} ${score.toFixed(2)}`,
  );
  return `flagged: ${each.join(', ')}`;
}

/** Reads like `not judged: another language`. */
export const describeUnscored = (unscored: readonly Unscored[]): string =>
  `not judged: ${[...new Set(unscored.map(({ reason }) => UNSCORED_NAMES[reason]))].join(', ')}`;

/** The whole verdict in a line. A text that may hide abuse is never said to be "not flagged". */
export function describeVerdict(verdict: Verdict): string {
  const { flagged, reasons, unscored } = verdict;
  const flag = flagged ? describeReasons(reasons) : !isUnjudged(verdict) && 'not flagged';
  return [flag, unscored.length > 0 && describeUnscored(unscored)].filter(Boolean).join('; ');
}
