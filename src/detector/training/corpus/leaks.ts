// Keeps held-out text out of training.
import { postKey } from '../../../datasets/public/ratings.js';
import { contained } from './contained.js';

/** A shorter text occurs inside others by chance. */
const TELLING_WORDS = 5;

/** A text of emoji alone has no letters to compare. */
const keyOf = (text: string): string => postKey(text) || text.trim();

const isTelling = (text: string): boolean => (text.match(/\S*[\p{L}\p{N}]\S*/gu)?.length ?? 0) >= TELLING_WORDS;

/**
 * The rows of which no form equals a held-out text, or has five words or more and occurs inside one. Letter case,
 * spaces and punctuation do not count. O(total length).
 */
export function withoutLeaks<T>(rows: readonly T[], formsOf: (row: T) => string[], heldOut: readonly string[]): T[] {
  const held = new Set(heldOut.map(keyOf));
  const forms = rows.map((row) =>
    [...new Set(formsOf(row))].map((text) => ({ key: keyOf(text), telling: isTelling(text) })),
  );
  // Sorted, so that neighbours in the automaton are neighbours in memory.
  const needles = [...new Set(forms.flat().flatMap(({ key, telling }) => (telling ? [key] : [])))].sort();
  const found = contained(needles, [...held]);
  const inside = new Set(needles.filter((_, i) => found[i]));
  return rows.filter((_, i) => !forms[i].some(({ key, telling }) => held.has(key) || (telling && inside.has(key))));
}
