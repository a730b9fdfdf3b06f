// Tunes a policy on some of a site's comments, and measures it on the rest.
import { ToxspanError } from '../../common/errors.js';
import { LEARNED } from '../../detector/attributes.js';
import type { Policy } from '../../detector/rules/policy.js';
import type { Judgement } from '../../detector/show.js';
import { sample } from '../../detector/training/corpus/hash.js';
import { counted } from '../../display/format.js';
import { type Proportion, proportion } from '../../metrics/proportion.js';
import { byKind } from './decisions.js';
import { fitPolicy, keptToFit } from './fit.js';
import { type Comment, distinct, renderRates } from './held-out.js';

/** The detector's verdicts, under a policy or under none. */
export type Judge<T> = (
  comments: readonly T[],
  policy?: Policy,
) => Promise<Pick<Judgement, 'flagged' | 'attributes'>[]>;

interface Rates {
  /** Of the removed comments. */
  caught: Proportion;
  /** Of the kept comments. */
  falseAlarms: Proportion;
}

export interface Tuned extends Rates {
  policy: Policy;
  /** The share of false alarms that was accepted. */
  accepted: number;
  tunedOn: { kept: number; removed: number };
  withoutPolicy: Rates;
}

/** Of either kind, so that ten are held out. */
const FEWEST = 30;
/** Under this policy, only the block list flags. */
const ONLY_LISTS: Policy = Object.fromEntries(LEARNED.map((name) => [name, 1]));

function checkEnough(kept: number, removed: number, rows: number, accepted: number): void {
  const needed = Math.max(FEWEST, Math.ceil(1.5 * keptToFit(accepted)));
  if (kept >= needed && removed >= FEWEST) return;
  const copies = rows > kept + removed ? ', as copies of a text count once' : '';
  const remedy = removed >= FEWEST && kept >= FEWEST ? '; a higher --false-alarms needs fewer' : '';
  throw new ToxspanError(
    `too few rows: tuning for ${percent(accepted)} false alarms needs at least ${counted(needed, 'kept comment')} and ${FEWEST} removed ones, but there are ${kept} and ${removed}${copies}${remedy}`,
  );
}

/** A third of each kind is held out, by a hash of the text, so the result does not depend on the rows' order. */
export async function tunePolicy<T extends Comment>(
  rows: readonly T[],
  accepted: number,
  judge: Judge<T>,
): Promise<Tuned> {
  const comments = distinct(rows);
  const [kept, removed] = byKind(comments);
  checkEnough(kept.length, removed.length, rows.length, accepted);
  const [heldKept, heldRemoved] = [kept, removed].map((kind) => sample(kind, Math.floor(kind.length / 3)));
  const held = new Set([...heldKept, ...heldRemoved]);
  const tuning = comments.filter((comment) => !held.has(comment));
  const judged = (await judge(tuning, ONLY_LISTS)).map(({ flagged, attributes }, i) => ({
    removed: tuning[i].removed,
    attributes,
    blocked: flagged,
  }));
  const policy = fitPolicy(judged, accepted);
  const flaggedOf = async (some: T[], under?: Policy): Promise<Proportion> =>
    proportion((await judge(some, under)).filter(({ flagged }) => flagged).length, some.length);
  const rates = async (under?: Policy): Promise<Rates> => ({
    caught: await flaggedOf(heldRemoved, under),
    falseAlarms: await flaggedOf(heldKept, under),
  });
  const tunedOn = { kept: kept.length - heldKept.length, removed: removed.length - heldRemoved.length };
  return { policy, accepted, tunedOn, ...(await rates(policy)), withoutPolicy: await rates() };
}

const percent = (share: number): string => `${Number((100 * share).toPrecision(3))}%`;

export function renderTuned(tuned: Tuned): string {
  const { accepted, tunedOn, caught, falseAlarms, withoutPolicy } = tuned;
  const rates = renderRates(
    ['With this policy', 'With none'],
    [
      ['Caught', 'removed', caught, withoutPolicy.caught],
      ['False alarms', 'kept', falseAlarms, withoutPolicy.falseAlarms],
    ],
  );
  const tunedFor = `Tuned for at most ${percent(accepted)} false alarms on ${tunedOn.kept} kept and ${tunedOn.removed} removed comments.`;
  return `${tunedFor}\nOn the comments that were held out, with 95% intervals:\n\n${rates}`;
}
