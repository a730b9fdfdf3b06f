// Finds a rude word among words that are run together, as in "jerkface" and "shutupyoumoron".
import { type Dictionary, SOUGHT } from './dictionary.js';

const LONGEST_PART = 16;
/** The rudeness that one part must have. It needs four letters too, as three are part of too many names. */
const PLAINLY_RUDE = 35;
/** The rank below which a short word may be a part, by its length. Longer words may have any. */
const COMMON = [0, 0, 200, 4000, 4000];
/** With three parts or more, almost any spelling could be cut up, so each must be likelier on average than this. */
const MEAN_COST = 7;
/** A spelling this long may turn on a milder word, as "killyourself" does, if its parts are likelier still. */
const PHRASE = { length: 11, meanCost: 5.5 };

interface Cut {
  cost: number;
  id: number;
  /** The rudest part so far, or -1. */
  rude: number;
  before?: Cut;
}

/**
 * The likeliest way to cut the spelling into words of which one is plainly rude. O(spelling).
 *
 * @param name whether it may be a name, like "Dickin", which then has no part of under three letters at its end
 */
export function inCompound(
  dictionary: Dictionary,
  key: string,
  name: boolean,
): { id: number; parts: string[] } | undefined {
  const { rudeness, words } = dictionary;
  const least = key.length < PHRASE.length ? PLAINLY_RUDE : SOUGHT;
  // For each place, the best cut of all before it without a rude part, and the best with one.
  const best: (Cut | undefined)[][] = [[{ cost: 0, id: -1, rude: -1 }]];
  for (let from = 0; from < best.length; from++) {
    for (let to = from + 1; best[from] && to <= Math.min(key.length, from + LONGEST_PART); to++) {
      const part = key.slice(from, to);
      const id = dictionary.id(part);
      if (id < 0 || (name && part.length < 3 && to === key.length)) continue;
      const plain = part.length > 3 && rudeness[id] >= least;
      const common = id < (COMMON[part.length] ?? Infinity);
      if (!plain && !common && !/^[aiu]$/.test(part)) continue;
      // "Idiota" and "moroni" are other languages' words.
      if (to === key.length && /^[ai]$/.test(part)) continue;
      best[to] ??= [];
      for (const before of best[from]) {
        if (!before) continue;
        const rude = plain && !(rudeness[before.rude] >= rudeness[id]) ? id : before.rude;
        const cost = before.cost + dictionary.cost(id);
        const kind = rude < 0 ? 0 : 1;
        if (cost < (best[to][kind]?.cost ?? Infinity)) best[to][kind] = { cost, id, rude, before };
      }
    }
  }
  const [harmless, last] = best[key.length] ?? [];
  if (!last || (harmless && harmless.cost < last.cost)) return undefined;
  const parts: string[] = [];
  for (let cut = last; cut.before; cut = cut.before) parts.push(words[cut.id]);
  const most = rudeness[last.rude] < PLAINLY_RUDE ? PHRASE.meanCost : parts.length > 2 ? MEAN_COST : Infinity;
  return last.cost > most * parts.length ? undefined : { id: last.rude, parts: parts.reverse() };
}
