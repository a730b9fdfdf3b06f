// The probability that a path holds exactly a given span.

import { checkList } from '../common/choices.js';
import { quote, ToxspanError } from '../common/errors.js';
import { checkLabelKeys, describeTokenSpan } from '../spans/check.js';
import type { TokenSpan } from '../spans/types.js';
import { continues, leavesOpen, parseTag } from '../tagging/schemes.js';
import type { Lattice } from './lattice.js';
import type { Sequence } from './sequences.js';

/** What a scheme's tags say about spans. */
export interface SpanRules {
  /** The tags of each label, and under undefined every tag but O. */
  tagsOf: Map<string | undefined, number[]>;
  /** [from, to]: 1 where two neighbours are in the same span. */
  joined: Uint8Array;
}

export function spanRules(tags: readonly string[]): SpanRules {
  const parsed = tags.map((tag) => parseTag(tag));
  const tagsOf = new Map<string | undefined, number[]>();
  parsed.forEach(({ prefix, label }, tag) => {
    if (prefix === 'O') return;
    for (const key of new Set([label, undefined])) tagsOf.set(key, [...(tagsOf.get(key) ?? []), tag]);
  });
  // On a valid path this one rule holds for all the schemes.
  const joined = parsed.flatMap((from) =>
    parsed.map((to) => Number(leavesOpen(from) && continues(to) && from.label === to.label)),
  );
  return { tagsOf, joined: Uint8Array.from(joined) };
}

/** Walks each span from the token after it to the token before it, so the time is linear in the spans' lengths. */
export function spanProbabilities(
  { caller, positions }: Sequence,
  { tagsOf, joined }: SpanRules,
  lattice: Lattice,
  spans: readonly TokenSpan[],
): number[] {
  const { length, size } = lattice;
  const marginals = lattice.marginals();
  let mass = new Float64Array(size);
  let earlier = new Float64Array(size);
  checkList(`${caller}: spans`, spans);
  checkLabelKeys(caller, spans);
  const tokenAt = positions && new Map(positions.map((position, token) => [position, token]));
  return spans.map((span) => {
    const { label, ...given } = span ?? {};
    const whole = Number.isInteger(given.startToken) && Number.isInteger(given.endToken);
    const startToken = tokenAt ? (tokenAt.get(given.startToken) ?? -1) : given.startToken;
    const endToken = whole && tokenAt ? (tokenAt.get(given.endToken - 1) ?? -1) + 1 : given.endToken;
    if (!whole || startToken < 0 || endToken <= startToken || endToken > length) {
      throw new ToxspanError(`${caller}: ${describeTokenSpan(span)} is not a span of the ${length} tokens`);
    }
    const inside = tagsOf.get(label);
    if (!inside) throw new ToxspanError(`${caller}: this CRF has no tag for the label ${quote(label)}`);
    for (const from of inside) {
      mass[from] = endToken === length ? marginals[(length - 1) * size + from] : 0;
      for (let to = 0; endToken < length && to < size; to++) {
        const next = marginals[endToken * size + to];
        if (next > 0 && !joined[from * size + to]) mass[from] += next * lattice.before(endToken, from, to);
      }
    }
    for (let token = endToken - 1; token > startToken; token--) {
      for (const from of inside) {
        earlier[from] = 0;
        for (const to of inside) {
          if (mass[to] > 0 && joined[from * size + to]) earlier[from] += mass[to] * lattice.before(token, from, to);
        }
      }
      [mass, earlier] = [earlier, mass];
    }
    let total = 0;
    for (const to of inside) {
      if (startToken === 0) total += mass[to];
      for (let from = 0; startToken > 0 && mass[to] > 0 && from < size; from++) {
        if (!joined[from * size + to]) total += mass[to] * lattice.before(startToken, from, to);
      }
    }
    return Math.min(1, total);
  });
}
