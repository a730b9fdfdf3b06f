// Finds where one span ends and the next begins among words that are all likely, which their probabilities cannot say.
import { byPosition } from '../spans/algebra.js';
import type { ScoredSpan, Span } from '../spans/types.js';

/** Spans that share characters as one, since the result is flat. Those that only touch stay apart. */
function outermost(spans: readonly Span[]): Span[] {
  const flat: Span[] = [];
  for (const span of spans.toSorted(byPosition)) {
    const last = flat.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else if (span.start < span.end) flat.push({ ...span });
  }
  return flat;
}

/**
 * Sets `opens` on each word that more of the weight puts in another span than the word before, than in the same one.
 * An opinion that leaves either word unmarked has no say, and a span's `score` scales its say. Spans without labels
 * count as apart only where they touch: in SemEval's kind, a run of toxic words is one span. O(words × opinions).
 */
export function markOpenings(
  words: readonly ScoredSpan[],
  opinions: readonly (readonly Span[])[],
  weights: readonly number[] = opinions.map(() => 1),
): ScoredSpan[] {
  const apart = new Float64Array(words.length);
  opinions.map(outermost).forEach((spans, member) => {
    let at = 0;
    const covering = (index: number): Span | undefined => {
      while (spans[at]?.end <= index) at++;
      return spans[at]?.start <= index ? spans[at] : undefined;
    };
    for (let i = 1; i < words.length; i++) {
      if (words[i].start < words[i - 1].end) continue;
      const [before, after] = [covering(words[i - 1].end - 1), covering(words[i].start)];
      if (!before || !after) continue;
      const say = weights[member] * Math.min(before.score ?? 1, after.score ?? 1);
      apart[i] += before === after ? -say : say;
    }
  });
  return words.map((word, i) => {
    const { label, end } = words[i - 1] ?? {};
    const opens = apart[i] > 1e-12 && label === word.label && (label !== undefined || end === word.start);
    return opens ? { ...word, opens } : word;
  });
}
