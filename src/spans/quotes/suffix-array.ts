// Finds a sequence in a text in time that does not depend on how often it occurs.

/** The suffixes of the ranks in [low, high), which share their first `depth` codes. */
export interface Suffixes {
  low: number;
  high: number;
  depth: number;
}

/** Induced sorting (Nong, Zhang and Chan, 2009) of symbols in [0, alphabet). O(length + alphabet). */
function sortSuffixes(symbols: Int32Array, alphabet: number): Int32Array {
  const { length } = symbols;
  const order = new Int32Array(length);
  if (length < 2) return order;
  // A suffix rises if the next is greater. A valley is one that rises after one that falls.
  const rises = new Uint8Array(length);
  for (let at = length - 2; at >= 0; at--) {
    rises[at] = symbols[at] === symbols[at + 1] ? rises[at + 1] : Number(symbols[at] < symbols[at + 1]);
  }
  const isValley = (at: number): boolean => at > 0 && rises[at] > rises[at - 1];
  const buckets = new Int32Array(alphabet + 1);
  for (let at = 0; at < length; at++) buckets[symbols[at] + 1]++;
  for (let symbol = 0; symbol < alphabet; symbol++) buckets[symbol + 1] += buckets[symbol];

  const induce = (valleys: Int32Array): void => {
    order.fill(-1);
    let tails = buckets.slice(1);
    for (let i = valleys.length - 1; i >= 0; i--) order[--tails[symbols[valleys[i]]]] = valleys[i];
    const heads = buckets.slice();
    order[heads[symbols[length - 1]]++] = length - 1;
    for (let rank = 0; rank < length; rank++) {
      const at = order[rank] - 1;
      if (at >= 0 && !rises[at]) order[heads[symbols[at]]++] = at;
    }
    tails = buckets.slice(1);
    for (let rank = length - 1; rank >= 0; rank--) {
      const at = order[rank] - 1;
      if (at >= 0 && rises[at]) order[--tails[symbols[at]]] = at;
    }
  };
  const sameToNextValley = (a: number, b: number): boolean => {
    for (let i = 0; a + i < length && symbols[a + i] === symbols[b + i]; i++) {
      if (i > 0 && (isValley(a + i) || isValley(b + i))) return isValley(a + i) && isValley(b + i);
    }
    return false;
  };

  const found: number[] = [];
  for (let at = 1; at < length; at++) if (isValley(at)) found.push(at);
  const valleys = new Int32Array(found);
  induce(valleys);
  // No two valleys are neighbours, so half a position tells them apart.
  const names = new Int32Array((length >> 1) + 1);
  let count = 0;
  for (let rank = 0, previous = -1; rank < length; rank++) {
    const at = order[rank];
    if (!isValley(at)) continue;
    if (previous < 0 || !sameToNextValley(previous, at)) count++;
    names[at >> 1] = count - 1;
    previous = at;
  }
  const reduced = valleys.map((at) => names[at >> 1]);
  induce(sortSuffixes(reduced, count).map((index) => valleys[index]));
  return order;
}

export class SuffixArray {
  readonly #codes: Int32Array;
  readonly #order: Int32Array;
  readonly all: Suffixes;

  constructor(codes: Int32Array) {
    const symbols = new Map([...new Int32Array(new Set(codes)).sort()].map((code, symbol) => [code, symbol]));
    this.#codes = codes;
    this.#order = sortSuffixes(
      codes.map((code) => symbols.get(code) ?? 0),
      symbols.size,
    );
    this.all = { low: 0, high: codes.length, depth: 0 };
  }

  /** The first rank whose next code is at least `code`. */
  #bound(low: number, high: number, depth: number, code: number): number {
    while (low < high) {
      const middle = (low + high) >>> 1;
      const at = this.#order[middle] + depth;
      if (at < this.#codes.length && this.#codes[at] >= code) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** Those that go on with `codes[from]` up to `codes[to]`, if any do. O(codes × log text). */
  follow({ low, high, depth }: Suffixes, codes: ArrayLike<number>, from = 0, to = codes.length): Suffixes | undefined {
    for (let i = from; i < to && low < high; i++, depth++) {
      low = this.#bound(low, high, depth, codes[i]);
      high = this.#bound(low, high, depth, codes[i] + 1);
    }
    return low < high ? { low, high, depth } : undefined;
  }

  /** Splits them by their next code. `at` is a position of that code in the text. */
  branches({ low, high, depth }: Suffixes): (Suffixes & { at: number })[] {
    const branches = [];
    for (let from = this.#bound(low, high, depth, 0); from < high; ) {
      const at = this.#order[from] + depth;
      const to = this.#bound(from, high, depth, this.#codes[at] + 1);
      branches.push({ low: from, high: to, depth: depth + 1, at });
      from = to;
    }
    return branches;
  }

  /** Where one of them starts. */
  first({ low }: Suffixes): number {
    return this.#order[low];
  }

  /** Where they start, in text order. */
  positions({ low, high }: Suffixes): Int32Array {
    return this.#order.slice(low, high).sort();
  }
}
