// The paper's decoding: from the best candidate down, take each that clashes with none taken before.
import type { Candidates, SpanMatrix } from '../kernels/span-scan.js';

/**
 * A quicksort of the candidates that settles the better part first, then drops from the worse part whatever now
 * clashes, so most candidates are never sorted. Ties go to the earlier candidate.
 */
class Selection {
  readonly chosen: number[] = [];
  readonly #order: Int32Array;
  // For a span that starts or ends at each token: how far its other end may lie.
  readonly #latest: number[] = [];
  readonly #earliest: number[] = [];
  #random = 1;

  constructor(
    readonly candidates: Candidates,
    readonly matrix: SpanMatrix,
    readonly nested: boolean,
  ) {
    const order = new Int32Array(candidates.count);
    for (let index = 0; index < order.length; index++) order[index] = index;
    this.#order = order;
    for (let token = 0; token < matrix.length; token++) {
      this.#latest.push(matrix.length);
      this.#earliest.push(0);
    }
  }

  settle(start: number, stop: number): void {
    while (start < stop) {
      const pivot = this.#removePivot(start, stop--);
      const middle = this.#partition(start, stop, pivot);
      this.settle(start, middle);
      this.#offer(pivot);
      start = middle;
      stop = this.#dropClashing(middle, stop);
    }
  }

  /** The best of a few random candidates keeps the better part small, whatever order the scores come in. */
  #removePivot(start: number, stop: number): number {
    const { scores } = this.candidates;
    const order = this.#order;
    let place = -1;
    for (let draws = stop - start > 16 ? 6 : 1; draws > 0; draws--) {
      this.#random = (Math.imul(this.#random, 1103515245) + 12345) | 0;
      const other = start + ((this.#random >>> 4) % (stop - start));
      if (place < 0 || scores[order[other]] > scores[order[place]]) place = other;
    }
    const pivot = order[place];
    order[place] = order[stop - 1];
    return pivot;
  }

  /** Moves the candidates that outrank the pivot to the front, and returns where they end. */
  #partition(start: number, stop: number, pivot: number): number {
    const { scores } = this.candidates;
    const order = this.#order;
    const bar = scores[pivot];
    let middle = start;
    for (let at = start; at < stop; at++) {
      const index = order[at];
      const score = scores[index];
      if (score < bar || (score === bar && index > pivot)) continue;
      order[at] = order[middle];
      order[middle++] = index;
    }
    return middle;
  }

  #dropClashing(start: number, stop: number): number {
    const { firsts, lasts } = this.candidates;
    const order = this.#order;
    const latest = this.#latest;
    const earliest = this.#earliest;
    let kept = start;
    for (let at = start; at < stop; at++) {
      const index = order[at];
      const first = firsts[index];
      const last = lasts[index];
      order[kept] = index;
      // The sign bit says whether it clashes, without a branch to mispredict.
      kept += 1 - (((latest[first] - last) | (first - earliest[last])) >>> 31);
    }
    return kept;
  }

  #offer(index: number): void {
    const first = this.candidates.firsts[index];
    const last = this.candidates.lasts[index];
    const latest = this.#latest;
    const earliest = this.#earliest;
    if (last > latest[first] || first < earliest[last]) return;
    this.chosen.push(index);
    if (this.nested) {
      for (let token = first; token < last; token++) {
        if (latest[token + 1] > last) latest[token + 1] = last;
        if (earliest[token] < first) earliest[token] = first;
      }
    } else {
      const farthest = Math.max(0, first - this.matrix.width + 1);
      for (let token = last; token >= farthest && latest[token] >= first; token--) latest[token] = first - 1;
    }
  }
}

/** Returns the indices of the chosen candidates, in text order. */
export function chooseGreedy(candidates: Candidates, matrix: SpanMatrix, nested: boolean): number[] {
  const selection = new Selection(candidates, matrix, nested);
  selection.settle(0, candidates.count);
  return selection.chosen.sort((a, b) => a - b);
}
