// Learns a policy from the attributes of comments that a site kept or removed.
import { ToxspanError } from '../../common/errors.js';
import { type Attribute, LEARNED } from '../../detector/attributes.js';
import { countedToxicity, type Policy } from '../../detector/rules/policy.js';
import { counted } from '../../display/format.js';
import { type Choice, chooseThresholds } from './thresholds.js';

export interface Judged {
  removed: boolean;
  attributes: Record<Attribute, number>;
  /** Whether the block list flags it, under any policy. */
  blocked: boolean;
}

/** A threshold that is fitted to some rows raises about one false alarm more on as many new ones. */
const RESERVE = LEARNED.length;
/** Where kept rows score as threats or identity attacks, the model is likelier wrong than the site tolerant. */
const MAY_PASS = ['profanity', 'insult'] as const;
/** One passes if so many rows have it alone, the site kept this share of them, and little is missed by that. */
const PASSING = { rows: 10, kept: 0.8, stillCaught: 0.99 };

/** The kept rows that it takes to fit a policy to this share of false alarms. */
export const keptToFit = (falseAlarms: number): number => Math.ceil(RESERVE / falseAlarms - 1e-9);

function isTolerated(rows: readonly Judged[], name: Attribute): boolean {
  const alone = rows.filter(({ attributes }) =>
    LEARNED.slice(1).every((each) => attributes[each] >= 0.5 === (each === name)),
  );
  return alone.length >= PASSING.rows && alone.filter(({ removed }) => !removed).length >= PASSING.kept * alone.length;
}

function fitAround(rows: readonly Judged[], passing: Policy, budget: number): Choice & { policy: Policy } {
  const names = LEARNED.filter((name) => passing[name] !== false);
  const scored = rows.map(({ removed, attributes }) => {
    // The detector does this for each paragraph. The whole text's attributes give the same for a text of one.
    const toxicity = countedToxicity(
      LEARNED.map((name) => attributes[name]),
      passing,
    );
    return { removed, scores: names.map((name) => (name === 'toxicity' ? toxicity : attributes[name])) };
  });
  const choice = chooseThresholds(scored, names.length, budget);
  const policy = Object.fromEntries(
    LEARNED.map((name) => [name, passing[name] ?? choice.thresholds[names.indexOf(name)]]),
  );
  return { ...choice, policy };
}

/** It aims to flag no more than the share `falseAlarms` of new comments that the site would keep. */
export function fitPolicy(all: readonly Judged[], falseAlarms: number): Policy {
  const kept = all.filter(({ removed }) => !removed);
  const blocked = kept.filter((row) => row.blocked).length;
  if (blocked > falseAlarms * kept.length) {
    throw new ToxspanError(
      `--block alone flags ${blocked} of ${counted(kept.length, 'kept comment')}, more than --false-alarms accepts`,
    );
  }
  const budget = Math.max(0, Math.floor(falseAlarms * (kept.length + 1)) - RESERVE - blocked);
  const rows = all.filter((row) => !row.blocked);
  let passing: Policy = {};
  let best = fitAround(rows, passing, budget);
  const least = PASSING.stillCaught * best.caught;
  for (const name of MAY_PASS.filter((each) => isTolerated(rows, each))) {
    const wider: Policy = { ...passing, [name]: false };
    const tried = fitAround(rows, wider, budget);
    if (tried.caught >= least) [passing, best] = [wider, tried];
  }
  return best.policy;
}
