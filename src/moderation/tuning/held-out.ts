// What measuring on held-out comments takes: each text once, and rates with their intervals.
import { postKey } from '../../datasets/public/ratings.js';
import { table } from '../../display/terminal.js';
import type { Proportion } from '../../metrics/proportion.js';

export interface Comment {
  text: string;
  removed: boolean;
}

/** The same for a text and its copies. */
export const copyKey = ({ text }: Comment): string => postKey(text) || text;

/** Copies would be measured on after they were tuned on. They count once, as most of them were decided; a tie is kept. */
export function distinct<T extends Comment>(comments: readonly T[]): T[] {
  const groups = new Map<string, { comment: T; lead: number }>();
  for (const comment of comments) {
    const key = copyKey(comment);
    const group = groups.get(key) ?? { comment, lead: 0 };
    // The choice among copies does not depend on the rows' order.
    if (comment.text < group.comment.text) group.comment = comment;
    group.lead += comment.removed ? 1 : -1;
    groups.set(key, group);
  }
  return [...groups.values()].map(({ comment, lead }) => ({ ...comment, removed: lead > 0 }));
}

function describe({ rate, interval }: Proportion): string {
  const [value, low, high] = [rate, ...interval].map((share) => (100 * share).toFixed(1));
  return `${value}% (${low} to ${high})`;
}

/** A row for each kind of comment, with a rate under each heading. */
export const renderRates = (headings: string[], rows: [what: string, kind: string, ...Proportion[]][]): string =>
  table([
    ['', ...headings],
    ...rows.map(([what, kind, ...rates]) => [`${what}, of ${rates[0].of} ${kind}`, ...rates.map(describe)]),
  ]);
