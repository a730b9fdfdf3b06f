// Counts and numbers the words or characters of training texts.
import type { TokenizedText } from '../types.js';

/** How often each piece occurs, most frequent first. `piecesOf` splits one token's text. */
export function countPieces(
  documents: readonly TokenizedText[],
  piecesOf: (word: string) => Iterable<string>,
): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { tokens } of documents) {
    for (const token of tokens) {
      for (const piece of piecesOf(token.text)) counts.set(piece, (counts.get(piece) ?? 0) + 1);
    }
  }
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}

export function frequent(counts: Map<string, number>, minCount: number): string[] {
  return [...counts].filter(([, count]) => count >= minCount).map(([piece]) => piece);
}

/** Ids from 1, since 0 stands for everything unknown. */
export function numberPieces(pieces: readonly string[]): Map<string, number> {
  return new Map(pieces.map((piece, index) => [piece, index + 1]));
}

/** The distinct items, in order of first appearance, and each item's place among them. */
export function distinct<T>(
  items: ArrayLike<T>,
  keyOf: (item: T) => unknown = (item) => item,
): { values: T[]; places: Int32Array } {
  const placeOf = new Map<unknown, number>();
  const values: T[] = [];
  const places = Int32Array.from(items, (item) => {
    const key = keyOf(item);
    if (!placeOf.has(key)) placeOf.set(key, values.push(item) - 1);
    return placeOf.get(key) as number;
  });
  return { values, places };
}
