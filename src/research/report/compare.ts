// Cuts a text where its gold and predicted spans agree and differ.
import type { Range, Span } from '../../spans/types.js';

/** `found` is in both, `missed` in the gold alone, and `wrong` in the prediction alone. `mislabelled` is in both, too. */
export type Outcome = 'plain' | 'missed' | 'wrong' | 'found' | 'mislabelled';

export const OUTCOME_NAMES = { found: 'found', missed: 'missed', wrong: 'wrongly flagged', mislabelled: 'wrong label' };

const BY_COVER: readonly Outcome[] = ['plain', 'missed', 'wrong', 'found'];

/**
 * The longest runs of one outcome, which together cover the text. A character is mislabelled if, once the equal labels
 * on it are paired off, each side has one left. So a span without a label has no wrong one. O(spans log spans).
 */
export function compareSpans(
  length: number,
  gold: readonly Span[],
  predicted: readonly Span[],
): (Range & { outcome: Outcome })[] {
  const edges = [gold, predicted].flatMap((spans, side) =>
    spans.flatMap(({ start, end, label }) => [
      { at: start, side, step: 1, label },
      { at: end, side, step: -1, label },
    ]),
  );
  edges.sort((a, b) => a.at - b.at).push({ at: length, side: 0, step: 0, label: undefined });
  const runs: (Range & { outcome: Outcome })[] = [];
  const open = [0, 0];
  const unpaired = [0, 0];
  // For each label, its open gold spans less its open predicted ones.
  const surplus = new Map<string, number>();
  for (const { at, side, step, label } of edges) {
    const outcome = unpaired.includes(0) ? BY_COVER[Math.sign(open[0]) + 2 * Math.sign(open[1])] : 'mislabelled';
    const last = runs.at(-1);
    const start = last?.end ?? 0;
    if (last?.outcome === outcome) last.end = at;
    else if (at > start) runs.push({ start, end: at, outcome });
    open[side] += step;
    if (!label) continue;
    const before = surplus.get(label) ?? 0;
    const after = before + (side === 0 ? step : -step);
    surplus.set(label, after);
    unpaired[0] += Math.max(after, 0) - Math.max(before, 0);
    unpaired[1] += Math.max(-after, 0) - Math.max(-before, 0);
  }
  return runs;
}

/** Whether both hold the same spans, in any order. */
export function sameSpans(a: readonly Span[], b: readonly Span[], byLabel: boolean): boolean {
  const [first, second] = [a, b].map(
    (spans) => new Set(spans.map(({ start, end, label }) => `${start} ${end} ${(byLabel && label) || ''}`)),
  );
  return first.size === second.size && [...first].every((key) => second.has(key));
}
