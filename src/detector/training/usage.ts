// Counts how each word is used in a corpus.
import type { ScoredSpan } from '../../spans/types.js';
import { Dictionary } from '../reading/dictionary.js';
import { Reader } from '../reading/reader.js';
import { fold } from '../reading/respell.js';
import { isEmoji } from '../reading/word.js';
import { targetsOf } from './lessons.js';

const CONTRACTION = /^(?:\w+(?:n't|'re|'ve|'ll|'m|'d)|(?:it|that|he|she|there|what|let|who|here)'s)$/;

/** What is read of a `CorpusText`. */
export interface UsedText {
  text: string;
  source?: string;
  shares?: readonly ScoredSpan[];
  attributes?: Partial<Record<string, number>>;
}

export class Usage {
  count = 0;
  /** Uses in texts whose words were marked, and the sum of the raters' shares for them. */
  rated = 0;
  marks = 0;
  /** Uses in texts that most raters found abusive, and in those known to be civil. Of some texts neither is known. */
  abusive = 0;
  civil = 0;

  /** The mean share of raters who marked it, drawn towards 0 where there are few. */
  get share(): number {
    return this.marks / (this.rated + 2);
  }
}

export function countUsage(texts: Iterable<UsedText>): Map<string, Usage> {
  const plain = new Reader(new Dictionary([], new Int8Array(), new Int8Array()));
  const usages = new Map<string, Usage>();
  for (const { text, source, shares: marks, attributes } of texts) {
    // The written texts mark whole threats and claims, which are made of ordinary words.
    const phrased = source === 'written' && marks?.some(({ start, end }) => /\s.*\s/.test(text.slice(start, end)));
    const shares = phrased ? undefined : marks;
    const worst = Math.max(
      0,
      ...(Object.values(attributes ?? {}) as number[]),
      ...(shares ?? []).map(({ score }) => score),
    );
    const civil = worst < 0.5 && (attributes?.toxicity !== undefined || shares?.length === 0);
    const add = (key: string, share: number): void => {
      const usage = usages.get(key) ?? new Usage();
      if (usage.count++ === 0) usages.set(key, usage);
      if (shares) usage.rated++;
      usage.marks += share;
      if (worst >= 0.5) usage.abusive++;
      if (civil) usage.civil++;
    };
    const words = plain.read(text);
    const targets = targetsOf(words, shares ?? []);
    // A word that is marked only as part of a long stretch is not rude itself.
    for (const [i, word] of words.entries())
      add(
        isEmoji(word) ? word.spelling : word.key,
        Math.max(0, targets[i] - Math.min(targets[i - 2] ?? 0, targets[i + 2] ?? 0)),
      );
    for (const [word] of fold(text).matchAll(/\b[a-z]+'[a-z]{1,2}\b/g)) if (CONTRACTION.test(word)) add(word, 0);
  }
  return usages;
}
