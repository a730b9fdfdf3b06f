// The paper's decoding: from the best candidate down, take each that clashes with none taken before.
import type { Candidates, SpanMatrix } from './candidates.js';

/**
 * Returns the indices of the chosen candidates, in no order. It is a quicksort that settles the better part first,
 * then drops from the worse part whatever now clashes, so most candidates are never sorted.
 */
export function chooseGreedy(
  { count, firsts, lasts, scores }: Candidates,
  { length, width }: SpanMatrix,
  nested: boolean,
): number[] {
  const chosen: number[] = [];
  // For a span that starts or ends at each token: how far its other end may lie.
  const latest: number[] = new Array(length).fill(length);
  const earliest: number[] = new Array(length).fill(0);
  const order: number[] = new Array(count);
  for (let index = 0; index < count; index++) order[index] = index;
  const outranks = (a: number, b: number): boolean => scores[a] > scores[b] || (scores[a] === scores[b] && a < b);
  const fits = (index: number): boolean =>
    lasts[index] <= latest[firsts[index]] && firsts[index] >= earliest[lasts[index]];

  const take = (index: number): void => {
    const first = firsts[index];
    const last = lasts[index];
    chosen.push(index);
    if (!nested) {
      for (let token = Math.max(0, first - width + 1); token <= last; token++)
        latest[token] = Math.min(latest[token], first - 1);
      return;
    }
    for (let token = first; token < last; token++) {
      latest[token + 1] = Math.min(latest[token + 1], last);
      earliest[token] = Math.max(earliest[token], first);
    }
  };

  let state = 1;
  const settle = (start: number, stop: number): void => {
    while (start < stop) {
      // The best of a few scattered candidates keeps the better part small, whatever order the scores come in.
      let place = -1;
      for (let draws = Math.min(8, stop - start); draws > 0; draws--) {
        state = (Math.imul(state, 1103515245) + 12345) | 0;
        const other = stop - start <= 8 ? start + draws - 1 : start + ((state >>> 4) % (stop - start));
        if (place < 0 || outranks(order[other], order[place])) place = other;
      }
      const pivot = order[place];
      order[place] = order[--stop];
      let middle = start;
      for (let at = start; at < stop; at++) {
        const index = order[at];
        if (!outranks(index, pivot)) continue;
        order[at] = order[middle];
        order[middle++] = index;
      }
      settle(start, middle);
      if (fits(pivot)) take(pivot);
      let kept = middle;
      for (let at = middle; at < stop; at++) if (fits(order[at])) order[kept++] = order[at];
      start = middle;
      stop = kept;
    }
  };
  settle(0, count);
  return chosen;
}
