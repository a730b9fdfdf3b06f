// The order of the review page: the worst harm first, then what was not judged, then the rest.
import { ATTRIBUTE_OF, attributeOf, type ToxicLabel } from '../../detector/attributes.js';
import { CAUSES, type Reason } from '../../detector/rules/reasons.js';
import { DOUBTS } from '../../display/verdict.js';
import type { MarkedRow } from './card.js';

/** A lower `tier` comes first, and within it a higher `score`. */
export interface Rank {
  tier: number;
  score: number;
}

export const byRank = (a: Rank, b: Rank): number => a.tier - b.tier || b.score - a.score;

const first = (ranks: Rank[]): Rank => ranks.reduce((best, rank) => (byRank(rank, best) < 0 ? rank : best));

/** The label that a site gave to a blocked word tells its harm. Only a blocked word has the score 1. */
const blockedAs = ({ spans }: MarkedRow): Reason[] =>
  spans.flatMap(({ label = '', score }) =>
    score === 1 && label in ATTRIBUTE_OF ? { by: attributeOf(label as ToxicLabel), score } : [],
  );

export function rankOf(row: MarkedRow): Rank {
  const { spans, verdict } = row;
  const last: Rank = { tier: CAUSES.length + DOUBTS.length, score: verdict?.attributes.toxicity ?? 0 };
  if (!verdict) return first([last, ...spans.map(({ score = 0 }) => ({ tier: 0, score }))]);
  // Swearing is toxic too, so toxicity ranks a text only where nothing else says what kind it is.
  const kinds = verdict.reasons.filter(({ by }) => by !== 'toxicity' || verdict.reasons.length === 1);
  const harms = [...kinds, ...blockedAs(row)].map(({ by, score }) => ({ tier: CAUSES.indexOf(by), score }));
  const doubts = DOUBTS.flatMap((doubt, i) =>
    verdict.unscored.some(({ reason }) => reason === doubt) ? { ...last, tier: CAUSES.length + i } : [],
  );
  return first([last, ...harms, ...doubts]);
}
