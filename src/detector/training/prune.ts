// Drops the rare words that a detector can do without.
import { Dictionary } from '../dictionary.js';
import type { DetectorModel } from '../format.js';
import { WIDTH } from '../network.js';
import { Scorer } from '../scorer.js';
import { withWindowNetwork } from '../window-network.js';

/** A frame in which any rude word shows. */
const probe = (word: string): string => `you are a ${word}`;

/** A word is kept if its raw score reaches the first number with or without it, and changes by the second. */
const NOTABLE = 0.35;
const CHANGE = 0.15;

function withWords(model: DetectorModel, ids: readonly number[]): DetectorModel {
  const { words, rudeness, english } = model.dictionary;
  const vectors = new Int8Array(ids.length * WIDTH);
  for (const [row, id] of ids.entries()) vectors.set(model.vectors.subarray(id * WIDTH, (id + 1) * WIDTH), row * WIDTH);
  const [rude, odds] = [rudeness, english].map((values) => Int8Array.from(ids, (id) => values[id]));
  return {
    ...model,
    vectors,
    dictionary: new Dictionary(
      ids.map((id) => words[id]),
      rude,
      odds,
    ),
  };
}

/**
 * Past the first `core` words, keeps those that would be misread as unknown: rare insults, and harmless words that are
 * spelt like rude ones.
 */
export function prune(model: DetectorModel, core: number): DetectorModel {
  const ids = [...model.dictionary.words.keys()];
  const scorers = [model, withWords(model, ids.slice(0, core))].map((each) => new Scorer(withWindowNetwork(each)));
  const matters = (id: number): boolean => {
    const [known, unknown] = scorers.map(
      (scorer) => scorer.score(probe(model.dictionary.words[id])).words.at(-1)?.score ?? 0,
    );
    return Math.max(known, unknown) >= NOTABLE && Math.abs(known - unknown) >= CHANGE;
  };
  return withWords(
    model,
    ids.filter((id) => id < core || matters(id)),
  );
}
