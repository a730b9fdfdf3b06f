// The paper's closer looks at a system: Tables 7 and 8, and Figure 5.
import { type GroupScore, scoreByLength, scoreByWords } from '../../metrics/index.js';
import { firstIndex, mergeSpans } from '../../spans/algebra.js';
import type { Example, Span } from '../../spans/types.js';

/** The identity word of the paper's Figure 5. */
export const CONTEXT_WORD = 'black';

/** How often a word occurs in one kind of context, and how often the system marks it there. */
interface Uses {
  uses: number;
  marked: number;
}

/** A run's test scores by span length and by swear words, and how it marks an identity word. */
export interface Analysis {
  byLength: (GroupScore & { words: string })[];
  byWords: { listed: GroupScore; others: GroupScore };
  context: { toxic: Uses; harmless: Uses };
}

/** The 25 words that are most often a whole gold span. The paper does not print its own list. */
function frequentSwearWords(train: readonly Example[]): string[] {
  const counts = new Map<string, number>();
  for (const { text, spans } of train) {
    for (const { start, end } of spans) {
      const word = text.slice(start, end).toLowerCase();
      if (/^\p{L}+$/u.test(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
    }
  }
  return [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, 25)
    .map(([word]) => word);
}

/** Whether any of the spans covers an index, in O(log spans). */
function coverage(spans: readonly Span[]): (index: number) => boolean {
  const flat = mergeSpans(spans.map(({ start, end }) => ({ start, end })));
  return (index) => flat[firstIndex(flat.length, (i) => flat[i].end > index)]?.start <= index;
}

export function analyzeRun(train: readonly Example[], gold: readonly Example[], predicted: Span[][]): Analysis {
  const context = { toxic: { uses: 0, marked: 0 }, harmless: { uses: 0, marked: 0 } };
  gold.forEach(({ text, spans }, post) => {
    const [inGold, inPredicted] = [spans, predicted[post]].map(coverage);
    for (const { index } of text.matchAll(new RegExp(`\\b${CONTEXT_WORD}s?\\b`, 'gi'))) {
      const kind = context[inGold(index) ? 'toxic' : 'harmless'];
      kind.uses++;
      if (inPredicted(index)) kind.marked++;
    }
  });
  return {
    byLength: scoreByLength(gold, predicted),
    byWords: scoreByWords(gold, predicted, frequentSwearWords(train)),
    context,
  };
}
