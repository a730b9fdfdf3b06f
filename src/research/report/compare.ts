// Cuts a text where its gold and predicted spans agree and differ.
import type { Range } from '../../spans/types.js';

/** `found` is in both, `missed` in the gold alone, and `wrong` in the prediction alone. */
export type Outcome = 'plain' | 'missed' | 'wrong' | 'found';

const OUTCOMES: readonly Outcome[] = ['plain', 'missed', 'wrong', 'found'];

/** The longest runs of one outcome, which together cover the text. Labels play no part. O(spans log spans). */
export function compareSpans(
  length: number,
  gold: readonly Range[],
  predicted: readonly Range[],
): (Range & { outcome: Outcome })[] {
  const edges = [gold, predicted].flatMap((spans, side) =>
    spans.flatMap(({ start, end }) => [
      { at: start, side, step: 1 },
      { at: end, side, step: -1 },
    ]),
  );
  edges.sort((a, b) => a.at - b.at).push({ at: length, side: 0, step: 0 });
  const runs: (Range & { outcome: Outcome })[] = [];
  const open = [0, 0];
  for (const { at, side, step } of edges) {
    const outcome = OUTCOMES[Math.sign(open[0]) + 2 * Math.sign(open[1])];
    const last = runs.at(-1);
    const start = last?.end ?? 0;
    if (last?.outcome === outcome) last.end = at;
    else if (at > start) runs.push({ start, end: at, outcome });
    open[side] += step;
  }
  return runs;
}
