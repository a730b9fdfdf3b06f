// What a detector trains on: texts with a target for each stretch, and the passages that its reader makes of them.

import type { Range, ScoredSpan, Span } from '../../spans/types.js';
import { LABELS } from '../network.js';
import { toPassages } from '../passages.js';
import type { Reader } from '../reader.js';
import type { Word } from '../word.js';

export interface Sample {
  text: string;
  /** In text order. What they leave out has the target 0. */
  shares: ScoredSpan[];
  /** Each rater's typed spans. */
  typed?: Span[];
  /** Whether the text is known to be toxic, as SemEval's are. */
  toxicPost?: boolean;
}

export interface TargetWord extends Word {
  target: number;
  /** How many raters gave each label. */
  votes?: number[];
}

export interface Passage {
  words: TargetWord[];
  toxicPost: boolean;
  weight: number;
}

/** The highest score among the shares that each word overlaps. */
export function targetsOf(words: readonly Range[], shares: readonly ScoredSpan[]): number[] {
  let first = 0;
  return words.map(({ start, end }) => {
    while (shares[first]?.end <= start) first++;
    let target = 0;
    for (let i = first; shares[i]?.start < end; i++) target = Math.max(target, shares[i].score);
    return target;
  });
}

export function labelVotes({ start, end }: Range, typed: readonly Span[]): number[] {
  return LABELS.map(
    (name) => typed.filter((span) => span.label === name && span.start < end && span.end > start).length,
  );
}

export function passagesOf(reader: Reader, { text, shares, typed, toxicPost = false }: Sample): Passage[] {
  const read = reader.read(text);
  const targets = targetsOf(read, shares);
  const words = read.map(
    (word, i): TargetWord => ({
      ...word,
      target: targets[i],
      votes: typed && targets[i] > 0.2 ? labelVotes(word, typed) : undefined,
    }),
  );
  // SemEval's F1 counts each post once, so a post with much marked must not outweigh many with little.
  const marked = targets.reduce((a, b) => a + b, 0);
  const weight = Math.min(1, 3 / marked);
  return toPassages(text, words).map((passage) => ({ words: passage as TargetWord[], toxicPost, weight }));
}
