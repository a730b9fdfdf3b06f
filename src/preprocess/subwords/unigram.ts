// The best split of a word under a Unigram model. Splits such as `** *` and `* **` tie but for rounding, so this
// rounds as Python's `tokenizers` does. The JavaScript library's own search differs on a few texts in 10,000.
import type { Unigram } from '@huggingface/tokenizers';

/** The number that Rust's JSON reader makes of these digits: it rounds twice, and so can be off by the last bit. */
export function asRustReadsIt(score: number): number {
  const [, whole, fraction] = /^(-?\d+)\.(\d+)$/.exec(String(score)) ?? [];
  return fraction ? Number(whole + fraction) / Number(`1e${fraction.length}`) : score;
}

/** A character that no piece covers stands alone. O(word × the longest piece). */
export function bestSplit(model: Unigram, word: string): string[] {
  const characters = [...word];
  /** For each end in UTF-16 units, the best score up to it, and where its last piece starts. */
  const best = new Float64Array(word.length + 1).fill(-Infinity, 1);
  const starts = new Int32Array(word.length + 1);
  let start = 0;
  const offer = (piece: string, score: number): void => {
    const end = start + piece.length;
    if (best[start] + score <= best[end]) return;
    best[end] = best[start] + score;
    starts[end] = start;
  };
  characters.forEach((character, index) => {
    for (const piece of model.trie.common_prefix_search(characters, index)) {
      offer(piece, model.scores[model.tokens_to_ids.get(piece) as number]);
    }
    if (!model.tokens_to_ids.has(character)) offer(character, model.unk_score);
    start += character.length;
  });
  const pieces: string[] = [];
  for (let end = word.length; end > 0; end = starts[end]) pieces.push(word.slice(starts[end], end));
  return pieces.reverse();
}
