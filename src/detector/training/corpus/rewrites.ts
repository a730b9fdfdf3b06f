// Finds a sentence's toxic words from what a polite rewrite of it leaves out.
import { diffArrays } from 'diff';
import { postKey } from '../../../datasets/public/ratings.js';
import type { ScoredSpan, Token } from '../../../spans/types.js';

/** A longer change is a paraphrase, and says little about any one word. */
const LONGEST_RUN = 3;

/** Targets for a rude word that was taken out, a word taken out beside one, and a change with no known rude word. */
const SHARES = { rude: 0.9, beside: 0.3, unknown: 0.6 };

const wordsOf = (text: string): Token[] =>
  Array.from(text.matchAll(/[\p{L}\p{N}]+(?:['*]+[\p{L}\p{N}]+)*/gu), ({ 0: word, index }) => ({
    text: word,
    start: index,
    end: index + word.length,
  }));

/**
 * The words that the rewrite took out, or undefined unless the difference is clean: no rude word is left, and it is one
 * short run of words, or several that each hold a rude word.
 */
export function removedWords(
  text: string,
  rewrite: string,
  isRude: (text: string) => boolean,
): ScoredSpan[] | undefined {
  if (isRude(rewrite)) return undefined;
  const words = wordsOf(text);
  const [before, after] = [words, wordsOf(rewrite)].map((list) => list.map((word) => postKey(word.text)));
  const runs: Token[][] = [];
  let at = 0;
  for (const { added, removed, count } of diffArrays(before, after)) {
    if (removed) runs.push(words.slice(at, at + count));
    if (!added) at += count;
  }
  const holdsRude = (run: Token[]): boolean => run.some((word) => isRude(word.text));
  if (runs.length === 0 || runs.some((run) => run.length > LONGEST_RUN)) return undefined;
  if (runs.length > 1 && !runs.every(holdsRude)) return undefined;
  return runs.flatMap((run) =>
    run.map(({ text: word, start, end }) => {
      const kind = isRude(word) ? 'rude' : holdsRude(run) ? 'beside' : 'unknown';
      return { start, end, score: SHARES[kind] };
    }),
  );
}
