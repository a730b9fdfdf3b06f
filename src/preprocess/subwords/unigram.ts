// The best split of a word under a Unigram model. Splits such as `** *` and `* **` tie but for rounding, so this
// rounds as Python's `tokenizers` does. The JavaScript library's own search differs on a few texts in 10,000, and
// its tree of pieces is slow to build and takes more memory than a small model's weights.

/** The number that Rust's JSON reader makes of these digits: it rounds twice, and so can be off by the last bit. */
function asRustReadsIt(score: number): number {
  const [, whole, fraction] = /^(-?\d+)\.(\d+)$/.exec(String(score)) ?? [];
  return fraction ? Number(whole + fraction) / Number(`1e${fraction.length}`) : score;
}

/** It has the fields that the library's models have. */
export interface Unigram {
  tokens_to_ids: Map<string, number>;
  unk_token_id?: number;
  unk_token?: string;
  fuse_unk: true;
  scores: number[];
  unknownScore: number;
  /** The length of the longest piece that starts with each UTF-16 unit. */
  longest: Uint32Array;
}

export function readUnigram(vocab: [string, number][], unknown: number | undefined): Unigram {
  const [ids, longest] = [new Map<string, number>(), new Uint32Array(2 ** 16)];
  const scores = vocab.map(([piece, score], id) => {
    ids.set(piece, id);
    if (piece) longest[piece.charCodeAt(0)] = Math.max(longest[piece.charCodeAt(0)], piece.length);
    return asRustReadsIt(score);
  });
  const unknownScore = scores.reduce((a, b) => Math.min(a, b)) - 10;
  if (typeof unknown === 'number') scores[unknown] = unknownScore;
  return { tokens_to_ids: ids, unk_token_id: unknown, fuse_unk: true, scores, unknownScore, longest };
}

/** A character that no piece covers stands alone. O(word × the longest piece²). */
export function bestSplit({ tokens_to_ids: ids, scores, unknownScore, longest }: Unigram, word: string): string[] {
  /** For each end in UTF-16 units, the best score up to it, and where its last piece starts. */
  const best = new Float64Array(word.length + 1).fill(-Infinity, 1);
  const starts = new Int32Array(word.length + 1);
  let start = 0;
  const offer = (end: number, score: number): void => {
    if (best[start] + score <= best[end]) return;
    best[end] = best[start] + score;
    starts[end] = start;
  };
  for (const character of word) {
    const last = Math.min(word.length, start + longest[word.charCodeAt(start)]);
    for (let end = start + character.length; end <= last; end++) {
      const id = ids.get(word.slice(start, end));
      if (id !== undefined) offer(end, scores[id]);
    }
    if (!ids.has(character)) offer(start + character.length, unknownScore);
    start += character.length;
  }
  const pieces: string[] = [];
  for (let end = word.length; end > 0; end = starts[end]) pieces.push(word.slice(starts[end], end));
  return pieces.reverse();
}
