// Which subwords stand for each word.
import type { Range } from '../../spans/types.js';

export const POOLINGS = ['first', 'last', 'mean'] as const;
export type Pooling = (typeof POOLINGS)[number];

/**
 * For each word, the half-open range of subwords to average: [from, to, from, to, ...]. Words and subwords are in
 * text order. Words may share a subword; a word that the normaliser erased borrows the next, or the last. With
 * no subword at all, each range is [0, 1). O(words + subwords).
 */
export function poolingRanges(words: readonly Range[], subwords: readonly Range[], pooling: Pooling): Int32Array {
  const ranges = new Int32Array(2 * words.length);
  let from = 0;
  words.forEach(({ start, end }, word) => {
    while (from < subwords.length - 1 && subwords[from].end <= start) from++;
    let to = from + 1;
    while (to < subwords.length && subwords[to].start < end) to++;
    ranges[2 * word] = pooling === 'last' ? to - 1 : from;
    ranges[2 * word + 1] = pooling === 'first' ? from + 1 : to;
  });
  return ranges;
}

/** The mean of each range of rows. rows: [subwords, width]. Returns [words, width]. */
export function pool(rows: Float32Array | Float64Array, width: number, ranges: Int32Array): Float32Array {
  const pooled = new Float32Array((ranges.length / 2) * width);
  for (let word = 0; word < ranges.length / 2; word++) {
    const [from, to] = [ranges[2 * word], ranges[2 * word + 1]];
    const share = 1 / (to - from);
    if (to - from === 1) pooled.set(rows.subarray(from * width, to * width), word * width);
    else {
      for (let row = from; row < to; row++) {
        for (let i = 0; i < width; i++) pooled[word * width + i] += share * rows[row * width + i];
      }
    }
  }
  return pooled;
}

/** Without the words that a model never sees, such as a lone zero-width space. They get no tag. */
export function seenWords<Word extends Range>(words: readonly Word[], subwords: readonly Range[]): Word[] {
  const firsts = poolingRanges(words, subwords, 'first');
  return words.filter(({ start, end }, word) => {
    const subword = subwords[firsts[2 * word]];
    return subword && subword.start < end && subword.end > start && start < end;
  });
}
